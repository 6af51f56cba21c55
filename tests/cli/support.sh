# shellcheck shell=bash
# Sourced by each script here. Its first argument is bench-run; it runs in a folder of its own.
set -euo pipefail

bench_run=$(realpath "$1")
build=$(dirname "$bench_run")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export XDG_CONFIG_HOME=$work/config # no tuning file of the user's is read or written
export XDG_CACHE_HOME=$build/tests/cache
export SCANBENCH_HUGE_CASES=0 # tests share the card

fail() {
    echo "FAILED (line ${BASH_LINENO[-2]}): $*" >&2
    [[ ! -s err ]] || cat err >&2
    exit 1
}

# expect STATUS ARGUMENTS...: runs bench-run, with its output in `out` and its messages in `err`.
expect() {
    local wanted=$1 status=0
    shift
    "$bench_run" "$@" >out 2>err || status=$?
    [[ $status == "$wanted" ]] || fail "exit $status, not $wanted, from: $*$(echo && cat out)"
}

# has FILE TEXT
has() {
    grep -qF -- "$2" "$1" || fail "'$2' is not in $1: $(cat "$1")"
}

# same ACTUAL EXPECTED
same() {
    [[ $1 == "$2" ]] || fail "got '$1', expected '$2'"
}

# cells FILE COLUMN...: prints those columns of each row, with no regard for commas inside quotes.
cells() {
    local file=$1
    shift
    sed -E 's/\r$//; s/"[^"]*"/quoted/g' "$file" | awk -F, -v names="$*" '
        NR == 1 { count = split(names, wanted, " "); for (i = 1; i <= NF; i++) place[$i] = i
                  for (i = 1; i <= count; i++) if (!(wanted[i] in place)) { print "no column " wanted[i]; exit 1 }
                  next }
        { for (i = 1; i <= count; i++) printf "%s%s", $place[wanted[i]], i < count ? " " : "\n" }
        END { if (NR == 0) { print "no header"; exit 1 } }'
}

# await_lines PROCESS FILE COUNT [PATTERN]: until the process has written so many lines that match. False if it ends
# first. What tail prints only says when to look, since the file may be replaced.
await_lines() {
    while read -r _; do
        (($(grep -c -- "${4:-}" "$2") < $3)) || return 0
    done < <(tail --lines +1 --follow=name --retry --sleep-interval 0.1 --pid "$1" "$2" 2>/dev/null)
    return 1
}

# was_built PART: whether CMake built cuda, cupti, cub, boost, or oclgrind for its plug-in.
was_built() {
    [[ -f $build/tests/built_parts ]] || fail "$build/tests/built_parts is missing"
    grep -qw "$1" "$build/tests/built_parts"
}

# Compiling takes most of the tests' time, so they try a covering set of kernels unless this holds.
is_thorough() {
    [[ ${SCANBENCH_THOROUGH:-} == 1 ]]
}

# Unless the test is thorough, PoCL then compiles a GPU's kernels in half the time. They run more slowly.
skip_optimiser() {
    is_thorough || export POCL_EXTRA_BUILD_FLAGS=-cl-opt-disable
}

# Asks the driver, so that a fault in bench-run cannot make a test skip.
has_cuda_card() {
    was_built cuda && [[ $(nvidia-smi -L 2>/dev/null) == GPU* && ${CUDA_VISIBLE_DEVICES-all} != "" ]]
}

# As --device takes it: the first GPU, or else the first device.
first_device() {
    expect 0 devices --format csv
    cells out backend index kind | sort -s -r -k 3 | awk 'NR == 1 { print $1 ":" $2 }'
}

# A GPU compiles fast, and nothing else would try every combination there.
is_thorough_on_device() {
    is_thorough || { expect 0 devices --format csv && [[ $(cells out kind) == *gpu* ]]; }
}

# PoCL 6 does not say how much local memory a kernel has.
first_device_is_pocl_6() {
    expect 0 devices --device "$(first_device)" --format csv
    [[ $(cells out driver) == "Portable Computing Language 6."* ]]
}

# crash_device [BACKEND]: as --device takes it, where a test may crash or hang a kernel, since that can reset a
# desktop's GPU. It is a CPU, unless SCANBENCH_CRASH_GPU is 1 and there is a GPU. Prints nothing if there is none.
crash_device() {
    expect 0 devices --format csv
    cells out backend index kind | sort -s -r -k 3 | awk -v backend="${1:-}" -v gpu="${SCANBENCH_CRASH_GPU:-}" '
        (backend == "" || $1 == backend) && ($3 != "gpu" || gpu == "1") && !found++ { print $1 ":" $2 }'
}
