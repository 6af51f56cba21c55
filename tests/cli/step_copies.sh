#!/usr/bin/env bash
# `new --algorithm` copies a step of the ladder, and what runs is the copy.
# shellcheck source=tests/cli/support.sh
source "$(dirname "$0")/support.sh"
device=$(first_device)
ending=cl
[[ $device != cuda:* ]] || ending=cu
few=(--device "$device" --type u32 --op sum --wg 64 --items 4)

copies=(local:reduce local-padded: shuffle:)
! is_thorough ||
    copies+=(global:scan-exclusive atomic: global:reduce local: shuffle:reduce hillis-steele: reduce-then-scan: lookback:)
for copy in "${copies[@]}"; do
    step=${copy%:*} primitive=${copy#*:}
    expect 0 new "my-$step.$ending" --algorithm "$step" ${primitive:+--primitive "$primitive"} --force
    expect 0 check --kernel "my-$step.$ending" "${few[@]}" --size 0,70001 --strict --sanitize none --format csv
    same "$(cells out algorithm status | sort -u)" "my-$step ok"
done

mine=my-local-padded.$ending
expect 0 --kernel "$mine" --algorithm local-padded "${few[@]}" --size 1000 --format csv
same "$(cells out algorithm status launches params | grep padded | sort | xargs)" \
    "local-padded ok 3 banks=32 my-local-padded ok 3 banks=32"

# A fault in the padding shows only if the copy is built with its banks.
sed -i 's|(node) + (node) / BANKS|(node) - (node) / BANKS|' "$mine"
expect 1 check --kernel "$mine" "${few[@]}" --sanitize none
has out "first wrong index"
sed -i 's/tree\[SLOT(left)\] = before/tree[SLOT(left)] = misspelt/' "$mine"
expect 1 check --kernel "$mine" "${few[@]}" --size 1
has out "$mine:$(grep -n misspelt "$mine" | cut -d : -f 1):"

expect 2 new other --algorithm tuned
has err "new copies one of global, local, local-padded"
expect 2 new other --algorithm atomic --primitive scan-inclusive
has err "atomic has no scan-inclusive"
expect 2 new other.c --algorithm local
sed -i 's/scan-inclusive/reduce/' "$mine"
expect 2 check --kernel "$mine"
has err "$mine:2: local-padded has no reduce"
