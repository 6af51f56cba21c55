#!/usr/bin/env bash
# The kernels whose work-groups wait for each other, while another process keeps the device busy.
# shellcheck source=tests/cli/support.sh
source "$(dirname "$0")/support.sh"

device=$(first_device)
"$bench_run" --device "$device" --algorithm global,empty --primitive scan-inclusive --type u32 --wg 48 --items 1 \
    --size 2^10,2^24 --cache hot --precision 0 --sample-time 600 --offset "$(seq -s , 0 99)" -o load.csv &>load.log &
load=$!
trap 'kill $load || true; wait; rm -rf "$work"' EXIT
await_lines $load load.csv 2 || fail "the load ended early: $(cat load.log)"

expect 0 check --device "$device" --algorithm tuned,lookback --primitive reduce,scan-inclusive --type f32 --wg 48 \
    --size 2^18+1,2^23+1 --repeats 5 --format csv
same "$(cells out status repeatable | grep -c '^ok true')" 6
kill -0 $load || fail "the load ended early: $(cat load.log)"
