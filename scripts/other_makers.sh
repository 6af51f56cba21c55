#!/usr/bin/env bash
# Tries the kernels on other makers' software, with none of their GPUs:
#
#   compile   compiles every kernel for AMD's gfx90a and gfx1030 and for Intel's Arc, and fails if `tuned` spills
#   rusticl   runs `check` on Mesa's rusticl, which has no 64-bit atomics
#   as-gpu    runs the designs that a GPU would get, on PoCL and on rusticl
#
# Usage: other_makers.sh [BENCH_RUN [PART...]]. It needs Debian 12's packages, and root to install them. The two
# runtimes are only unpacked, beside bench-run, so that no other program finds new devices.
set -euo pipefail

root=$(realpath "$(dirname "$0")/..")
bench_run=$(realpath "${1:-$root/build/bench-run}")
parts=("${@:2}")
((${#parts[@]})) || parts=(compile rusticl as-gpu)
unpacked=$(dirname "$bench_run")/other-makers
libraries=$unpacked/usr/lib/$(cc -print-multiarch)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export XDG_CONFIG_HOME=$work # no tuning file of the user's is read

fail() {
    echo "other_makers.sh: $*" >&2
    exit 1
}

install_packages() {
    local package missing=() as_root=()
    command -v dpkg-query >/dev/null || fail "it needs Debian's packages"
    ((EUID == 0)) || as_root=(sudo)
    for package in clang-15 rocm-device-libs libigc1 libigdfcl1 libigdgmm12 libclc-15 libllvmspirvlib15 \
        libclang-cpp15 libdrm-amdgpu1 libdrm-nouveau2 libdrm-radeon1 libelf1 libsensors5; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
    if ((${#missing[@]})) || [[ ! -d $unpacked ]]; then
        "${as_root[@]}" apt-get -qq update
        "${as_root[@]}" apt-get -qq install --no-install-recommends "${missing[@]}" >/dev/null
        (cd "$work" && apt-get -qq -o APT::Sandbox::User=root download mesa-opencl-icd intel-opencl-icd)
        for package in "$work"/*.deb; do
            dpkg-deb -x "$package" "$work/unpacked"
        done
        rm -rf "$unpacked" && mv "$work/unpacked" "$unpacked"
    fi
}

# save_source TARGET NAME OPTIONS...: what the target would be given, unless that is nothing or is there already.
save_source() {
    local target=$1 name=$2 digest
    LD_PRELOAD=$work/described.so "$bench_run" source --device "$target" "${@:3}" >"$work/source" 2>"$work/said" ||
        fail "no source for $target with ${*:3}: $(cat "$work/said")"
    ! grep -q "would be skipped" "$work/said" || fail "$target would skip ${*:3}: $(cat "$work/said")"
    digest=$(cksum <"$work/source" | tr ' ' -)
    [[ -e $work/$target/$digest ]] || cp "$work/source" "$work/$target/$name.cl"
    touch "$work/$target/$digest"
}

save_sources() {
    local target=$1 algorithm primitive problem type op size
    mkdir "$work/$target"
    for problem in "f32 sum" "u64 max"; do
        read -r type op <<<"$problem"
        for algorithm in global local atomic shuffle shuffle-emulated read; do
            save_source "$target" "$algorithm-reduce-$type" --algorithm "$algorithm" --primitive reduce --type "$type" --op "$op"
        done
        for algorithm in global local-padded hillis-steele shuffle shuffle-emulated reduce-then-scan lookback copy; do
            save_source "$target" "$algorithm-scan-$type" --algorithm "$algorithm" --type "$type" --op "$op" --in-place
        done
    done
    for problem in "u8 sum" "u16 max" "f32 sum" "u64 affine" "f64 sum"; do
        read -r type op <<<"$problem"
        [[ $target-$type != Arc-f64 ]] || continue
        for primitive in reduce scan-inclusive; do
            for size in 2^12 2^20 2^28; do
                save_source "$target" "tuned-$primitive-$type-$size" --primitive $primitive --type "$type" --op "$op" --size $size
            done
        done
    done
    save_source "$target" tuned-in-place --type f32 --size 2^28 --in-place
    save_source "$target" tuned-no-atomics-64 --type f32 --size 2^28 --without atomics-64
    # 256 wide items fit no GPU's registers, so this one shows that a spill would be seen.
    save_source "$target" spills --algorithm local --type u64 --wg 16 --items 256
}

# compile FILE: for the target that its folder names. Leaves FILE.spills if a kernel spills.
compile() {
    local file=$1 target
    target=$(basename "$(dirname "$file")")
    if [[ $target == Arc ]]; then
        LD_LIBRARY_PATH=$libraries "$unpacked/usr/bin/ocloc" compile -file "$file" -device acm-g10 \
            -options -cl-std=CL3.0 --format zebin -out_dir "$file.out" >"$file.log" 2>&1 &&
            cat "$file.out"/*.bin >>"$file.log"
    else
        clang-15 -x cl -cl-std=CL2.0 -w -O3 -target amdgcn-amd-amdhsa -mcpu="$target" \
            --rocm-device-lib-path="$device_libraries" -S "$file" -o - >"$file.log" 2>&1
    fi || { cat "$file.log" && echo "$target cannot compile $(basename "$file")" && return 1; }
    # AMD's compiler counts the registers that it spills. Intel's binary lists any memory that work-items need.
    grep -aE 'vgpr_spill_count: +[1-9]|per_thread_memory_buffers' "$file.log" >"$file.spills" || rm "$file.spills"
}

part_compile() {
    local target file spilling=0
    device_libraries=$(dirname "$(dpkg -L rocm-device-libs | grep /ockl.bc)")
    export -f compile
    export libraries unpacked device_libraries
    for target in gfx90a gfx1030 Arc; do
        save_sources $target
        # shellcheck disable=SC2016 # the inner shell expands it
        printf '%s\0' "$work/$target"/*.cl | xargs -0 -n 1 -P "$(nproc)" bash -c 'compile "$0"'
        [[ -e $work/$target/spills.cl.spills ]] || fail "a spill on $target went unseen"
        echo "$target: $(find "$work/$target" -maxdepth 1 -name '*.cl' | wc -l) programs compile"
        for file in "$work/$target"/tuned-*.spills; do
            [[ -e $file ]] || continue
            echo "$target: $(basename "$file" .cl.spills) spills: $(xargs <"$file")"
            spilling=1
        done
    done
    ((!spilling)) || fail "a built-in shape of tuned spills"
}

# check ALGORITHMS OPTIONS...: each of the algorithms must run, and none may be wrong.
check() {
    local algorithm
    "$bench_run" check --algorithm "$1" --sanitize none "${@:2}" -o "$work/rows.csv" >"$work/said" 2>&1 ||
        fail "check ${*:2}: $(cat "$work/said")"
    for algorithm in ${1//,/ }; do
        grep -Eq ",$algorithm,.*,ok," "$work/rows.csv" || fail "$algorithm did not run with ${*:2}: $(cat "$work/said")"
    done
    rm "$work/rows.csv"
    grep ' cases: ' "$work/said"
}

# Debian 12's Mesa wants LP_CL, and later ones RUSTICL_ENABLE.
on_rusticl() {
    mkdir -p "$work/vendors"
    echo "$libraries/libRusticlOpenCL.so.1" >"$work/vendors/rusticl.icd"
    OCL_ICD_VENDORS=$work/vendors LP_CL=1 RUSTICL_ENABLE=llvmpipe "$@" --device llvmpipe
}

sizes=(--size "0,1,1025,2^16+1,2^20+3" --primitive "reduce,scan-exclusive")

part_rusticl() {
    on_rusticl check global,local,local-padded,hillis-steele,atomic,shuffle-emulated,reduce-then-scan,tuned \
        --size 0,1,1025,2^16+1 --primitive reduce,scan-exclusive --type f32 --wg 48
    on_rusticl check tuned "${sizes[@]}" --type u8,u64
}

part_as-gpu() {
    export LD_PRELOAD=$work/described.so CPU_AS_GPU=1
    local pocl=(--device opencl:0 --max-wg 256 --local-memory 32768) vendors=/etc/OpenCL/vendors/pocl.icd
    OCL_ICD_VENDORS=$vendors check tuned,lookback "${pocl[@]}" "${sizes[@]}" --type f32 --wg 64 --in-place
    OCL_ICD_VENDORS=$vendors check tuned "${pocl[@]}" "${sizes[@]}" --type u8 --offset 3
    OCL_ICD_VENDORS=$vendors check tuned "${pocl[@]}" "${sizes[@]}" --type u64 --op affine --without atomics-64
    # llvmpipe cuts long loops short, so there `strips` must be asked for, and is safe only over a few tiles.
    on_rusticl check tuned --params design=strips --size 0,1,1025,2^15+1 --primitive reduce,scan-exclusive --type u32,u64 --in-place
    unset LD_PRELOAD CPU_AS_GPU
}

install_packages
cc -shared -fPIC "$root/tests/makers/described_devices.c" -o "$work/described.so" -ldl
for part in "${parts[@]}"; do
    [[ $(type -t "part_$part") == function ]] || fail "there is no part '$part'; the parts are compile, rusticl and as-gpu"
    "part_$part"
    echo "$part: passed, after $SECONDS s"
done
