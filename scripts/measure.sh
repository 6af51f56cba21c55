#!/usr/bin/env bash
# Measures what results/ keeps for one machine: measure.sh FILE.csv [PART...]
# The parts are those below; with none, all that suit the machine. A file that exists is completed.
set -euo pipefail
bench_run=${BENCH_RUN:-$(dirname "$0")/../build/bench-run}
csv=${1:?usage: measure.sh FILE.csv [PART...]}
shift

sweep() {
    "$bench_run" sweep --resume -o "$csv" "$@" >/dev/null
}

# `tuned` beside the references and the ceilings, sampled for long enough to tell 1% apart.
beside_cub() {
    sweep --algorithm tuned,cub,copy,read --device cuda --precision 0.3 --sample-time 0.06 "$@"
}

# Only on the GPUs, if there are any: `--device opencl` would add a CPU's rows to a card's file.
through_opencl() {
    local gpus
    gpus=$("$bench_run" devices --device opencl --format csv | awk -F , '/,gpu,/ { print $1 ":" $2 }' | paste -sd ,)
    sweep --device "${gpus:-opencl}" "$@"
}

operators=$(dirname "$0")/../tests/operators
both=(--primitive "reduce,scan-inclusive")
survey=(--preset survey --seed 7019)
basic_types=u8,u16,i32,u32,i64,u64,f32,f64
parts=("$@")
if ((${#parts[@]} == 0)); then
    parts=(default cpu)
    ! "$bench_run" devices --device cuda &>/dev/null || parts=(default large sizes types dirty shapes states held survey workloads)
fi

for part in "${parts[@]}"; do
    case $part in
    default) sweep ;;
    cpu) sweep --algorithm tuned,boost-compute "${both[@]}" --type u32 --size 2^24,2^26 --sample-time 3 ;;
    survey) sweep "${survey[@]}" --algorithm tuned,cub ;;
    portable-survey) through_opencl "${survey[@]}" --algorithm tuned --without vendor --shard 1/4 ;;
    workloads) sweep --preset workloads --algorithm tuned,cub ;;
    module) # which must be installed. A function's header has one output type, and takes either shapes or offsets
        module=$(dirname "$0")/../examples/benchmark/module.py
        sweep --preset workloads --kernel "$module:scan" --kernel "$module:reduce" --sanitize none --type i32,i64,f32 \
            --op sum,recurrence --size 1..2^28 --algorithm module:scan,module:reduce,tuned,torch --sample-time 0.5
        ;;
    calls) python3 "$(dirname "$0")/time_calls.py" >"$csv" ;; # the host's time for the module, in a file of its own
    held)
        beside_cub "${both[@]}" --type f32 --size 2^20,2^26 --index-type i32 --keys 1..3,1..60,1..1000,1..10000
        beside_cub "${both[@]}" --type f32 --size 2^26 --index-type i32,i64 --segments 1..16
        sums=(--algorithm "tuned,copy,read" --device cuda "${both[@]}" --type f32)
        sweep "${sums[@]}" --size 2^26 --index-type i32 --segments 1..8,1..600,power-law --inner 3,20,128,777,2048
        for rows in 4194304x16:24 1342177x50:56 524288x128:186 67108x1000:1024 2048x32768:32776; do
            sweep "${sums[@]}" --shape "${rows%:*}" --pitch "${rows#*:}" --axis 0,1
        done
        ;;
    large) sweep --algorithm tuned,cub,boost-compute,copy,read "${both[@]}" --size 2^28 --precision 0.3 ;;
    sizes) beside_cub "${both[@]}" --type u32 --size "2^8..2^28,$(seq -s , -f '2^%g+1' 8 28)" ;;
    types) beside_cub "${both[@]}" --size 2^28 --type $basic_types ;;
    few) beside_cub "${both[@]}" --type u32,f32 --size 2^16,2^28 ;;
    lookback)
        sweep --algorithm lookback,cub,copy --device cuda --primitive scan-inclusive --size 2^26 --wg 256 --items 4,15,23,31,39
        ;;
    ladder) # profiles, so this part needs a file of its own
        for step in "global 256 4" "local 256 16" "local-padded 64 16" "hillis-steele 64 8" "shuffle 256 8" \
            "reduce-then-scan 256 15" "lookback,tuned,cub 256 31"; do
            read -r algorithms wg items <<<"$step"
            "$bench_run" profile --device cuda --size 2^28 --algorithm "$algorithms" --wg "$wg" --items "$items" --format csv
        done | awk 'NR == 1 || !/^profile_schema/' >"$csv"
        ;;
    portable)
        through_opencl --algorithm tuned,copy,read --without vendor "${both[@]}" --type u8,u16,u32,u64,f32,f64 --size 2^20,2^28
        ;;
    shapes) sweep --preset shapes --device cuda ;;
    states)
        beside_cub --size 2^26 --primitive scan-exclusive --type u8 --out-type u32
        beside_cub --size 2^26 --primitive scan-inclusive --type f16,bf16
        beside_cub --size 2^26 --primitive reduce --type bf16 --out-type f32
        beside_cub --size 2^26 --primitive reduce --type f32,bf16 --op argmax
        beside_cub --size 2^26 --primitive scan-inclusive --type f32 --op logaddexp
        beside_cub --size 2^26 "${both[@]}" --type f32 --op "sum,$operators/own_sum.h"
        beside_cub --shape 16384x4096 --primitive reduce --type f32 --op "$operators/variance.h"
        # Without CUB: its floats do not repeat, so the host would check each sample.
        sweep --algorithm tuned,copy --device cuda --primitive scan-inclusive --type f32 --op recurrence --reverse \
            --shape 16384x4096,8x4096x2048 --axis 1
        ;;
    dirty) beside_cub "${both[@]}" --type u32 --size 2^10,2^16,2^20,2^24,2^28 --cache dirty ;;
    *)
        echo "measure.sh: no part is named $part" >&2
        exit 2
        ;;
    esac
done
