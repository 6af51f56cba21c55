#!/usr/bin/env bash
# Pictures, from rows whose text would run commands if gnuplot were given it as it is.
# ctest-labels: host
# shellcheck source=tests/cli/rows.sh
source "$(dirname "$0")/rows.sh"
command -v gnuplot >/dev/null || exit 77

# shellcheck disable=SC2016 # the backticks are for gnuplot
device='`touch ran` @x_y'
odd='"a""; system(""touch ran"") <script>&"'
{
    header
    row copy 1000 1 && row empty 1000 0.5 && row cub 1000 8
    row "$odd" 1000 4 && wg="%s%n" items=8 row "$odd" 1000 16
    row local 1000 4 && wg=64 row local 1000 2 && row local 2000 wrong
    device=Other id=GPU-2 row local 1000 20
} >rows.csv
sed -i "s/add_carries/%s$device/" profile.csv

# data KIND: the numbers in the first picture of that kind.
data() {
    grep -E '^[0-9]+ ' "$(grep -m 1 "/$1-" out | sed 's/png$/gp/')" | xargs
}
expect 0 plot rows.csv profile.csv -o "<touch ran/new"
has out "<touch ran/new/bandwidth-touch-ran-x-y-cuda-scan-inclusive-u32-sum-cold-cache.png"
same "$(wc -l <out)" 9
while read -r picture; do
    same "$(head -c 4 "$picture" | tail -c 3)" PNG
done <out
# The limit, CUB, the odd algorithm, and the better of local's two shapes.
same "$(data bandwidth)" "1000 8 1000 1 1000 2 1000 4"
same "$(data time)" "1000 0.5 1000 8 1000 4 1000 2"
same "$(data speedup)" "1000 1 1000 2 1000 4"
same "$(data shapes)" "3 1 2 1 2 0.5 3 1 2 2 1 4"
same "$(data devices)" "1000 4 50 1000 0.4 NaN"
same "$(data launches)" "1 0 0 12 2 13.5 1.5 4 3 18.5 1 6"
has err "new/index.html"
same "$(grep -o 'src="[^"]*' "<touch ran/new/index.html" | cut -c 6- | sort)" "$(sed 's|.*/||' out | sort)"

# A script draws its picture again by itself.
picture=$(head -n 1 out)
mv "$picture" first.png
(cd "<touch ran/new" && gnuplot "$(basename "${picture%.png}.gp")")
cmp first.png "$picture"

expect 0 plot rows.csv profile.csv --image svg -o svg
same "$(grep -L '</svg>' svg/*.svg)" ""
same "$(grep -l '<script' svg/*.svg || true)" ""
has svg/bandwidth-touch*.svg "$device"
COLUMNS=80 expect 0 plot rows.csv profile.csv --image terminal
fits out 80 999
has out "$device (cuda)"
has out "ceiling (copy)"
has out "launch floor"
same "$(find . -name ran)" ""

expect 0 plot rows.csv --plots time,launches -o some
same "$(grep -c /time- out) $(wc -l <out)" "2 2"
has err "there is no launches picture"
expect 2 plot rows.csv --plots pie -o again
has err "'pie' is not one of"
without_gnuplot=$(PATH=/nonexistent "$bench_run" plot rows.csv -o again 2>&1 || echo "exit $?")
[[ $without_gnuplot == *"cannot run gnuplot"*"exit 3" ]] || fail "$without_gnuplot"
header >empty.csv
expect 2 plot empty.csv -o again
has err "nothing to plot"

# Filters keep the ceiling. A user's own index page is left alone.
echo mine >some/index.html
expect 0 plot rows.csv --plots bandwidth --device GPU-1 --algorithm local -o some
same "$(data bandwidth)" "1000 8 1000 4"
same "$(cat some/index.html)" mine
has some/scanbench-index.html "bandwidth-touch"

# Each run has its own curves, and only the picture of ratios has both.
{ header && row copy 1000 1 && row local 1000 4; } >before.csv
{ header && row copy 1000 2 && row local 1000 8; } >after.csv
expect 0 plot before.csv after.csv --plots bandwidth,ratios -o runs
same "$(grep -hE '^[0-9]+ ' runs/bandwidth-*-in-after-csv-*.gp | xargs)" "1000 4 1000 1"
same "$(data ratios)" "8000 2"

# A survey has one picture, with every case.
survey_rows 1 1 >survey.csv
expect 0 plot survey.csv -o survey
same "$(wc -l <out) $(data shares | wc -w)" "1 1400"
sed -i '2s/[^,]*$/130/' survey.csv
expect 0 plot survey.csv -o kept
same "$(data shares | xargs -n 2 | cut -d ' ' -f 2 | sort -g | tail -1)" 125
has kept/index.html "shares above 125% are drawn at that"

rows_with_a_cheat >cheat.csv
expect 0 plot cheat.csv --plots time -o some
same "$(data time)" "1024 12 16777216 125 1024 20"
has err "warning: lazy is far beyond its ceiling"

# Twelve algorithms that are not built in have twelve colours and twelve labels.
{
    header
    for i in {1..12}; do row "a_library_with_long_names::scan_$i::of_unsigned_integers" 1000 "$i" && row "a_library_with_long_names::scan_$i::of_unsigned_integers" 2000 "$i"; done
} >twelve.csv
expect 0 plot twelve.csv --plots bandwidth --image svg -o twelve
same "$(grep -oE 'rgb\([ 0-9,]+\)' "$(cat out)" | grep -vE '\( *([0-9]+), *\1, *\1\)' | sort -u | wc -l)" 12
same "$(grep -oE '>a_lib[^<]{20,32}<' "$(cat out)" | sort -u | wc -l)" 12

# With no ceiling, there is no panel for shares of it.
{ header && row local 1000 4 && device=Other row local 1000 8; } >bare.csv
expect 0 plot bare.csv --plots devices --image svg -o bare
has "$(cat out)" "effective bandwidth"
same "$(grep -c "own ceiling" "$(cat out)" || true)" 0

# What is too much is left out, and the filters that are named bring it back.
{
    header
    for i in {1..130}; do device="Card's $i." row local 1000 4; done
    for n in {1001..1500}; do device=Full row local "$n" 4; done
} >many.csv
expect 0 plot many.csv --plots time --image svg -o many
same "$(wc -l <out) $(grep -cE '^[0-9]+ ' many/time-full-*.gp)" "40 400"
has err "Only the 40 fullest of 131 pairs"
has err "a range given to --size"
eval "filters=($(sed -n 's/.*bring back the others, as \(.*\) does\.$/\1/p' err))"
# shellcheck disable=SC2154 # set by eval
expect 0 plot many.csv --plots time --image svg -o many "${filters[@]}"
same "$(cat out)" many/time-card-s-40-cuda-scan-inclusive-u32-sum-cold-cache.svg
