# Devices side by side, each with its best algorithm at each size. The values are GB/s and the share of that
# device's own ceiling. Curves of one card have the same tint, and differ in their dashes and markers.
# `lowest_peak` is the most GB/s of the slowest device. Unless `has_ceiling`, there are no shares to draw.

# Tol's dark, high-contrast and vibrant colours, which no algorithm has.
device_colours = "#004488 #BB5566 #DDAA33 #225522 #000000 #6699CC #997700 #777777 #EE3377 #009988 #EE7733 #662288"
do for [i = 1:curves] {
    twin = int(sum [k = 1:i] (tints[k] % 12 == tints[i] % 12))
    set style line i linecolor rgb word(device_colours, 1 + tints[i] % 12) linewidth 2 dashtype twin \
        pointtype (5 + 2 * ((tints[i] + twin / 3) % 5) - (twin % 2 == 0)) pointsize marker_size
    if (in_text) { eval sprintf("set style line %d pointtype '%c'", i, 65 + (i - 1) % 26) }
}

# The legend has a strip of its own, under the panels. Text has room for only one column of it.
key_rows = in_text ? curves : (curves + 1) / 2
key_height = ((in_text ? 18.0 : 24.0) * key_rows + 10) / height
place_key = "set key at screen 0.5, screen key_height center top vertical maxrows key_rows"
unset title
set multiplot title whole_title noenhanced
set tmargin at screen 1 - (70.0 + 20 * remark_count) / height
set bmargin at screen key_height + 70.0 / height
set xtics low, (high - low > 16 ? (in_text ? 8 : 4) : in_text ? 4 : 2)

if (has_ceiling) { unset key } else { eval place_key }
set lmargin at screen (in_text ? 0.14 : 0.09)
set rmargin at screen (has_ceiling ? 0.48 : 0.97)
set ylabel (in_text ? "GB/s" : "effective bandwidth (GB/s)")
# A CPU beside a GPU needs a logarithmic axis, which would flatten the gap between two GPUs.
if (highest > 8 * lowest_peak) { eval log_y } else { set yrange [0:*] }
plot for [i = 1:curves] $points index (i - 1) using (log2($1)):2 linestyle i title labels[i]

if (has_ceiling) {
    eval place_key
    set lmargin at screen (in_text ? 0.62 : 0.58)
    set rmargin at screen 0.97
    set ylabel (in_text ? "%" : "share of its own ceiling (%)")
    unset logscale y
    set ytics autofreq
    set yrange [0:105 < *]
    plot for [i = 1:curves] $points index (i - 1) using (log2($1)):3 linestyle i title labels[i], \
        100 with lines linecolor "#606060" notitle
}
unset multiplot
