#!/usr/bin/env bash
# `tuned` with the programs that the library builds, and on flat arrays with an initial value and a total.
# shellcheck source=tests/cli/support.sh
source "$(dirname "$0")/support.sh"

all_right() {
    expect 0 check --algorithm tuned --repeats 0 "$@"
    has out " 0 skipped"
}

# The initial value is the middle element.
printf '%s\n' 1 2 30 4 5 >five.txt
expect 0 check --algorithm tuned --device "$(first_device)" --params library=1 --input five.txt --type u32 \
    --primitive scan-exclusive --values -
same "$(xargs <out)" "30 31 33 63 67"

small="library=1 design=strips workers=32 rows=2"
all_right --params "library=1,$small" --type bf16 --primitive reduce,scan-inclusive --size 0,1000
all_right --params "$small" --type f32 --op recurrence --primitive scan-exclusive --reverse --size 1,1000 --offset 1
all_right --params library=1 --type u8 --op argmax --primitive reduce --size 1000 --keys 1..9 --shape 20x50 --axis 0
if is_thorough; then
    all_right --params "library=1,$small" --type f32,u64 --op sum,max,product --size 0,1,70001
    all_right --params "library=1,$small" --type u32 --segments sliced --inner 1,3 --size 9000 --shape 90x100 --axis 0,1
fi
