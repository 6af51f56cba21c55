#!/usr/bin/env bash
# A program built against the first release's header runs, unchanged, on this libscanbench.so.0.
tests=$(realpath "$(dirname "$0")/..")
# shellcheck source=tests/cli/support.sh
source "$tests/cli/support.sh"
build=$(dirname "$bench_run")
! grep -q '^SCANBENCH_SANITIZE:BOOL=ON' "$build/CMakeCache.txt" || exit 77 # whose runtime it would have to link

"${CC:-cc}" "$tests/released/program.c" -o program -L"$build" -l:libscanbench.so.0 -lOpenCL
LD_LIBRARY_PATH=$build:${LD_LIBRARY_PATH:-} ./program >out
same "$(uniq -c out | xargs -d '\n' | tr -s ' ')" " 8 right 1 refused"
