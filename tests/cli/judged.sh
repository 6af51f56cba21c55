#!/usr/bin/env bash
# A sweep is not fooled by kernels that cheat, and `check` gives each of its three verdicts where it is due.
# ctest-variants: sweep check
kernels=$(realpath "$(dirname "$0")/../kernels")
# shellcheck source=tests/cli/support.sh
source "$(dirname "$0")/support.sh"
cp "$kernels"/*.cl .

# sweeps STATUS NAME OPTIONS...
sweeps() {
    expect "$1" --kernel "$2.cl" --algorithm "$2,empty" --wg 256 --sanitize none --format csv "${@:3}"
}

# warns NAME SUMMARY OPTIONS...
warns() {
    expect 0 check --kernel "$1.cl" -o rows.csv --force "${@:3}"
    has out "warning: $1: $2"
    has rows.csv "$2"
    same "$(cells rows.csv status | sort -u)" ok
    ! grep unchecked out || fail "a finding was filed as unchecked"
    expect 1 check --kernel "$1.cl" --strict "${@:3}"
    has err "--strict"
}

if [[ ${2:?give sweep or check} == sweep ]]; then
    sweeps 1 sweep-min-from-zero --size 2^22
    has out "out[0] is 0, expected"
    sweeps 1 sweep-rounds-inputs --size 2^20
    has out "--input full-width"
    sweeps 1 sweep-reads-the-ends --size 2^16
    has out "changed to"

    # It prints a line whenever it finds the last answer there.
    sed -i 's/if (same) return;/if (same) { printf("kept\\n"); return; }/' sweep-keeps-old-output.cl
    grep -q kept sweep-keeps-old-output.cl || fail "the kernel has changed"
    sweeps 0 sweep-keeps-old-output --size 2^12
    same "$(cells out algorithm status | grep -v ^empty)" "sweep-keeps-old-output ok"
    ! grep kept err || fail "a sample found the last answer in the output"
    exit
fi

command -v oclgrind >/dev/null || exit 77
warns warn-nan "not right with NaN" --wg 64 --items 4 --size 300
warns warn-in-place "not right in place" --wg 64 --size 2^14+1
# An output with an offset of its own cannot be the input, so it is not tried in place.
expect 0 check --algorithm tuned --params "design=flags workers=8 rows=2" --type u32 --primitive scan-inclusive \
    --size 1024 --out-offset 1 --strict
expect 1 check --kernel warn-in-place.cl --wg 64 --size 2^14+1 --in-place
expect 1 check --kernel warn-nan.cl --wg 64 --items 4 --size 300 --input nan
warns warn-idle-lanes "uses uninitialised values that reach no output" --size 161,1000
warns good-swap "work-groups race unless" --op min --wg 48 --size 200
expect 0 check --kernel good-tree-reduce.cl --type f32 --wg 64 --items 1 --size 200 --strict

# Oclgrind does not follow a value through a branch, so only other contents of the memory can tell these apart.
if [[ -e $(dirname "$bench_run")/scanbench_poison.so ]]; then
    warns warn-idle-branch "uses uninitialised values that reach no output" --size 161
fi
expect 1 check --kernel bad-uninitialised-flag.cl --size 161
has out "uninitialised value"

expect 1 check --kernel bad-copy-not-awaited.cl --size 161
has out "misuse: work-item finished without waiting for events"
expect 1 check --kernel bad-elsewhere.cl --size 161
has out "under Oclgrind: out[0] is"
expect 1 check --kernel bad-negative-zero.cl --wg 64 --size 161
has out "expected -0"
expect 1 check --kernel bad-negated-limit.cl --size 161
has out "--input limits"
