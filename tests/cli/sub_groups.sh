#!/usr/bin/env bash
# `shuffle` at several sub-group widths, on a runtime that lets a kernel choose. Skipped where there is none.
# SCANBENCH_SUB_GROUP_VENDORS may name a folder of .icd files that has one.
# shellcheck source=tests/cli/support.sh
source "$(dirname "$0")/support.sh"
[[ -z ${SCANBENCH_SUB_GROUP_VENDORS:-} ]] || export OCL_ICD_VENDORS=$SCANBENCH_SUB_GROUP_VENDORS

expect 0 devices --format csv
chosen=$(cells out backend index shuffles | awk '/ 8 16 32 64/ && !found++ { print $1 ":" $2 }')
[[ -n $chosen || -z ${SCANBENCH_SUB_GROUP_VENDORS:-} ]] || fail "no runtime there lets a kernel choose its sub-groups"
[[ -n $chosen ]] || exit 77

for problem in "u64 affine 128 8,64" "f32 sum 64x2 32" "u8 max 100 16"; do
    read -r type op wg widths <<<"$problem"
    ! is_thorough || widths=8,16,32,64
    expect 0 check --device "$chosen" --algorithm shuffle --sub-group "$widths" --type "$type" --op "$op" \
        --wg "$wg" --items 8 --size 0,1,1023,1025,2^18+1 --format csv
    same "$(cells out status | sort | uniq -c | xargs)" "$((15 * $(wc -w <<<"${widths//,/ }"))) ok"
done
