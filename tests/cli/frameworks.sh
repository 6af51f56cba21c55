#!/usr/bin/env bash
# Python functions and peers on a CUDA card. With SCANBENCH_FRAMEWORKS_ON_HOST=1, what can do so runs with no card.
# A framework takes seconds to start, so the commands run side by side, and all are reported.
# ctest-variants: torch triton cupy jax contests
python=$(dirname "$(realpath "$0")")/../python
# shellcheck source=tests/cli/support.sh
source "$(dirname "$0")/support.sh"
# shellcheck source=tests/cli/interpreter.sh
source "$python/../cli/interpreter.sh"
choose_python "${2/contests/torch}" || exit 77
has_cuda_card || [[ ${SCANBENCH_FRAMEWORKS_ON_HOST:-} == 1 && $2 != cupy ]] || exit 77
cp "$python"/*.py .
file=by_$2.py
device=$(has_cuda_card && echo cuda:0 || echo opencl:0)
scan=(--primitive scan-inclusive --sanitize none)

# start NAME STATUS PATTERNS ARGUMENTS...: each line of PATTERNS must match in the output, or in NAME.cells.
start() {
    (
        status=0 SECONDS=0
        "$bench_run" "${@:4}" --device "$device" -o "$1.csv" >"$1.log" 2>&1 || status=$?
        echo "exit $status after $SECONDS s from: ${*:4}" >>"$1.log"
        [[ $4 == profile ]] || cells "$1.csv" algorithm primitive status timer median_us host_us >>"$1.log" || true
        [[ $status == "$2" ]] || echo "$1 must exit with $2" >>failures
        while read -r pattern; do
            grep -qE -- "$pattern" "$1.log" || echo "$1 lacks /$pattern/" >>failures
        done <<<"$3"
    ) &
    has_cuda_card || wait
}

# Each of these functions must be wrong.
start_faults() {
    local kernels=() patterns="out\[[0-9]+\] is .* expected"
    for name in "$@"; do
        kernels+=(--kernel "$file:$name")
        patterns+=$'\n'":$name scan-inclusive wrong"
        [[ $name != changes_input ]] || patterns+=$'\n'"changed its input"
        [[ $name != leaves_tail ]] || patterns+=$'\n'"--size 1001 "
        [[ $name != returns_elsewhere ]] || patterns+=$'\n'"on another device"
    done
    start faults 1 "$patterns" check "${kernels[@]}" "${scan[@]}" --size 2000
}

# The stream's spin is a floor under the time, however busy the card is.
start_side_stream() {
    ! has_cuda_card || start side 0 ":on_side_stream scan-inclusive ok [a-z-]+ [0-9]{4}" \
        --kernel "$file:on_side_stream" --algorithm "${file%.py}:on_side_stream,empty" "${scan[@]}" --size 4096
}

start_right() {
    start right 0 ":returns scan-inclusive ok" check --kernel "$file:returns" "${scan[@]}" --type f32,i32 --shape 2000,3x70x5 --axis=-1
    start peer 0 "$1 scan-inclusive ok"$'\n'"$1 reduce ok" --algorithm "$1,empty" --primitive reduce,scan-inclusive --type u32,f32 --size 2^16
}

case $2 in
torch)
    start_right torch
    start_faults keeps_result leaves_tail changes_input totals_in_bf16 returns_elsewhere
    start_side_stream
    ! has_cuda_card || start profile 0 "DeviceScan|all the program's launches" \
        profile --kernel "$file:fills" --algorithm by_torch:fills --primitive scan-inclusive --size 2^16
    ;;
triton)
    start right 0 ":returns scan-inclusive ok" --kernel "$file:returns" --algorithm by_triton:returns,empty "${scan[@]}" --size 2000
    start_faults leaves_tail changes_input totals_in_bf16
    for primitive in scan-inclusive scan-exclusive reduce; do
        expect 0 new $primitive.py --primitive $primitive
    done
    start starters 0 "3 ok" check --kernel scan-inclusive.py --kernel scan-exclusive.py --kernel reduce.py --size 5000 --sanitize none
    if has_cuda_card && command -v compute-sanitizer >/dev/null; then
        start sanitized 1 ":reads_beyond scan-inclusive wrong"$'\n'"by_triton.py:[0-9]+" \
            check --kernel "$file:reads_beyond" --primitive scan-inclusive --size 1000 --timeout 120
    fi
    ;;
cupy)
    start_right cupy
    start_faults keeps_result leaves_tail changes_input totals_in_bf16
    start_side_stream
    ;;
jax)
    start_right jax
    start_faults keeps_result totals_in_bf16
    ;;
contests)
    printf 'import torch\nfrom task import input_t\ndef custom_kernel(data: input_t): return data.cumsum(0)\n' >first.py
    start submissions 0 "submission scan-inclusive ok"$'\n'"first scan-inclusive ok" \
        check --kernel submission.py --kernel first.py "${scan[@]}" --size 1,5000
    start model 0 "model scan-inclusive ok"$'\n'"12x300" --kernel model.py --algorithm model,empty --primitive scan-inclusive
    ;;
esac
wait
tail -n 100 -- *.log
[[ ! -e failures ]] || fail "$(cat failures)"
