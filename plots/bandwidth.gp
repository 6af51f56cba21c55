# Bandwidth against size. `bench-run plot` puts these in front of this script:
#   name, device, backend, contest   text
#   curves, algorithms[curves]       the curves' names
#   $bandwidth                       a block of "n GB/s" lines for each curve
#   smallest, largest                the range of n

set encoding utf8
set terminal pngcairo size 1000,560 font "sans,11" background "white"
set output name.".png"

set title device." (".backend.")\n".contest noenhanced
set xlabel "elements"
set ylabel "effective bandwidth (GB/s)"
set key outside right top Left reverse noenhanced spacing 1.3
set border 3 linecolor "#606060"
set tics nomirror out textcolor "black"
set grid linecolor "#d8d8d8" linetype 1

# The x axis is log2(n), labelled as powers of two.
log2(x) = log(x) / log(2)
low = floor(log2(smallest) + 1e-9)
high = ceil(log2(largest) - 1e-9)
set xrange [low - 0.4:high + 0.4]
set xtics low, (high - low > 14 ? 2 : 1) format "2^{%.0f}"
set yrange [0:*]

# One colour and marker for each algorithm, from Okabe and Ito's and Tol's palettes for colour-blind readers.
known = "tuned cub global local local-padded atomic shuffle hillis-steele reduce-then-scan lookback boost-compute"
colours = "#D55E00 #009E73 #999999 #56B4E9 #0072B2 #E69F00 #CC79A7 #DDCC77 #332288 #882255 #117733 #654321"
markers = "7 5 2 8 9 11 13 10 12 15 4 6"
place(a) = (match = sum [k = 1:words(known)] (a eq word(known, k) ? k : 0), match ? match : words(colours))
is_ceiling(a) = a eq "copy" || a eq "read"

do for [i = 1:curves] {
    a = algorithms[i]
    if (is_ceiling(a)) {
        set style line i linecolor "black" linewidth 1.5 dashtype 2 pointtype 1 pointsize 0.8
    } else {
        set style line i linecolor rgb word(colours, place(a)) linewidth (a eq "tuned" ? 3 : 2) \
            pointtype int(word(markers, place(a))) pointsize 1.1
    }
}

plot for [i = 1:curves] $bandwidth index (i - 1) using (log2($1)):2 with linespoints linestyle i \
    title (is_ceiling(algorithms[i]) ? "ceiling (".algorithms[i].")" : algorithms[i])
