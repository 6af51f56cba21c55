#!/usr/bin/env bash
# The reference libraries run each operator as itself, and are right.
# ctest-variants: boost cub
# shellcheck source=tests/cli/support.sh
source "$(dirname "$0")/support.sh"

# all_right COUNT OPTIONS...
all_right() {
    expect 0 check "${peer[@]}" --size 70001 --format csv "${@:2}"
    same "$(cells out status | uniq -c | xargs)" "$1 ok"
}

# right_in_layouts COUNT OPTIONS...: with that many cases for each of the three layouts.
right_in_layouts() {
    all_right $((3 * $1)) "${layouts[@]}" "${@:2}"
}

if [[ ${2:?give boost or cub} == cub ]]; then
    was_built cub && has_cuda_card || exit 77
    peer=(--algorithm cub --device cuda:0)
    all_right 96 --type u8,u16,i32,u32,i64,u64,f32,f64 --op sum,min,max,product
    all_right 2 --type u64 --op affine --primitive scan-inclusive,scan-exclusive
    all_right 3 --type u8 --out-type u32
    all_right 6 --type f16,bf16
    all_right 3 --type bf16 --out-type f32
    all_right 4 --type f32 --op logaddexp,recurrence --primitive scan-inclusive,scan-exclusive
    all_right 1 --type f32 --op logaddexp --primitive reduce
    all_right 6 --type u32,f32 --in-place
    all_right 9 --type f32,f64,bf16 --offset 1
    # Each of CUB's calls for a layout is checked, and a wrong one would be the row.
    scans=(--primitive "scan-inclusive,scan-exclusive")
    for reverse in "" --reverse; do
        layouts=(--segments "0..300,half-empty" --shape 67x1001 ${reverse:+"$reverse"})
        right_in_layouts 12 --type u32,u64,f32,f64
        right_in_layouts 6 --type f32 --op min,max
        right_in_layouts 3 --type u8 --out-type u32
        right_in_layouts 6 --type f16,bf16
        right_in_layouts 3 --type bf16 --out-type f32
        right_in_layouts 3 --type f32 --op logaddexp
        right_in_layouts 2 --type f32 --op recurrence "${scans[@]}"
        right_in_layouts 4 --type f32,bf16 --op argmin,argmax --primitive reduce
    done
    all_right 8 --type u32,f32,f16,bf16 --reverse "${scans[@]}"
    all_right 4 --type f32 --op logaddexp,recurrence --reverse "${scans[@]}"
    # Before 2.8, CUB has no call that gives the index alone.
    if [[ $(printf '%s\n' 2.8 "$(cells out cub_version | tail -n 1)" | sort -V | tail -n 1) != 2.8 ]]; then
        all_right 4 --type f32,bf16 --op argmin,argmax --primitive reduce
    fi
else
    was_built boost || exit 77
    peer=(--algorithm boost-compute --device opencl:0)
    all_right 4 --type u16,i64,f32,f64 --op product --primitive reduce
    all_right 4 --type i32 --op sum,min,max,product --primitive scan-inclusive
fi
expect 3 check "${peer[@]}" --type u64 --op affine --primitive reduce --size 9
has out "needs a commutative operator"
