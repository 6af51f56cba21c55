#!/usr/bin/env bash
# An installed copy works from another prefix than it was installed to, and the examples build against it.
# shellcheck source=tests/cli/support.sh
source "$(dirname "$0")/support.sh"
cmake --install "$build" --prefix "$work/first" >/dev/null
prefix=$work/moved
mv first "$prefix"
bench_run=$prefix/bin/bench-run
examples=$prefix/share/doc/scanbench/examples
library=$(find "$prefix" -name libscanbench.so)

expect 0 --algorithm tuned --primitive reduce --type u32 --size 1000,2000 -o run.csv
if command -v gnuplot >/dev/null; then
    expect 0 report run.csv -o run.html
    has run.html "image/svg"
fi
if was_built oclgrind && command -v oclgrind >/dev/null; then
    expect 0 profile --device opencl --algorithm local --size 1000
    has out simulated_bank_conflicts
fi

same "$(nm -D --defined-only "$library" | awk '{ print $3 }' | sort | xargs)" \
    "$(printf 'scanbench_%s\n' apply enqueue error free {plan,prepare}_{cuda,opencl} | xargs)"
nm -D --undefined-only "$library" >imports
has imports clCreateBuffer
! grep -E ' (_?exit|stdout|stderr|printf|puts|perror)(@|$)' imports || fail "the library could print or exit"

cmake -S "$examples" -B by-cmake -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
cmake --build by-cmake >/dev/null
same "$(by-cmake/scan_opencl)" "3 4 8 9 14 23 25 31"
same "$(by-cmake/compaction)" "4 2 6"
same "$(by-cmake/csr | xargs)" "0..2: 3 2..2: 0 2..5: 60 5..6: 0.5"
same "$(by-cmake/group_by | xargs)" "shop 3: 3.5 shop 8: 40 shop 20: 10.25"
same "$(by-cmake/cumulative_rows | xargs)" "row 0: median 255, sum 1 row 199: median 454, sum 1"
if has_cuda_card; then
    same "$(by-cmake/graph_cuda | xargs)" "1..100000 100002..300000 300003..600000"
    by-cmake/scan_cuda | grep "us a scan"
fi
if command -v pkg-config >/dev/null; then
    read -ra flags <<<"$(PKG_CONFIG_PATH=$(dirname "$library")/pkgconfig pkg-config --cflags --libs scanbench)"
    cc "$examples/scan_opencl.c" "${flags[@]}" -lOpenCL -o by-pkg-config
    same "$(LD_LIBRARY_PATH=$(dirname "$library") ./by-pkg-config)" "3 4 8 9 14 23 25 31"
fi

expect 0 --help
grep -oE '^  (-., )?--[a-z-]+' out | sed 's/.*--/--/; s/-/\\-/g' | while read -r option; do
    has "$prefix/share/man/man1/bench-run.1" "$option\\fR"
done

# completes WORD...: what bash offers for the last of them.
completes() {
    COMP_WORDS=(bench-run "$@") COMP_CWORD=$#
    _bench_run
    echo "${COMPREPLY[*]}"
}
# shellcheck source=/dev/null
source "$prefix/share/bash-completion/completions/bench-run"
same "$(completes p)" "profile plot"
same "$(completes compare --f)" "--fail-slower --fail-missing --format"
same "$(completes --type u8,f)" "u8,f32 u8,f64 u8,f16"
same "$(completes check --op = a)" "affine argmin argmax"
