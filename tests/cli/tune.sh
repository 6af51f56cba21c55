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

# A design that the search never offers shows whose choice is used.
sed -i 's/^\(reduce u32 sum 2^13+1..2^14\) .*/\1 design=global/' $file
expect 0 check "${one[@]}" --algorithm tuned --size 2^13,10000 --format csv
same "$(cells out n params | grep design=global | cut -d ' ' -f 1)" 10000
expect 0 check "${one[@]}" --algorithm tuned --size 10000 --format csv --tuning none
! grep -q design=global out || fail "--tuning none used the file"

expect 3 tune "${one[@]}" --size 2^12 --budget 1e-9
has err "the --budget ran out with 1 sizes"
has $file design=global

echo "my notes" >notes.txt
expect 2 tune "${one[@]}" --size 2^8 -o notes.txt
same "$(cat notes.txt)" "my notes"
