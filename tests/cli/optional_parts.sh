#!/usr/bin/env bash
# CMake goes on without a part that it cannot build, and says what is lost.
# ctest-labels: host
root=$(realpath "$(dirname "$0")/../..")
# shellcheck source=tests/cli/support.sh
source "$(dirname "$0")/support.sh"
was_built cub && command -v cmake >/dev/null || exit 77
nvcc=$(sed -n 's/^CMAKE_CUDA_COMPILER:[A-Z]*=//p' "$build/CMakeCache.txt")

mkdir -p bin broken/boost/compute/algorithm broken/cub/thread
for header in boost/compute/algorithm/exclusive_scan.hpp cub/thread/thread_operators.cuh; do
    echo "#include <too-old>" >broken/$header
done

# configure CARDS OPTIONS...: as on a machine whose nvidia-smi gives those compute capabilities.
configure() {
    printf '#!/bin/sh\necho "%s"\n' "$1" >bin/nvidia-smi
    chmod +x bin/nvidia-smi
    PATH=$work/bin:$(dirname "$nvcc"):$PATH CUDAARCHS="" cmake -S "$root" -B build -DSCANBENCH_TESTS=OFF "${@:2}" >out 2>err ||
        fail "CMake stopped: $(cat out)"
}

configure "" -DSCANBENCH_CUB_IF_CARD=ON -DBOOST_COMPUTE_INCLUDE_DIR="$work/broken" -DOCLGRIND_LIBRARY=
has out "Boost.Compute: not built, so OpenCL has no reference library to compare with. It does not compile here"
has build/probes/boost.log too-old
has out "Oclgrind plug-ins: not built"
has out "CUDA back end: toolkit"
[[ -e /dev/nvidiactl ]] || has out "There is no NVIDIA card here to run it"

configure 3.0 -DSCANBENCH_BOOST=OFF
has out "does not know sm_30; install a toolkit"
has build/compile_commands.json cub_absent.c

# scripts/run.sh tries CUB once there is a card, and only for the cards that nvcc knows.
configure $'3.0\n8.0' -DSCANBENCH_CUB_IF_CARD=ON -DCMAKE_CUDA_FLAGS="-I$work/broken"
has out "CUB for sm_30: not built"
has out "CUB: not built, so CUDA has no reference library to compare with. It does not compile here"
has build/probes/cub.log compute_80
has build/probes/cub.log too-old
