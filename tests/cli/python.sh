#!/usr/bin/env bash
# Python functions that need no GPU: NumPy's on the host, and PyOpenCL's.
# ctest-variants: numpy pyopencl usage
python=$(dirname "$(realpath "$0")")/../python
# shellcheck source=tests/cli/support.sh
source "$(dirname "$0")/support.sh"
# shellcheck source=tests/cli/interpreter.sh
source "$python/../cli/interpreter.sh"
choose_python "${2/usage/numpy}" || exit 77
if has_cuda_card; then # which frameworks.sh tests
    export CUDA_VISIBLE_DEVICES=""
    [[ $("$bench_run" devices --format csv) == *$'\n'opencl,* ]] || exit 77
fi
cp "$python/by_${2/usage/numpy}.py" f.py

# finds FUNCTION TEXT OPTION...
finds() {
    expect 1 check --kernel "f.py:$1" --size 1000 "${@:3}"
    has out "$2"
}

check_verdicts() {
    local scan=(--primitive scan-inclusive --type u32)
    expect 0 check --kernel f.py:along "${scan[@]}" --shape 3x50x7,100x1 --axis 1 -o along.csv
    same "$(cells along.csv algorithm shape reverse status | sort -u | head -2 | xargs)" "f:along 100x1 ok f:along 100x1 true ok"
    expect 0 check --kernel f.py:in_segments --primitive reduce --type u32 --segments half-empty --size 500 --in-place
    expect 0 check --kernel f.py:gated --primitive scan-inclusive --size 100 -o gated.csv
    same "$(cells gated.csv op type status)" "recurrence f32 ok"

    finds keeps_result "expected" "${scan[@]}"
    finds changes_input "changed its input" "${scan[@]}"
    finds overruns "wrote past the end of the output, by 1 byte" "${scan[@]}"
    finds widens "returned the type uint64, expected uint32" "${scan[@]}"
    finds adds_axis "returned the shape (1, 1), expected (1,)" "${scan[@]}"
    finds returns_nothing "returned None" "${scan[@]}"
    finds exits "SystemExit" "${scan[@]}"
    finds raises "f.py:$(grep -n 'reshape(7)' f.py | cut -d: -f1): ValueError" "${scan[@]}"
    has out "return x.reshape(7)"
    ! grep -q scanbench_python out || fail "the traceback has the suite's own frames"
    finds leaves_tail "--size 101 " "${scan[@]}"
    read -ra replay < <(grep -o 'check .*--size 101 .*' out)
    expect 1 "${replay[@]}"
    has out "out[100]"
}

check_refusals() {
    expect 2 check --kernel f.py --primitive reduce
    has err "give f.py:NAME. Its own are: along, in_segments"
    expect 2 check --kernel f.py:total
    has err "say what total computes"
    expect 2 check --kernel f.py:needs_more --primitive reduce
    has err "needs 'block'"
    expect 3 check --kernel f.py:lacks_package --primitive reduce
    has err "No module named 'no_such_package'"
    for absent in ./no-python true; do
        SCANBENCH_PYTHON=$absent expect 3 check --kernel f.py:total --primitive reduce
        has err "f.py needs Python: $absent"
    done
    printf 'import numpy\ndef scan(x:\n' >broken.py
    expect 1 check --kernel broken.py
    has err "line 2"
    printf '# primitive: reduce\n# arrays: numpy\n# tipes: u32\ndef f(x): pass\n' >typo.py
    expect 2 check --kernel typo.py
    has err "typo.py:3: unknown key 'tipes'"
}

check_sweep() {
    printf 'def f(x): return x.sum(dtype=x.dtype)\n' >helper.py
    printf '\xef\xbb\xbf# types: u32\r\nimport numpy\r\nfrom helper import f as reduce\r\n' >mine.py
    local sweep=(--kernel mine.py --algorithm "mine,empty" --size 4096 --sanitize none --device "$(first_device)" -o mine.csv)
    expect 0 "${sweep[@]}"
    same "$(cells mine.csv algorithm timer status | grep mine)" "mine host ok"
    printf 'def f(x): return x[1:].sum(dtype=x.dtype)\n' >helper.py
    expect 1 "${sweep[@]}" --resume
}

# A framework that is installed, and cannot be imported.
check_peers() {
    mkdir site
    echo 'raise OSError("its library is broken")' | tee site/torch.py site/cupy.py >site/jax.py
    local small=(--size 1000 --type u32 --op sum --primitive reduce --device "$(first_device)")
    PYTHONPATH=site expect 3 --algorithm torch "${small[@]}"
    has err "its library is broken"
    PYTHONPATH=site expect 0 --preset survey --draw 1 "${small[@]}" -o survey.csv
    has err "torch is left out"
    ! grep -q ,torch, survey.csv || fail "torch has rows"
}

check_pyopencl() {
    expect 0 check --kernel f.py:returns --size 1,200
    expect 1 check --kernel f.py:returns_to_host --size 200
    has out "returned a numpy.ndarray, expected an array of pyopencl"
    if command -v oclgrind >/dev/null; then
        expect 1 check --kernel f.py:races --size 200
        has out "race"
    fi
    for primitive in scan-exclusive reduce scan-inclusive; do
        expect 0 new mine.py --device opencl --primitive $primitive --force
        expect 0 check --kernel mine.py --type u32 --size 1,5000 --sanitize none
    done
    local timed=(--kernel mine.py --algorithm "mine,empty" --type u32 --size 5000 --device opencl:0)
    expect 0 "${timed[@]}" --sanitize none -o mine.csv
    same "$(cells mine.csv algorithm launches status | grep mine)" "mine 2 ok"
    expect 0 profile "${timed[@]}"
    has out total_chunks
    has out scan_chunks
}

if [[ $2 == pyopencl ]]; then
    check_pyopencl
elif [[ $2 == numpy ]]; then
    check_verdicts
else
    check_refusals
    check_sweep
    check_peers
fi
