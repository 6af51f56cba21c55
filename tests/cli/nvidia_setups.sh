#!/usr/bin/env bash
# NVIDIA's software as other machines have it: a toolkit that the loader does not know, and an older driver.
# ctest-labels: host
include=$(realpath "$(dirname "$0")/../../include")
# shellcheck source=tests/cli/support.sh
source "$(dirname "$0")/support.sh"
was_built cuda || exit 77
export XDG_CACHE_HOME=$work/cache

# Without its cache, the loader knows only the folders of the libraries that bench-run links.
folders=$(ldd "$bench_run" | awk '$3 ~ /^\// { sub("/[^/]*$", "", $3); print $3 }' | sort -u | paste -sd:)
loader=$(ldd "$bench_run" | awk '$1 ~ /^\/.*ld-/ { print $1 }')
CUDA_VISIBLE_DEVICES="" "$loader" --inhibit-cache --library-path "$folders" "$bench_run" source \
    --algorithm local --ptx >out 2>err || fail "NVRTC does not compile from its own folder"
has out ".entry"

# This driver is for CUDA 11.8, and its other functions do nothing.
mkdir driver
{
    echo 'int cuDriverGetVersion(int *version) { *version = 11080; return 0; }'
    grep -aoE '\bcu[A-Z][A-Za-z0-9_]+' "$bench_run" | sort -u | grep -vx cuDriverGetVersion |
        sed 's/.*/int &(void) { return 0; }/'
} | "${CC:-cc}" -shared -fPIC -x c - -o driver/libcuda.so.1
export LD_LIBRARY_PATH=$PWD/driver:${LD_LIBRARY_PATH:-}
complaint="is too new for the NVIDIA driver, which is for CUDA 11.8"
expect 3 --device cuda --algorithm tuned --size 1000
has err "$complaint"
grep -qE 'NVRTC [0-9]+\.[0-9]+' err || fail "NVRTC's version is not named"

"${CC:-cc}" -x c - -I"$include" -L"$build" -lscanbench -o prepare <<'END'
#include <scanbench.h>
#include <stdio.h>
int main(void)
{
    scanbench_plan *plan;
    scanbench_status status = scanbench_prepare_cuda(NULL, &(scanbench_task){sizeof(scanbench_task)}, &plan);
    puts(scanbench_error());
    return status != SCANBENCH_UNSUPPORTED;
}
END
LD_LIBRARY_PATH=$build:$LD_LIBRARY_PATH ./prepare >out || fail "the library does not say that it is unsupported"
has out "$complaint"
