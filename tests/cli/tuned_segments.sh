#!/usr/bin/env bash
# `tuned` on shapes and segments: worked answers and `tune`, what Oclgrind sees, and more than 2^32 elements.
# ctest-variants: answers oclgrind large_shapes large_segments
# ctest-labels large_shapes: large serial
# ctest-labels large_segments: large serial
# shellcheck source=tests/cli/support.sh
source "$(dirname "$0")/support.sh"

# gives VALUES OPTIONS...
gives() {
    expect 0 check --algorithm tuned --device "$(first_device)" --values - "${@:2}"
    same "$(xargs <out)" "$1"
}

answers() {
    printf '%s\n' 1 2 3 4 >four.txt
    printf '%s\n' 1 2 3 4 5 >five.txt
    printf '%s\n' 0 0 2 2 5 5 >offsets.txt
    printf '%s\n' 0 0 >empty.txt
    printf '%s\n' inf 1 2 3 nan 4 5 6 >unusual.txt
    gives "1 2 4 6" --input four.txt --shape 2x2 --axis 0
    gives "0 3 0 12 0" --input five.txt --segments offsets.txt --primitive reduce
    gives "0 1 0 3 7" --input five.txt --segments offsets.txt --primitive scan-exclusive
    gives "3 2 12 9 5" --input five.txt --segments offsets.txt --reverse
    gives inf --segments empty.txt --primitive reduce --type f32 --op min
    gives "inf inf 2 5 nan nan 5 11" --input unusual.txt --shape 4x2 --type f32

    # A choice that the search never offers shows whose is used.
    local one=(--device "$(first_device)" --type u32 --primitive reduce)
    expect 0 tune "${one[@]}" --shape 16x100 -o my.tuning
    has my.tuning "reduce/rows:128 u32 sum 801..1600 "
    sed -i 's/ rows=[0-9]*/ rows=3/' my.tuning
    expect 0 check "${one[@]}" --algorithm tuned --shape 16x100,100x16 --tuning my.tuning --format csv
    same "$(cells out shape params | grep " rows=3 " | cut -d ' ' -f 1)" 16x100
}

# clean OCLGRIND_OPTIONS OPTIONS...
clean() {
    local checks
    read -ra checks <<<"$1"
    oclgrind "${checks[@]}" --build-options -cl-opt-disable "$bench_run" check --bare --tuning none --device opencl:0 \
        --algorithm tuned --shape 9x33,3x50x3,2x40x5 --axis 1 --segments 0..90,lopsided --size 401 "${@:2}" >out 2>err ||
        fail "$* failed: $(cat out)"
    has out " 0 wrong, 0 failed, 0 timeout, 0 skipped"
    ! grep 'At line' out err || fail "$* found the above"
}

under_oclgrind() {
    command -v oclgrind >/dev/null || exit 77
    local strips="design=strips workers=9 rows=3 width=4 groups=1" chunks="design=chunks rows=16 width=4"
    clean --data-races --params "$strips,$chunks" --type f32 --primitive reduce,scan-inclusive --offset 1
    clean --data-races --params "$strips,$chunks" --type u64 --op affine --primitive reduce,scan-exclusive --reverse --in-place

    oclgrind --build-options -cl-opt-disable "$(dirname "$bench_run")/tests/test_wild_offsets" opencl:0 >out 2>err ||
        fail "$(cat out err)"
    has out "[       OK ] wild_offsets_do_no_harm"
    ! grep 'At line' out err || fail "wild offsets led to the above"
}

# Places and offsets need more than 32 bits here.
large() {
    expect 0 check --algorithm tuned --type u8 --primitive reduce,scan-inclusive --repeats 0 --timeout 600 "$@"
    has out " 0 skipped"
}

case ${2:?give answers, oclgrind, large_shapes or large_segments} in
answers) answers ;;
oclgrind) under_oclgrind ;;
large_shapes) large --shape 3x1431655777,1x1431655777x3 --axis 1 ;;
large_segments)
    large --segments 1..8192 --size 2^32+77
    large --size 2^32+77 --reverse
    ;;
esac
