#!/usr/bin/env bash
# A sweep's rows and its file: what is written, and that nothing is lost.
# shellcheck source=tests/cli/support.sh
source "$(dirname "$0")/support.sh"

cases=(--device "$(first_device)" --algorithm "global,tuned" --type u32 --wg 48 --primitive "reduce,scan-inclusive")
grid=("${cases[@]}" --cache hot)
case_columns=(primitive algorithm n status)

expect 0 "${grid[@]}" --size 0,5000,2^60 -o whole.csv
has out "of copy ceiling"
same "$(cells whole.csv n primitive algorithm status | grep '^5000' | cut -d ' ' -f 2- | sort | xargs)" \
    "baseline copy ok baseline empty ok baseline host-reduce ok baseline host-scan ok baseline read ok $(
    )reduce global ok reduce tuned ok scan-inclusive global ok scan-inclusive tuned ok"
same "$(cells whole.csv n status median_us | grep '^1152921504606846976' | sort -u | xargs)" "1152921504606846976 skipped"
cells whole.csv n algorithm min_us ci_low_us median_us ci_high_us samples bytes gb_per_s | awk '
    $1 == 5000 && $2 != "empty" {
        rows++
        if (!(0 < $3 && $3 <= $4 && $4 <= $5 && $5 <= $6 && $7 >= 7)) exit 1
        if (($8 != 20000 && $8 != 40000) || ($9 * $5 * 1000 / $8 - 1) ^ 2 > 1e-10) exit 1
    }
    END { if (rows != 8) exit 1 }' || fail "the times and bandwidths do not agree"

# An existing file is kept.
cp whole.csv kept.csv
expect 2 "${grid[@]}" --size 7 -o whole.csv
has err "whole.csv exists"
expect 0 "${grid[@]}" --size 0,5000,2^60 -o whole.csv --resume
cmp whole.csv kept.csv

# A file cut in the middle of a row is completed, and its whole rows stay as they were.
head -n 13 whole.csv | head -c -200 >cut.csv
expect 0 "${grid[@]}" --size 0,5000,2^60 -o cut.csv --resume
has err "cut.csv:13: the last row was cut short"
same "$(head -n 12 cut.csv)" "$(head -n 12 whole.csv)"
same "$(cells cut.csv "${case_columns[@]}")" "$(cells whole.csv "${case_columns[@]}")"

echo "my notes" >notes.csv
expect 2 "${grid[@]}" --size 7 -o notes.csv --resume
same "$(cat notes.csv)" "my notes"
expect 0 "${grid[@]}" --size 7 -o notes.csv --force --format csv
cmp out notes.csv

expect 2 "${grid[@]}" --size 7 -o /dev/full
has err "No space left on device"
expect 3 "${grid[@]}" --size 2^44 -o huge.csv
has out "of device memory; the limit is"

# interrupt SIGNAL FILE LINES ARGUMENTS...: sends the signal to bench-run once its file has so many lines.
interrupt() {
    timeout -s KILL 120 "$bench_run" "${@:4}" -o "$2" >out 2>err &
    local running=$! status=0
    await_lines $running "$2" "$3" || fail "it ended before it was interrupted"
    kill -"$1" $running
    wait $running || status=$?
    same $status 130
}

# A grid that takes minutes to plan.
interrupt TERM unplanned.csv 1 --device "$(first_device)" --shard 1/2 --size 1..2^30 --steps 64 --type all --op all \
    --wg "$(seq -s , 1 99)" --items "$(seq -s , 1 20)"
has err "interrupted with 0 rows saved"

# Ctrl-C, while the second size is being checked over and over.
interrupt INT stopped.csv 2 check "${cases[@]}" --size 1,2^22 --repeats 1000
has err "--resume -o stopped.csv"
same "$(cells stopped.csv n status | uniq -c | xargs)" "4 1 ok"
expect 0 check "${cases[@]}" --size 1,2^22 -o stopped.csv --resume
same "$(cells stopped.csv n status | uniq -c | xargs)" "4 1 ok 4 4194304 ok"

# With no -o the timings are still kept.
expect 0 "${grid[@]}" --size 7
same "$(cells scanbench-*.csv n | sort -u)" 7

# A closed stream's number must not go to the result file, or to a worker's socket.
small=("${grid[@]}" --size 7 --sample-time 0.001 --force -o closed.csv)
for closed in '>&-' '2>&-' '>&- 2>&-' '<&- >&- 2>&-'; do
    timeout -s KILL 60 bash -c "exec \"\$@\" $closed" - "$bench_run" "${small[@]}" >out 2>err || fail "exit $? with $closed"
    same "$(cells closed.csv schema status | uniq -c | xargs)" "9 1 ok"
done
"$bench_run" "${grid[@]}" --size 7 --format csv >&- 2>err && fail "rows were lost in silence"
has err "cannot write to standard output"
