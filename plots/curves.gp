# What the pictures against size share. The data sets:
#   curves, labels[curves], tints[curves]   a name and a number for each curve
#   $points                                 a block of lines for each curve: n, then its values
#   smallest, largest                       the range of n
#   lowest, highest                         the range of the first value

# The x axis is log2(n), labelled as powers of two.
log2(x) = log(x) / log(2)
low = floor(log2(smallest) + 1e-9)
high = ceil(log2(largest) - 1e-9)
set xlabel "elements"
set xrange [low - 0.4:high + 0.4]
crowding = (high - low) * (in_text ? 200.0 / text_columns : 1)
set xtics low, (crowding > 64 ? 8 : crowding > 32 ? 4 : crowding > 14 ? 2 : 1) format (in_text ? "2^%.0f" : "2^{%.0f}")

# `eval log_y` makes the y axis logarithmic, with round labels that suit its range. gnuplot 5.2 would draw
# those outside the range too.
span = highest / lowest
steps = span > 1e5 ? "1" : span > 30 ? "1 2 5" : span > 1.6 ? "1 1.5 2 3 5 7" : "1 1.1 1.2 1.5 2 2.5 3 3.5 4 5 6 7 8 9"
log_y = "set logscale y; set yrange [lowest / 1.25:highest * 1.25]; set ytics (); unset mytics;" \
    . "do for [power = floor(log10(lowest)) - 1:ceil(log10(highest))] { do for [step in steps] {" \
    . "tic = step * 10.0**power;" \
    . "if (tic >= lowest / 1.25 && tic <= highest * 1.25) { set ytics add (sprintf('%.10g', tic) tic) } } }"

# Text has no colours, so there each curve has a letter, and no line.
if (in_text) { set style data points } else { set style data linespoints }
marker_size = (|$points| > 24 * curves ? 0.7 : 1.1)

# No two curves share a style. Where a newcomer's is taken it gets the next that is free, and if that belongs to a
# built-in algorithm that is not in this picture, it is dashed.
styles = words(markers)
array taken[styles]
do for [s = 1:styles] { taken[s] = sum [i = 1:curves] (known_place(labels[i]) == s) }
do for [i = 1:curves] {
    a = labels[i]
    s = place(a, tints[i])
    if (known_place(a) == 0 && !is_limit(a)) {
        # The last four first, then the others from the last down, which leaves tuned's to the end.
        do for [step = 1:styles] {
            if (taken[s] > 0) { s = step <= 4 ? styles - (styles - s + 1) % 4 : styles + 1 - step }
        }
        taken[s] = 1
    }
    dashes = known_place(a) == 0 && s <= words(known) ? 4 : 1
    if (is_limit(a)) {
        set style line i linecolor "black" linewidth 1.5 dashtype 2 pointtype 1 pointsize 0.7
    } else {
        set style line i linecolor rgb word(colours, s) linewidth (a eq "tuned" ? 3 : 2) \
            dashtype dashes pointtype int(word(markers, s)) pointsize marker_size
    }
    if (in_text) { eval sprintf("set style line %d pointtype '%s'", i, is_limit(a) ? "-" : word(letters, s)) }
}
