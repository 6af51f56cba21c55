#!/usr/bin/env bash
# The Python module, by pytest, on the arrays of one framework. All but PyOpenCL need a CUDA card.
# ctest-variants: pyopencl torch cupy jax gradients measured
root=$(realpath "$(dirname "$0")/../..")
# shellcheck source=tests/cli/support.sh
source "$(dirname "$0")/support.sh"
# shellcheck source=tests/cli/interpreter.sh
source "$root/tests/cli/interpreter.sh"
export SCANBENCH_FRAMEWORK=$2
[[ $2 != gradients && $2 != measured ]] || SCANBENCH_FRAMEWORK=torch
choose_python "$SCANBENCH_FRAMEWORK" && "$SCANBENCH_PYTHON" -c "import pytest, hypothesis" || exit 77
[[ $2 == pyopencl ]] || has_cuda_card || exit 77
[[ $(ldd "$build/libscanbench.so.0") != *libasan* ]] || exit 77 # whose runtime Python would have to link

files=("$root"/tests/module/test_{results,arguments,streams}.py)
[[ $2 != gradients ]] || files=("$root/tests/module/test_gradients.py")
export PYTHONPATH=$root/python${PYTHONPATH:+:$PYTHONPATH} LD_LIBRARY_PATH=$build${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
export PYTHONDONTWRITEBYTECODE=1 XLA_PYTHON_CLIENT_PREALLOCATE=false
if [[ $2 == measured ]]; then
    function=(--kernel "$root/examples/benchmark/module.py" --device cuda:0 --type f32 --sanitize none)
    expect 0 check "${function[@]}" --size 100000
    expect 0 "${function[@]}" --algorithm module,tuned --size 2^10,2^20,2^24 -o rows.csv
    cells rows.csv algorithm n status median_us host_us
    same "$(cells rows.csv status | sort -u)" ok
    exit
fi
"$SCANBENCH_PYTHON" -m pytest -v -rP --tb=short --durations=5 -p no:cacheprovider "${files[@]}"
