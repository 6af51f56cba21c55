#!/usr/bin/env bash
# `tune` writes a file, keeps what it had, and `tuned` then follows it.
# shellcheck source=tests/cli/support.sh
source "$(dirname "$0")/support.sh"

one=(--device "$(first_device)" --type u32 --primitive reduce)
file=config/scanbench/devices.tuning

expect 0 tune "${one[@]}" --size 2^14
has out "untuned (us)"
first_line=$(grep '^reduce u32 sum 2^13+1..2^14 ' $file)
expect 0 tune "${one[@]}" --size 2^8
has $file "$first_line"
has $file "reduce u32 sum 129..2^8"

# A shape that the search never offers shows whose choice is used.
sed -i 's/^\(reduce u32 sum 2^13+1..2^14\) .*/\1 design=global rows=7/' $file
expect 0 check "${one[@]}" --algorithm tuned --size 2^13,10000 --format csv
same "$(cells out n params | grep "design=global rows=7" | cut -d ' ' -f 1)" 10000
expect 0 check "${one[@]}" --algorithm tuned --size 10000 --format csv --tuning none
has out ",ok,"
! grep -q "design=global rows=7" out || fail "--tuning none used the file"

expect 3 tune "${one[@]}" --size 2^12 --budget 1e-9
has err "the --budget ran out with 1 sizes"
has $file "design=global rows=7"

# Runs that overlap each keep what the others found, and the user's comments stay where they were.
sed -i 's/^reduce u32 sum 2^13+1.*/# found by hand\n&/' $file
sizes=(2^9 2^10 2^11)
running=()
for size in "${sizes[@]}"; do
    "$bench_run" tune "${one[@]}" --size "$size" >"$size.log" 2>&1 &
    running+=($!)
done
for process in "${running[@]}"; do
    wait "$process" || fail "$(cat ./*.log)"
done
same "$(grep -A 1 '^# found' $file | xargs)" "# found by hand reduce u32 sum 2^13+1..2^14 design=global rows=7"
sed 's/design=.*/design=global rows=7/' $file >marked.tuning
expect 0 check "${one[@]}" --algorithm tuned --size 2^8..2^12 --format csv --tuning marked.tuning
same "$(cells out n params | grep "design=global rows=7" | cut -d ' ' -f 1 | xargs)" "256 512 1024 2048"
! grep -q "not used" err || fail "the file was used"

sed 's/^\(device [a-z]*\) .*/\1 - another card/' $file >other.tuning
expect 0 check "${one[@]}" --algorithm tuned --size 9 --tuning other.tuning
has err "other.tuning has no line for"

expect 0 tune "${one[@]}" --size 2^8 --without atomics-64
has $file " without atomics-64"

# A user's operator and an output type have lines of their own.
expect 0 new "my rise.h"
expect 3 tune "${one[@]}" --size 2^8 --op "my rise.h" -o own.tuning
has err "no case could be tuned: my rise is defined for f32"
one=(--device "$(first_device)" --type f32 --primitive reduce)
for options in "--op=my rise.h" --out-type=f64; do
    expect 0 tune "${one[@]}" --size 2^8 "$options" --in-place -o own.tuning
done
same "$(grep '^reduce' own.tuning | cut -d ' ' -f 2,3 | xargs)" "f32 my_rise.h f32:f64 sum"
sed -i 's/design=.*/design=global rows=7/' own.tuning
expect 0 check "${one[@]}" --algorithm tuned --size 2^8 --op "sum,my rise.h" --out-type f32,f64 --format csv --tuning own.tuning
same "$(cells out op out_type params | grep -o ".* design=global rows=7" | xargs)" \
    "my rise design=global rows=7 sum f64 design=global rows=7"

echo "my notes" >notes.txt
expect 2 tune "${one[@]}" --size 2^8 -o notes.txt
same "$(cat notes.txt)" "my notes"
