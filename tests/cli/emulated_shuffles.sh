#!/usr/bin/env bash
# `shuffle-emulated` at several widths, in the default sweep where there are no real shuffles, and under Oclgrind.
# ctest-variants: widths oclgrind
# shellcheck source=tests/cli/support.sh
source "$(dirname "$0")/support.sh"
device=$(first_device)

if [[ $2 == oclgrind ]]; then
    command -v oclgrind >/dev/null || exit 77
    expect 0 check --device opencl:0 --sanitize all --algorithm shuffle-emulated --sub-group 8 \
        --primitive reduce,scan-exclusive --type f32 --wg 20 --items 2 --size 41,1700
    cat out err >said
    has said "4 cases: 4 ok"
    ! grep unchecked said || fail "a case went unchecked"
    exit
fi

problems=("u64 affine 128 64")
! is_thorough_on_device || problems+=("f32 sum 24x2 32" "u8 max 100 2")
for problem in "${problems[@]}"; do
    read -r type op wg width <<<"$problem"
    expect 0 check --device "$device" --algorithm shuffle-emulated --sub-group "$width" --type "$type" --op "$op" \
        --wg "$wg" --items 3 --size 0,1,1023,1025,2^18+1 --format csv
    same "$(cells out params status | sort | uniq -c | xargs)" "15 sub_group=$width ok"
done

expect 0 check --device "$device" --without shuffles --primitive reduce --type u32 --size 1000 --wg 32 --format csv
same "$(cells out algorithm params status | grep '^shuffle' | xargs)" \
    "shuffle without=shuffles skipped shuffle-emulated without=shuffles ok"
