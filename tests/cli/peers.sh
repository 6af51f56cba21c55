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

if [[ ${2:?give boost or cub} == cub ]]; then
    was_built cub && has_cuda_card || exit 77
    peer=(--algorithm cub --device cuda:0)
    all_right 96 --type u8,u16,i32,u32,i64,u64,f32,f64 --op sum,min,max,product
    all_right 2 --type u64 --op affine --primitive scan-inclusive,scan-exclusive
    all_right 3 --type u8 --out-type u32
    all_right 6 --type f16,bf16
    all_right 3 --type bf16 --out-type f32
    all_right 4 --type f32 --op logaddexp,recurrence --primitive scan-inclusive,scan-exclusive
    # Before 2.8, CUB has no call that gives the index alone.
    if [[ $(printf '%s\n' 2.8 "$(cells out cub_version | tail -n 1)" | sort -V | tail -n 1) != 2.8 ]]; then
        all_right 2 --type f32,bf16 --op argmax --primitive reduce
    fi
else
    was_built boost || exit 77
    peer=(--algorithm boost-compute --device opencl:0)
    all_right 4 --type u16,i64,f32,f64 --op product --primitive reduce
    all_right 4 --type i32 --op sum,min,max,product --primitive scan-inclusive
fi
expect 3 check "${peer[@]}" --type u64 --op affine --primitive reduce --size 9
has out "needs a commutative operator"
