#!/usr/bin/env bash
# The four kernels that the suite compares, and `tuned`, on one device. Building a kernel takes most of the time, so
# few are built, and each runs at many sizes. `shuffle-emulated` runs the source of `shuffle` on a device with no shuffles.
# ctest-labels: device quick
# shellcheck source=tests/cli/support.sh
source "$(dirname "$0")/support.sh"

device=$(first_device)
expect 0 devices --device "$device" --format csv
shuffle=ok
[[ $(cells out shuffles) != none ]] || shuffle=skipped
[[ $shuffle == ok || $device != cuda:* ]] || fail "CUDA always has shuffles"

# right TYPE OP PRIMITIVE WG ALGORITHMS EXPECTED: each algorithm has its expected status at all of the eight sizes.
right() {
    expect 0 check --device "$device" --type "$1" --op "$2" --primitive "$3" --wg "$4" --algorithm "$5" --items 3 \
        --size 0,1,143,144,145,4099,2^16+1,2^20+3 --format csv
    same "$(cells out algorithm status | LC_ALL=C sort | uniq -c | xargs)" "$6"
}

both=global,shuffle,shuffle-emulated,tuned
shuffles="8 shuffle $shuffle 8 shuffle-emulated ok"
right u32 sum reduce 48 atomic,$both "8 atomic ok 8 global ok $shuffles 8 tuned ok"
right f32 max reduce 64 atomic,$both "8 atomic ok 8 global ok $shuffles 8 tuned ok"
right f32 sum scan-inclusive 32x2 local-padded,$both "8 global ok 8 local-padded ok $shuffles 8 tuned ok"
right u64 affine scan-exclusive 96 local-padded,$both "8 global ok 8 local-padded ok $shuffles 8 tuned ok"
