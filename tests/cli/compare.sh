#!/usr/bin/env bash
# compare, of runs and of devices.
# ctest-labels: host
# shellcheck source=tests/cli/rows.sh
source "$(dirname "$0")/rows.sh"

# run TIME_OR_STATUS: tuned chooses another shape each time, and is still the same case.
shape=0
run() {
    header
    row copy 1024 100
    wg=$((shape += 32)) row tuned 1024 200
    row local 1024 "$1"
}
run 1000 >before.csv

gate() {
    reason="element 3 is off" run "$2" >after.csv
    expect "$1" compare before.csv after.csv --fail-slower 5% --format csv
    same "$(cells out algorithm verdict | xargs)" "copy same tuned same local $3"
}
gate 0 1010 same
gate 0 500 faster
gate 0 1040 slower
gate 1 1100 slower
same "$(cells out ratio | xargs)" "1 1 1.1"
has err "1 case is surely slower by more than 5%"
gate 1 skipped broken
gate 1 wrong broken
expect 0 compare before.csv after.csv
has out "broken: element 3 is off"
expect 0 compare after.csv before.csv --fail-slower 0
run 1040 >after.csv
expect 0 compare before.csv after.csv --margin 10% --format markdown --all
has out "| local wg=256 items=4 | 2^10 | 1000.00 | 1040.00 | 1.040 | 1.040 to 1.040 | same |"

# A gate that could not judge most of the cases does not pass.
noisy() {
    header
    for n in 1 2 3 4; do row tuned "$n" 100 | if ((n <= $1)); then sed 's/100,100,100/100,80,120/'; else cat; fi; done
}
noisy 0 >quiet.csv && noisy 2 >half.csv && noisy 3 >most.csv
expect 0 compare quiet.csv half.csv --fail-slower 5%
expect 1 compare quiet.csv most.csv --fail-slower 5%
has err "the gate fails: 3 of the 4 matched cases are unclear"
expect 0 compare quiet.csv most.csv --fail-slower 5% --allow-unclear
expect 0 compare quiet.csv most.csv --fail-missing

# A time that includes the host's is marked, and so is what comes from it.
more_columns=,timer more=,device run 1000 >held.csv
for timer in device-unheld wall; do
    more_columns=,timer more=,$timer run 2000 >unheld.csv
    expect 0 compare held.csv unheld.csv
    has_row out "2^10 1000.00 2000.00+"
    has out "1.41x+ slower"
    has out "A + marks a time that includes the host's"
    expect 0 compare held.csv unheld.csv --mode devices --all --format markdown
    has out "| tuned | 2^10 | 200.00 | 200.00+ |"
    expect 0 compare held.csv unheld.csv --format csv
    same "$(cells out timer against_timer | sort -u)" "$timer device"
done

# Drawn cases are matched one by one, and named in full.
survey_rows 1 0 >drawn.csv
awk -F, -v OFS=, '$11 == "" && $12 == "" && $8 == "product" && !done++ { $17 = $18 = $19 = 2 * $17 } 1' drawn.csv >one-slow.csv
expect 0 compare drawn.csv drawn.csv --fail-slower 5% --fail-missing
expect 1 compare drawn.csv one-slow.csv --fail-slower 5%
has err "1 case is surely slower"
grep -qE "slower, 2.00x the time .*: tuned, [a-z-]+, [a-z0-9]+ product, n = [0-9]+" out || fail "$(cat out)"
device=Other survey_rows 1 1 >other.csv
COLUMNS=80 expect 0 compare drawn.csv other.csv
fits out 80 36
same "$(grep -c "under 4 MiB" out)" 2

# Another card of the model is still the same device, and is named when it is slow.
id=GPU-2 run 1500 >after.csv
expect 1 compare before.csv after.csv --fail-slower 5%
has out "The card GPU-2 is slower than the others of its model"

# Cases on one side are listed. Baselines alone are no match.
{ head -n 3 before.csv && row mine 2048 5; } >after.csv
expect 0 compare before.csv after.csv --format csv --fail-slower 5%
same "$(cells out algorithm verdict | xargs)" "copy same tuned same mine missing local missing"
has err "the gate passes, but 1 of the first file's cases did not run again; of 4 cases, 0 unclear, 0 untimed, 1 gone"
expect 1 compare before.csv after.csv --fail-slower 5% --fail-missing
has err "1 had a time and now has none"
expect 1 compare before.csv after.csv --fail-missing
run 9000 >slow.csv
expect 0 compare before.csv slow.csv --fail-missing

# A case that goes wrong fails the gate whether it is new or was skipped, but not if it was wrong already.
for status in wrong failed timeout; do
    { cat before.csv && row mine 1024 $status; } >after.csv
    { cat before.csv && row mine 1024 skipped; } >skipped.csv
    for earlier in before.csv skipped.csv; do
        expect 1 compare $earlier after.csv --fail-slower 5% --format csv
        same "$(cells out algorithm verdict | tail -n 1)" "mine broken"
        has err "and 1 is broken"
    done
    expect 0 compare after.csv after.csv --fail-slower 5% --fail-missing
    has err "the gate passes; of 4 cases, 0 unclear, 1 untimed, 0 gone"
done
head -n 2 before.csv >after.csv
expect 2 compare before.csv after.csv --fail-slower 5%
has err "nothing matched"
cache=hot run 1000 >after.csv
expect 2 compare before.csv after.csv
has out "The cache mode differs: cold in before.csv, and hot in after.csv"
expect 2 compare before.csv
has err "give a second file"
header >after.csv
expect 2 compare before.csv after.csv
has err "after.csv has no rows"

{ header && row copy 1024 50 && row local 1024 100 && row tuned 1024 200 && row local 4096 800 && row tuned 4096 400; } >gpu.csv
(
    device=$'"=A|B <i>\e[2J"' backend=opencl
    header && row local 1024 50 && row local 4096 6400 && row mine 8192 1
) >cpu.csv
expect 0 compare gpu.csv cpu.csv
has out "=A|B <i>?[2J (opencl) against Card (cuda)"
has_row out "launch-bound, up to 1 MiB 2.83x slower 2.00x slower 1 1"
has out "Of 6 cases: 4 on one side only."
expect 0 compare gpu.csv cpu.csv --all
has out "A: Card (cuda)"
has_row out "A local 256 4 100.00 0.1 50.0% 2.00"
has out "Winner on Card (cuda): local from 2^10, tuned from 2^12"
has out "(opencl) from 2^10, Card (cuda) from 2^12"
has_row out "local wg=256 items=4 2^12 800.00 6400.00"
has out "mine (opencl), ok, at 2^13"
expect 0 compare gpu.csv cpu.csv --format markdown
has out '## \=A\|B &lt;i&gt;?\[2J (opencl) against'
expect 0 compare gpu.csv cpu.csv --format csv
same "$(sed -n 2p out | cut -c 1-5)" "'=A|B"
expect 2 compare gpu.csv cpu.csv --mode runs
cat gpu.csv cpu.csv >both.csv
expect 0 compare both.csv
has_row out "2.83x slower 2.00x slower"

# Many small sizes do not outvote a few large ones, and a tie is called one.
card() {
    header
    for n in 256 512 1024 2048 4096; do row tuned $n 10; done
    row tuned 67108864 "$1"
}
card 270 >old.csv
device=New card 100 >new.csv
expect 0 compare old.csv new.csv --all
has_row out "bandwidth-bound, from 64 MiB 2.70x faster 2.70x faster 1 0"
has_row out "launch-bound, up to 1 MiB a tie a tie 0 0"
has out "Card (cuda) from 2^8 (a tie with New (cuda)), New (cuda) from 2^26"

rows_with_a_cheat >cheat.csv
expect 0 compare old.csv cheat.csv --mode devices --all --algorithm tuned,lazy
has out "warning: lazy is far beyond its ceiling in 1 case"
has out "in cheat.csv: tuned from 2^10"
same "$(grep -c "lazy from" out || true)" 0

for width in 80 120; do
    COLUMNS=$width expect 0 compare h100.csv h200.csv
    fits out $width 30
    has_row out "bandwidth-bound, from 64 MiB 1.3"
    COLUMNS=$width expect 0 compare h100-sizes.csv h200.csv pocl.csv --all
    fits out $width 9999
    has out "Best by size: reduce, f64 sum, cold cache"
done
sed 's/H200/H100 80GB HBM3/' h200.csv >renamed.csv
COLUMNS=80 expect 1 compare renamed.csv h100.csv --fail-slower 5%
fits out 80 36
has out "more cases that changed"

expect 0 compare h100.csv h200.csv pocl.csv --format csv --device h100,H200 --primitive scan --algorithm tuned \
    --type U32 --op sum --size 2^26,60000000..2^26
same "$(cells out device backend primitive algorithm n | sort -u | xargs)" \
    "NVIDIA H200 cuda scan-inclusive tuned 67108864 NVIDIA H200 opencl scan-inclusive tuned 67108864"
has err "no row of pocl.csv passes the filters"
expect 2 compare h100.csv h200.csv --algorithm tuned,shufle
has err "--algorithm: no row matches 'shufle'; the files have read, "
expect 2 compare h100.csv h200.csv --algorithm atomic --primitive scan
has err "no row passes all of the filters"

# Only the device whose times are vague gets a note.
{ header && row tuned 1024 12 | sed 's/,12,12,12,/,12,8,16,/'; } >vague.csv
{ header && device=Other row tuned 1024 12; } >sharp.csv
expect 0 compare sharp.csv vague.csv
has out "In Card (cuda), "
same "$(grep -c "over 20% wide" out)" 1

# Each back end meets its own kind, and a real sweep does not differ from itself.
expect 0 compare h100.csv h200.csv pocl.csv
has out "NVIDIA H200 (opencl) against NVIDIA H100 80GB HBM3 (opencl)"
expect 0 compare h100.csv h100.csv --fail-slower 0 --format csv
same "$(cells out verdict | sort -u | xargs)" "same unclear"
expect 0 compare h100-dirty.csv nvbench-h100.csv --format csv
same "$(cells out status ratio | grep -c '^unverified [01]')" 10
has err "are imported"
