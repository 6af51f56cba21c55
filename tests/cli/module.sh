#!/usr/bin/env bash
# The Python module, on the arrays of one framework. All but PyOpenCL need a CUDA card.
# ctest-variants: torch_streams cupy_streams torch_compiled torch_measured jax torch cupy torch_gradients pyopencl
# ctest-labels jax: device thorough
# ctest-labels torch: device thorough
# ctest-labels cupy: device thorough
# ctest-labels pyopencl: device thorough
root=$(realpath "$(dirname "$0")/../..")
# shellcheck source=tests/cli/support.sh
source "$(dirname "$0")/support.sh"
# shellcheck source=tests/cli/interpreter.sh
source "$root/tests/cli/interpreter.sh"
export SCANBENCH_FRAMEWORK=${2%_*}
choose_python "$SCANBENCH_FRAMEWORK" && "$SCANBENCH_PYTHON" -c "import pytest, hypothesis" || exit 77
[[ $2 == pyopencl ]] || has_cuda_card || exit 77
[[ $(ldd "$build/libscanbench.so.0") != *libasan* ]] || exit 77 # whose runtime Python would have to link

export PYTHONPATH=$root/python${PYTHONPATH:+:$PYTHONPATH} LD_LIBRARY_PATH=$build${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
export PYTHONDONTWRITEBYTECODE=1 PYTEST_DISABLE_PLUGIN_AUTOLOAD=1
export XLA_PYTHON_CLIENT_PREALLOCATE=false TORCHINDUCTOR_COMPILE_THREADS=1 # tests share the machine
tests=$root/tests/module
case $2 in
*_streams) chosen=("$tests/test_streams.py") ;;
*_compiled) chosen=("$tests/test_gradients.py" -k compile) ;;
*_gradients) chosen=("$tests/test_gradients.py" -k "not compile") ;;
torch | cupy) chosen=("$tests"/test_{arguments,results,segments}.py) ;;
jax | pyopencl) chosen=("$tests"/test_{arguments,streams,results,segments}.py) ;;
*_measured)
    function=(--kernel "$root/examples/benchmark/module.py:scan" --device cuda:0 --type f32 --sanitize none --size 2^20)
    expect 0 "${function[@]}" --algorithm module:scan,tuned -o rows.csv
    cells rows.csv algorithm n status median_us host_us
    same "$(cells rows.csv algorithm status | grep ^module)" "module:scan ok"
    exit
    ;;
esac
"$SCANBENCH_PYTHON" -m pytest -v -rP --tb=short --durations=5 -p no:cacheprovider "${chosen[@]}"
