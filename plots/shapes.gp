# Bandwidth by work-group size and items, as a heat map for each algorithm. The data sets:
#   panels, labels[panels]   the algorithms
#   wg_count, wgs[wg_count], item_count, items[item_count]
#   across                   panels in a row
#   $cells                   a block of lines for each panel: the places in wgs and items, then GB/s
#   highest                  the largest GB/s

# Viridis, whose lightness rises steadily, so it needs no colour vision.
set palette defined (0 "#440154", 1 "#3B528B", 2 "#21918C", 3 "#5EC962", 4 "#FDE725")
set cbrange [0:highest]
unset colorbox
unset key
unset grid
set border 0
set tics scale 0
set xrange [0.5:wg_count + 0.5]
set yrange [0.5:item_count + 0.5]
set xtics ()
set ytics ()
set xtics noenhanced
do for [i = 1:wg_count] { set xtics add (wgs[i] i) }
do for [i = 1:item_count] { set ytics add (items[i] i) }
set xlabel "work-group size"
set ylabel "items"
set style fill solid noborder
figure(v) = sprintf(v >= 100 ? "%.0f" : "%.3g", v)

set multiplot layout ((panels + across - 1) / across), across title whole_title noenhanced
do for [i = 1:panels] {
    set title labels[i] noenhanced offset 0, (in_text ? 0 : -0.7)
    if (in_text) {
        plot $cells index (i - 1) using 1:2:(figure($3)) with labels
    } else {
        plot $cells index (i - 1) using 1:2:(0.49):(0.48):3 with boxxyerror fillcolor palette, \
            "" index (i - 1) using 1:2:(figure($3)):($3 > 0.5 * highest ? 0 : 0xffffff) with labels textcolor rgb variable
    }
}
unset multiplot
