#!/usr/bin/env bash
# Each kernel in tests/kernels that is at fault is rejected, for its own reason.
# ctest-variants: cl cu
kernels=$(realpath "$(dirname "$0")/../kernels")
# shellcheck source=tests/cli/support.sh
source "$(dirname "$0")/support.sh"
language=${2:?give cl or cu}
cp "$kernels"/bad-*."$language" .
rm -f bad-{copy-not-awaited,negated-limit,negative-zero,uninitialised-flag,elsewhere}.cl # judged.sh has these
backend=opencl
[[ $language == cl ]] || backend=cuda

# rejects NAME TEXT...
rejects() {
    expect 1 check --kernel "$1.$language" --timeout "${timeout:-60}" ${device:+--device "$device"}
    for text in "${@:2}"; do
        has out "$text"
    done
    rm "$1.$language"
}

# The same for a kernel that crashes or hangs, on a device that may be put through that.
rejects_where_safe() {
    local device
    device=$(crash_device $backend)
    if [[ -n $device ]]; then
        rejects "$@"
    else
        rm "$1.$language"
    fi
}

# line NAME TEXT: the place of the first line of that kernel that has the text.
line() {
    echo "$1.$language:$(grep -nF -m 1 -- "$2" "$1.$language" | cut -d : -f 1):"
}

if [[ $language == cu ]]; then
    has_cuda_card && command -v compute-sanitizer >/dev/null || exit 77
    rejects bad-divergent-barrier "divergent barrier"
    rejects bad-reads-output "$(line bad-reads-output 'combine(out') uninitialised value"
    rejects_where_safe bad-crash "n=41 " "$(line bad-crash '1UL << 44') overrun"
else
    command -v oclgrind >/dev/null || exit 77
    rejects bad-curly-quotes "bad-curly-quotes.cl:10:12: U+201C is an opening curly quote" "the compiler's log"
    expect 1 check --kernel bad-local-race.cl --size 100000
    has out "the sanitizer ran it at n=26"
    rejects bad-local-race "bad-local-race.cl:19: data race" "total += in[gid];"
    rejects bad-padding-overrun "bad-padding-overrun.cl:19: overrun"
    rejects bad-global-race "$(line bad-global-race '*out +=') data race"
    rejects bad-uninitialised "$(line bad-uninitialised 'combine(') uninitialised value"
    rejects bad-divergent-barrier "$(line bad-divergent-barrier 'barrier(') divergent barrier"
    rejects_where_safe bad-crash "n=41 " "$(line bad-crash '1UL << 44') overrun"
    rejects bad-largest-float "expected inf" "--input infinite"
    rejects bad-narrow-local "every failure has a 64-bit type"
    rejects bad-swapped-operands "u64 affine, n=2 "
    rejects bad-stray-read "the kernel reads out of bounds"
    rejects bad-stray-write "wrote past the end of the output"
    rejects bad-narrow-index "n=8192 is right, so look at the last element, in[8192]: tile 256, work-item 0"
    rejects bad-ignores-items "every failure has more than one item"

    # The replay is a command, and fails in the same way.
    expect 1 check --kernel bad-power-of-two.cl
    wrong=$(grep -m 1 'first wrong index' out)
    bash -c "$(sed -n '/^  replay: /{s///p;q}' out)" >replayed 2>err && fail "the replay passed"
    has replayed "$wrong"
    rejects bad-power-of-two "every failure has a work-group size that is not a power of two"
fi
rejects bad-misspelt "$(line bad-misspelt partail)35: "
rejects bad-zero-padding "actual 0" "n=1 "
rejects bad-missing-barrier "data race"
rejects bad-unused-read "$(line bad-unused-read 'value_t mine') overrun"
timeout=5 rejects_where_safe bad-never-ends "1 timeout"
same "$(find . -name "bad-*")" ""
same "$(grep -las "bad-never-end[s].$language" /proc/[0-9]*/cmdline || true)" "" # no process is left behind
