#!/usr/bin/env bash
# The figures of a profile that do not depend on a clock.
# ctest-variants: launches simulated causes counters
# ctest-labels counters: device serial thorough
kernels=$(realpath "$(dirname "$0")/../kernels")
# shellcheck source=tests/cli/support.sh
source "$(dirname "$0")/support.sh"

# figure ALGORITHM METRIC: its values in `out`, for the whole case or for each launch.
figure() {
    cells out algorithm metric value | awk -v a="$1" -v m="$2" '$1 == a && $2 == m { print $3 }' | xargs
}

# holds CONDITION, in awk
holds() {
    awk "BEGIN { exit !($1) }" || fail "not so: $1"
}

# What makes CUDA of the OpenCL kernels here.
to_cuda="s/__kernel/__global__/; s/__global //g; s/volatile __local/volatile/; s/__local/__shared__/;
    s/get_local_id(0)/threadIdx.x/; s/get_global_id(0)/blockIdx.x * WG_SIZE + me/; s/get_group_id(0)/blockIdx.x/;
    s/barrier([A-Z_]*)/__syncthreads()/; s/atomic_add/atomicAdd/"

# diagnose_slow FILES...: profiles them with the options in `slow_options`. Leaves in `named` those of which the first
# line of the diagnosis starts with the file's name, and in `firsts` all the first lines.
diagnose_slow() {
    COLUMNS=1000 expect 0 profile "${@/#/--kernel=}" --algorithm barriers "${slow_options[@]}"
    sed '/The launches of/,$d' out | grep -A 1 '^\[' | sed -nE 'N; s/^\[[0-9]+\] ([a-z-]+) .*\n  - /\1: /p; n' >firsts
    awk -F ': ' '{ cause = $2; gsub(/ /, "-", cause) } index(cause, $1) == 1 { print $1 }' firsts >named
    cat firsts
}

strided=()
# write_strided LANGUAGE SED_SCRIPT
write_strided() {
    for stride in 1 2 3 8 32; do
        sed "s/define STRIDE 1/define STRIDE $stride/; $2" "$kernels/strided.cl" >"by-$stride.$1"
        strided+=(--kernel "by-$stride.$1")
    done
}

case ${2:?give launches, simulated, causes or counters} in
launches)
    device=$(first_device)
    expect 0 profile --device "$device" --algorithm local,reduce-then-scan --size 2^18 --trace t.json -o p.csv
    # On a GPU the clock decides which causes are worth naming.
    has_cuda_card || has out "moves 1.5x the bytes it must"
    cp p.csv out
    for expected in "local 2" "reduce-then-scan 1.5"; do
        holds "($(figure "${expected% *}" planned_over_least) - ${expected#* }) ^ 2 < 0.0001"
    done
    same "$(cells out algorithm metric kernel | awk '$2 == "time" { print $3 }' | xargs)" \
        "scan_tiles scan_tiles add_carries total_runs scan_runs scan_runs"
    same "$(figure local groups)" "256 1 256"
    same "$(figure local least_traffic)" $((2 * 4 << 18))
    local_memory=$(figure local local_memory | cut -d ' ' -f 2)
    if first_device_is_pocl_6; then same "$local_memory" ""; else holds "$local_memory >= 4096"; fi
    same "$(grep -c '"ph": "X"' t.json)" 6
    COLUMNS=80 expect 0 profile --device "$device" --algorithm global,local,local-padded,reduce-then-scan,tuned \
        --size 2^10
    same "$(awk 'length > 80' out)" ""
    has out "[5] tuned"
    has out "planned_over_least"
    expect 0 profile --device "$device" --algorithm group-per-segment --segments 7 --size 100 --format csv
    same "$(cells out segments | sort -u)" 7
    expect 2 profile --trace t.json
    has err "t.json exists"

    # A survey's command for its worst case profiles that case, wherever the user's file is.
    mkdir "my kernels" && cp "$kernels/one-does-all.cl" "my kernels"
    COLUMNS=300 expect 0 --kernel "my kernels/one-does-all.cl" --algorithm one-does-all,copy --draw 2 --type u16 --op max \
        --wg 64 --items 2 --size 300..900 --sanitize none --sample-time 0.001 -o drawn.csv
    worst=$(cells drawn.csv pct_of_ceiling algorithm n | grep one-does-all | sort -g | sed -n '1s/.* //p')
    eval "expect 0 $(sed -n 's/.*%.* bench-run //p' out | sed -n 1p) --format csv"
    same "$(cells out algorithm type op wg items n | sort -u)" "one-does-all u16 max 64 2 $worst"

    # A wrong kernel gets no profile.
    expect 1 profile --kernel "$kernels/bad-stray-read.cl" --algorithm bad-stray-read --size 1000 --format csv
    same "$(cat out)" ""
    has err "replay:"
    ;;
simulated)
    command -v oclgrind >/dev/null && was_built oclgrind || exit 77
    write_strided cl ""
    # 64 groups and then 1, of two warps each. A warp reads 4 transactions, and a group writes 1.
    expect 0 profile "${strided[@]}" --algorithm by-1 --size 4096 --format csv
    for expected in "1 0" "2 1" "3 0" "8 7" "32 31"; do
        same "$(figure "by-${expected% *}" simulated_bank_conflicts)" $((65 * 2 * ${expected#* }))
    done
    same "$(figure by-1 simulated_transactions)" $((65 * (2 * 4 + 1)))
    has out "32-way at worst (simulated)"
    expect 0 profile --kernel by-32.cl --algorithm by-32 --size 4096 --banks 16 --warp 8 --format csv
    same "$(figure by-32 simulated_bank_conflicts)" $((65 * 8 * 7))

    expect 0 profile --device opencl --algorithm local,local-padded,global --size 2^14 --items 8 --format csv
    holds "$(figure local simulated_bank_conflicts) > 10 * $(figure local-padded simulated_bank_conflicts)"
    has out "uncoalesced"
    expect 0 profile --device opencl --algorithm atomic --size 2^14 --wg 32 --items 1 --format csv
    same "$(figure atomic simulated_atomics_on_one_address)" 512
    ;;
causes)
    command -v oclgrind >/dev/null && was_built oclgrind || exit 77
    # On a GPU the costs are scaled to its times, and other tests are using it.
    device=$(SCANBENCH_CRASH_GPU="" crash_device opencl)
    [[ -n $device ]] || exit 77
    slow_options=(--device "$device" --size 2^13 --sample-time 0.001)
    diagnose_slow "$kernels"/slow/*.cl
    same "$(wc -l <named)" 10
    for planted in $(cd "$kernels/slow" && grep -n 'planted$' -- *.cl | grep -v ^low-occupancy | cut -d : -f 1,2); do
        has firsts "$planted: "
    done
    has firsts "The suite's per-tile schedule adds it, and not your kernel. Try schedule: single-launch."
    expect 0 profile --kernel "$kernels/one-does-all.cl,$kernels/rereads-its-prefix.cl" --algorithm one-does-all \
        "${slow_options[@]}" --size 2^11 --wg 128 --items 4 --format csv
    same "$(sed -nE 's/.*,diagnosis,"?([a-z -]+) at [^ ]*\/([a-z-]+\.cl:[0-9]+):.*/\2 \1/p' out | awk -F : '!seen[$1]++' | xargs)" \
        "one-does-all.cl:10 idle work-items rereads-its-prefix.cl:32 repeated loads"
    ;;
counters)
    has_cuda_card || exit 77
    write_strided cu "$to_cuda"
    expect 0 profile "${strided[@]}" --algorithm by-1 --size 2^18 --metric sm__ctas_launched.sum --format csv
    was_built cupti || exit 0 # all that such a build must do is not to fail
    # The driver may keep the counters from all but root with CAP_SYS_ADMIN, which a container seldom has.
    ! grep "Many machines keep counters" err || grep -qx "RmProfilingAdminOnly: 0" /proc/driver/nvidia/params || exit 77
    same "$(figure by-1 sm__ctas_launched.sum)" $((4096 + 64 + 1))
    for pair in "1 2" "3 2" "2 8" "8 32"; do
        holds "$(figure "by-${pair% *}" bank_conflicts) < $(figure "by-${pair#* }" bank_conflicts)"
    done
    expect 2 profile --size 1000 --metric no_such.sum
    has err "no 'no_such.sum'"

    # These need the card to themselves. test_diagnosis.c has what an H100 counted for them.
    [[ ${SCANBENCH_THOROUGH:-} == 1 ]] || exit 0
    for file in "$kernels"/slow/*; do
        sed "$to_cuda" "$file" >"$(basename "${file/%.cl/.cu}")"
    done
    rm by-*.cu
    slow_options=(--size 2^25)
    diagnose_slow ./*.cu
    (($(wc -l <named) >= 9)) || fail "the counters name only: $(xargs <named)"
    ;;
esac
