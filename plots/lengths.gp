# The share of the ceiling against the mean length of a segment. A point's values are that share and its panel:
# 1 for rows, 2 for columns and 3 for ragged segments. `has_panel` says which of those have points.

array panel_names[3] = ["rows", "columns", "ragged segments"]
panels = has_panel[1] + has_panel[2] + has_panel[3]
key_height = ((in_text ? 18.0 : 24.0) * (in_text ? curves : (curves + 3) / 4) + 10) / height
unset title
set multiplot title whole_title noenhanced
set tmargin at screen 1 - (95.0 + 20 * remark_count) / height
set bmargin at screen key_height + 70.0 / height
set xtics low, ((high - low) * panels > (in_text ? 24 : 80) ? 8 : (high - low) * panels > 16 ? 4 : 1)
set xlabel "mean length"
set ylabel (in_text ? "%" : "share of the ceiling (%)")
set yrange [0:105 < *]
set key at screen 0.5, screen key_height center top vertical maxrows (in_text ? curves : (curves + 3) / 4)

left = in_text ? 0.12 : 0.08
width = (0.99 - left) / panels
drawn = 0
do for [panel = 1:3] {
    if (has_panel[panel]) {
        set title panel_names[panel] offset 0, -0.5
        set lmargin at screen left + drawn * width
        set rmargin at screen left + (drawn + 1) * width - 0.05
        plot for [i = 1:curves] $points index (i - 1) using (log2($1)):($3 == panel ? $2 : NaN) linestyle i \
            title labels[i], 100 with lines linecolor "#606060" notitle
        unset key
        unset ylabel
        drawn = drawn + 1
    }
}
unset multiplot
