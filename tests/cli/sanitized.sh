#!/usr/bin/env bash
# The built-in kernels give a sanitizer nothing to report.
# ctest-variants: oclgrind compute-sanitizer
# shellcheck source=tests/cli/support.sh
source "$(dirname "$0")/support.sh"
ladder=global,local,local-padded,hillis-steele,atomic,reduce-then-scan,lookback

# clean TOOL... -- OPTIONS...
clean() {
    local tool=()
    while [[ $1 != -- ]]; do
        tool+=("$1")
        shift
    done
    "${tool[@]}" "$bench_run" check --bare --tuning none "${@:2}" >out 2>err || fail "$* failed: $(cat out)"
    has out " 0 wrong, 0 failed"
    ! grep -E 'At line|SUMMARY: [1-9]' out err || fail "$* found the above"
}

if [[ ${2:?give oclgrind or compute-sanitizer} == oclgrind ]]; then
    command -v oclgrind >/dev/null || exit 77
    tool=(oclgrind --data-races --uninitialized --build-options -cl-opt-disable -- --device opencl:0)
    tuned="design=global,design=strips workers=8 rows=2"
    problems=("u8 max" "f64 sum")
    ! is_thorough || problems+=("u32 sum" "u64 affine")
    for values in "${problems[@]}"; do
        read -r type op <<<"$values"
        clean "${tool[@]}" --algorithm $ladder,tuned --params "$tuned" --type "$type" --op "$op" --size 1,601 --wg 7 --items 3
        # Oclgrind's search for uninitialised values crashes on the vector shuffles of the design for CPUs.
        clean oclgrind --data-races --build-options -cl-opt-disable -- --device opencl:0 --algorithm tuned --params "design=chunks rows=16" --type "$type" \
            --op "$op" --size 1,601
    done
    # Not reduce: in place, its result replaces an element that another group has read, and only atomics order
    # the two, which Oclgrind cannot follow.
    clean "${tool[@]}" --algorithm $ladder,tuned --params "$tuned" --primitive scan-exclusive --type u16 --size 601 \
        --wg 4x2 --in-place --offset 3

    # The same through --sanitize, which would say if a case went unchecked.
    expect 0 check --device opencl --algorithm local,atomic --primitive reduce --type u32 --size 1000 --wg 48 --sanitize all
    ! grep unchecked out || fail "a case went unchecked"
else
    has_cuda_card && command -v compute-sanitizer >/dev/null || exit 77
    # initcheck does not see a bulk copy write the output, and would fault the host for reading it.
    for check in memcheck racecheck "initcheck --check-api-memory-access no" synccheck; do
        read -ra check <<<"$check"
        clean compute-sanitizer --tool "${check[@]}" --report-api-errors no -- --device cuda:0 --algorithm $ladder,shuffle,tuned \
            --params "default,design=ring,design=ring workers=32 rows=1 stages=2,design=global" --primitive reduce,scan-exclusive --type u8,f64 --size 1,70001 \
            --wg 48 --offset 3
        has out "SUMMARY: 0"
    done
fi
