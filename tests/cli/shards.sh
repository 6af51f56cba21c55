#!/usr/bin/env bash
# The shards of a sweep, merged, hold the same cases as the whole.
# shellcheck source=tests/cli/support.sh
source "$(dirname "$0")/support.sh"
grid=(--device "$(first_device)" --algorithm "local,tuned" --primitive reduce --type u32 --wg "32,64" --sample-time 0.001
    --cache hot)

cases() {
    cells "$1" primitive algorithm type op n status | sort
}

# Seven sizes are dealt whole. One size is dealt case by case, with its baselines in each shard.
for sizes in 2^6..2^12 1000; do
    expect 0 "${grid[@]}" --size $sizes -o whole.csv --force
    same "$(cells whole.csv status | sort -u)" ok
    for shard in 1 2 3; do
        expect 0 "${grid[@]}" --size $sizes --shard $shard/3 -o $shard.csv --force
        cells $shard.csv primitive pct_of_ceiling | grep -x 'reduce ' && fail "a case has lost its ceiling"
    done
    expect 0 merge 1.csv 2.csv 3.csv -o merged.csv --force
    same "$(cases merged.csv)" "$(cases whole.csv)"
    ! grep -i missing err || fail "nothing is missing"
    for shard in 1 2 3; do
        cells $shard.csv primitive | grep -cx reduce
    done | sort -n | xargs >counts
    same "$(cat counts)" "$([[ $sizes == 1000 ]] && echo 1 1 1 || echo 6 6 9)"
done

expect 0 merge 1.csv 3.csv
has err "shard 2"
expect 2 --shard 0/3
expect 2 --shard 4/3
has err "K from 1 to N"
