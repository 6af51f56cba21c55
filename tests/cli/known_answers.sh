#!/usr/bin/env bash
# Inputs on which scan and reduce kernels are known to go wrong, with the right value of each.
# shellcheck source=tests/cli/support.sh
source "$(dirname "$0")/support.sh"

is_thorough_on_device && tries_all=1

# agree ALGORITHMS OPTIONS...: with the reference. A thorough test takes every algorithm.
agree() {
    local chosen=(--algorithm "$1")
    [[ -z ${tries_all:-} ]] || chosen=()
    expect 0 check "${chosen[@]}" "${@:2}"
}

# answer EXPECTED ALGORITHMS OPTIONS...: they agree, and `tuned` ends on EXPECTED.
answer() {
    agree "$2" --wg 48 --repeats 0 "${@:3}"
    expect 0 check --values - "${@:3}"
    same "$(tail -n 1 out)" "$1"
}

for n in 3 5 4099; do
    answer $((n * (n + 1) / 2)) local,atomic --type f32 --input ascending --size "$n" --primitive reduce
done

for pair in 48:1176 10:55; do
    agree local --type u32 --input ascending --size "${pair%:*}" --wg "${pair%:*}" --items 1 --primitive reduce
    for algorithm in global atomic; do
        expect 0 check --algorithm $algorithm --type u32 --input ascending --size "${pair%:*}" --wg "${pair%:*}" \
            --items 1 --primitive reduce --values -
        same "$(cat out)" "${pair#*:}"
    done
done

answer 0 global,atomic --type u32 --size 0 --primitive reduce
answer "" lookback --type u32 --size 0 --primitive scan-inclusive
answer 0 local-padded --type u32 --size 1 --primitive scan-exclusive

agree hillis-steele --type u32 --input ones --size 385 --wg 48 --primitive scan-exclusive
expect 0 check --type u32 --input ones --size 385 --wg 48 --primitive scan-exclusive --algorithm local-padded --values -
same "$(cat out)" "$(seq 0 384)"

printf '0x0102030405060708\n%.0s' {1..1000} >wide.txt
answer 17283627569254201152 shuffle-emulated --type u64 --input wide.txt --primitive reduce

answer 33554432 local,atomic --type f32 --input ones --size 2^25 --primitive reduce
if [[ -n ${tries_all:-} ]]; then
    expect 0 check --algorithm atomic --type f32 --input ones --size 2^25 --wg 1 --items 1 --values -
    same "$(cat out)" 33554432
fi

printf 'inf\n%.0s' {1..10} >infinite.txt
answer inf atomic --type f32 --op min --input infinite.txt --primitive reduce
printf '%s\n' 3 1 7 nan >last.txt
answer 7 local,atomic --type f32 --op max --input last.txt --primitive reduce
printf '%s\n' nan 3 1 7 >first.txt
answer 7 local,atomic --type f32 --op max --input first.txt --primitive reduce

expect 3 check --algorithm local --type u32 --size 9 --wg 65536
has out "a work-group of 65536 exceeds the device's limit"
expect 3 check --algorithm local --type u64 --size 9 --wg 256 --items 65536 --primitive scan-inclusive
has out "bytes of local memory; the device's limit is"

expect 0 check --local-memory 0 --type u32 --size 4099 --wg 48 --algorithm global,local,atomic,tuned --format csv
same "$(cells out algorithm status | sort -u | xargs)" "atomic skipped global ok local skipped tuned ok"
