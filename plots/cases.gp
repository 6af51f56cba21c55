# A point for every case, against the bytes that it reads and writes. With `of_ratios`, the value is its time over
# that of the same case on the other side. Without, it is the share of the ceiling.

set xlabel "bytes read and written"
set xtics ()
do for [power = low:high] {
    if (power % (crowding > 40 ? 6 : crowding > 20 ? 4 : crowding > 6 ? 2 : 1) == 0) {
        set xtics add (sprintf("%d %s", 2**(power % 10), word("B KiB MiB GiB TiB PiB EiB", 1 + power / 10)) power)
    }
}
if (of_ratios) {
    set ylabel (in_text ? "ratio" : "ratio of the times (above 1 is slower)")
    eval log_y
} else {
    set ylabel (in_text ? "%" : "share of the ceiling (%)")
    set yrange [0:105 < *]
}
set style data points
plot for [i = 1:curves] $points index (i - 1) using (log2($1)):2 linestyle i title labels[i], \
    (of_ratios ? 1 : 100) with lines linecolor "#606060" notitle
