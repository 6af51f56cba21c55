#!/usr/bin/env bash
# Narrow types, --out-type and the operators that have states: known values, and a covering set of the rest.
# shellcheck source=tests/cli/support.sh
source "$(dirname "$0")/support.sh"
export CC=no-such-compiler # the built-in operators need none

# gives "INPUT" "OUTPUT" OPTIONS...
gives() {
    tr ' ' '\n' <<<"$1" >in.txt
    expect 0 check --input in.txt --values - --repeats 0 "${@:3}"
    same "$(xargs <out)" "$2"
}

# passes CASES OPTIONS...: there are so many cases on each device, and every one is right.
passes() {
    expect 0 check --repeats 0 --wg 48 --format csv "${@:2}"
    same "$(cells out status | sort -u)" ok
    same "$(cells out backend device_id | sort | uniq -c | awk '{ print $1 }' | sort -u)" "$1"
}

gives "200 100 50" "200 300 350" --type u8 --out-type u32
gives "-100 -100 27" "-100 -200 -173" --type i8 --out-type i32
expect 0 check --type f16 --input ones --size 4096 --primitive reduce --values -
same "$(cat out)" 4096
# Ties go to the even one, among subnormal numbers too, and 65520 is a tie with the infinity.
gives "2049 2051 -65519 65520 8.94069671630859375e-8 nan" "2048 2052 -65504 inf 1.1921e-07 nan" --type f32 --out-type f16 \
    --segments 1 --algorithm item-per-segment
gives "257 259 nan" "256 260 nan" --type f32 --out-type bf16 --segments 1 --algorithm item-per-segment
gives "3 5 nan 7" "3 5 nan nan" --type f32 --op maximum
with_nan=(--type f32 --size 20001 --primitive scan-inclusive --sanitize none)
passes 1 "${with_nan[@]}" --algorithm tuned --op maximum
gives "3 nan 1 5" 1 --type f32 --op argmax --primitive reduce
gives "7 7 7 7 7 7 7 7 7 7 7 7 7 7 7 7" 0 --type f32 --op argmax --primitive reduce
gives "-inf -inf 1" "-inf -inf 1" --type f32 --op logaddexp
gives "1000 1000" "1000 1000.69318" --type f32 --op logaddexp
gives "inf inf" "inf inf" --type f32 --op logaddexp
gives "1 2 3 4" "1 2.5 4.25 6.125" --op recurrence --gates 0.5
printf '%s\n' 9 2 0 -1 >gates.txt
gives "1 2 3 4" "1 4 3 1" --op recurrence --gates gates.txt
printf '%s\n' 0 0 3 5 >offsets.txt
gives "2 1 1 5 4" "-1 1 1" --op argmin --segments offsets.txt --primitive reduce --algorithm item-per-segment --reverse
# The worst of values still has an index, and of equal ones the first wins, in rows and in columns.
ties=(--algorithm tuned --type u32 --op argmax --input "infinite,ones,positive" --shape "3x300x1,3x300x9,1x40001x3" --axis 1)
passes 9 "${ties[@]}" --primitive scan-exclusive
passes 9 "${ties[@]}" --primitive reduce --reverse
picks=(--algorithm tuned --params 'design=matrix workers=8' --primitive reduce --input "infinite,ones,random" --shape 3x301
    --offset 1)
passes 3 "${picks[@]}" --type i8 --op argmin --reverse
passes 3 "${picks[@]}" --type bf16 --op argmax

passes 2 --algorithm tuned --type bf16 --op min --size 0,70001 --offset 3 --primitive reduce
passes 2 --algorithm lookback,global --type u8 --out-type f32 --size 70001 --primitive scan-inclusive
passes 2 --algorithm atomic --type i16 --op sum,max --size 70001 --primitive reduce
ragged=(--algorithm tuned --type f16 --segments 0..300 --reverse --size 20001)
strips=(--algorithm tuned --params 'design=strips workers=64 rows=2' --op argmin --size 70001 --offset 1 --primitive reduce)
passes 1 "${strips[@]}" --type bf16
# With no patience, groups compute each other's totals.
impatient=(--algorithm tuned --params 'design=strips workers=64 rows=2 patience=0' --type bf16 --out-type f32 --op recurrence
    --size 70001 --offset 1)
if is_thorough_on_device; then
    passes 2 --algorithm tuned --type f16 --op product --size 5,70001 --primitive scan-exclusive --in-place
    passes 2 --algorithm reduce-then-scan --type i64 --op argmax --size 1,70001 --primitive scan-exclusive
    passes 2 --algorithm group-per-segment --type f32 --out-type bf16 --op recurrence,logaddexp --shape 3x5000x2 --axis 1 \
        --reverse --primitive scan-inclusive
    passes 1 "${ragged[@]}" --op logaddexp --primitive reduce
    passes 1 "${impatient[@]}" --primitive scan-inclusive
    passes 1 "${impatient[@]}" --primitive reduce
    passes 4 "${with_nan[@]}" --algorithm tuned,lookback --op minimum,maximum
    passes 4 --algorithm tuned --type bf16 --op argmin,logaddexp --size 0,70001 --offset 3 --primitive reduce
    passes 2 --algorithm tuned --type f16 --op recurrence --size 5,70001 --primitive scan-exclusive --in-place
    passes 4 "${ragged[@]}" --op argmax,recurrence --primitive reduce,scan-inclusive
    passes 1 "${ragged[@]}" --op logaddexp --primitive scan-inclusive
    # Each value is a new top by a little, so the errors of rescaling must not add up.
    LC_ALL=C seq 0 0.0001 30 >slope.txt
    passes 1 --algorithm tuned --type f32 --op logaddexp --input slope.txt --primitive scan-exclusive
    passes 1 "${strips[@]}" --type i8
fi

# The ceiling moves as many bytes as the case.
expect 0 --algorithm tuned --type u8 --out-type u32 --size 10001 --offset 1 --primitive scan-exclusive -o wide.csv
same "$(cells wide.csv algorithm out_type bytes status | grep -E '^(copy|tuned)' | sort -u | xargs)" \
    "copy u32 50005 ok tuned u32 50005 ok"
expect 0 --algorithm tuned --op recurrence --size 1000 --primitive reduce -o gated.csv
same "$(cells gated.csv algorithm gates bytes status | grep -E '^(read|tuned)' | sort -u | xargs)" \
    "read random 8000 ok tuned random 8000 ok"

expect 2 check --type f32 --out-type i32
has err "sum from f32 to i32 makes no sense"
expect 2 check --type i32 --out-type u64 --op min
has err "min from i32 to u64 makes no sense"
expect 2 check --op argmax --out-type u32
has err "an index is an i64"
expect 3 check --op logaddexp --type u32 --size 5
has out "logaddexp is defined for f32, f64, f16, bf16 only"
expect 3 check --op recurrence --algorithm local --size 5
has out "local takes no gates"
expect 2 check --gates 0.5
has err "only --op recurrence has gates"
expect 2 check --op recurrence --gates gates.txt --size 5
has err "gates.txt has 4 values, but --size has 5"
echo 70000 >large.txt
expect 2 check --type f16 --input large.txt
has err "does not fit f16"
