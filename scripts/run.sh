#!/usr/bin/env bash
# Installs what is missing, builds, sweeps, plots and writes a report. Arguments go to `bench-run sweep`.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
bench_run=$root/build/bench-run

name=$(date -u +%Y%m%d-%H%M%S)
csv=$root/results/local/$name.csv
output=(-o "$csv")
previous=""
for argument in "$@"; do
    case $previous in -o | --output) csv=$argument output=() ;; esac
    case $argument in
    --output=*) csv=${argument#*=} output=() ;;
    -o?*) csv=${argument#-o} output=() ;;
    -h | --help | --version) csv="" output=() ;;
    esac
    previous=$argument
done

# The tests are not built, nor is CUB unless there is a card to run it.
SCANBENCH_TARGET=installable "$root/scripts/build.sh" -DSCANBENCH_CUB_IF_CARD=ON
mkdir -p "$root/results/local"
status=0
"$bench_run" sweep "${output[@]}" "$@" || status=$?

# A sweep with some wrong cases (status 1) still has times worth drawing.
if [[ -f $csv ]] && ((status <= 1)); then
    pictures=$root/plots/local/$name
    report=$root/results/local/$name.html
    drawn=0
    "$bench_run" plot -o "$pictures" -- "$csv" >/dev/null || drawn=$?
    ((drawn)) || echo "bench-run: the plots are in $pictures" >&2
    # With no times to draw, the report still says what went wrong.
    "$bench_run" report -o "$report" -- "$csv" || drawn=$?
    ((status)) || status=$drawn
fi
exit $status
