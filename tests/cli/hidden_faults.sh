#!/usr/bin/env bash
# Faults that ordinary data hides, work that is kept from an earlier launch, and work on the host.
programs=$(realpath "$(dirname "$0")/../programs")
# shellcheck source=tests/cli/support.sh
source "$(dirname "$0")/support.sh"
cp "$programs/serial.cl" .
device=$(crash_device opencl) # a CPU, which shares the host's memory
[[ -n $device ]] || exit 77

# program NAME HEADER_LINE...
program() {
    { printf '// %s\n' "schedule: host" "size-min: 1" "in-place: no" "${@:2}" && cat "$programs/serial.c"; } >"$1.c"
}

# checks STATUS NAME FAULT TEXT OPTIONS...
checks() {
    FAULT=$3 expect "$1" check --device "$device" --kernel "$2.c" --sanitize none --size 300 "${@:5}"
    has out "$4"
}

program gated "primitive: scan-inclusive" "types: f32" "ops: recurrence"
checks 0 gated none "1 ok" --strict
checks 1 gated divides "on gates of 0"
checks 1 gated drops-signs "on negative gates"
checks 1 gated clamps "on gates above 1"
checks 1 gated keeps "wrong: gated"
checks 0 gated tiles "warning: gated: its partial products leave the type's range"
checks 0 gated tiles "warning: gated: its partial products leave the type's range" --input swings

program first "primitive: reduce" "types: f32" "ops: argmax"
program any "primitive: reduce" "types: f32" "ops: argmax" "ties: any"
checks 0 first none "1 ok" --strict
checks 1 first last-tie "the values at those indices are 3 and 3, on small integers, with many equal values"
checks 0 any last-tie "1 ok" --strict
checks 0 any flushes "warning: any: not right with subnormal numbers"
checks 0 first skips-nan "warning: first: not right with NaN"
FAULT=float-index expect 1 check --device "$device" --kernel first.c --sanitize none --size 2^24+2 --input extreme-last \
    --values index.txt # which spares it the shrinking
has out "is 16777216, expected 16777217"

program rows "primitive: reduce" "types: u32" "ops: max" "segments: yes"
checks 0 rows none "1 ok" --strict --segments 10
checks 1 rows keeps "with offsets[" --segments 10

program total "primitive: reduce" "types: f32" "ops: sum"
sweep=(--device "$device" --kernel total.c --algorithm "total,empty" --size 1000 --format csv)
expect 0 "${sweep[@]}"
same "$(cells out algorithm timer | grep ^total)" "total device"
FAULT=sums-on-host expect 0 "${sweep[@]}"
same "$(cells out algorithm timer host_us | awk '/^total/ { print $2, ($3 > 0) }')" "device-unheld 1"
checks 1 total guesses "changed to" --input positive
checks 1 total hangs-in-setup "of 2 s, in setup" --timeout 2

# The ladder multiplies plainly, and its sums fall.
ladder=(check --device "$device" --algorithm local --primitive scan-inclusive --type f32 --wg 64 --size 5000 --format csv)
expect 0 "${ladder[@]}" --op sum,product --strict
same "$(cells out op status monotone | xargs)" "sum ok false product ok"
expect 3 "${ladder[@]}" --op product --input zero-start
has out "it multiplies plainly"
expect 0 check --device "$device" --algorithm item-per-segment --primitive scan-exclusive --type f32 --op sum --wg 64 \
    --shape 500x3 --axis 0 --reverse --format csv
same "$(cells out monotone)" true
