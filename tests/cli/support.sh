# shellcheck shell=bash
# Sourced by each script here. Its first argument is bench-run; it runs in a folder of its own.
set -euo pipefail

bench_run=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export XDG_CONFIG_HOME=$work/config # no tuning file of the user's is read or written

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
        NR == 1 { count = split(names, wanted, " "); for (i = 1; i <= NF; i++) place[$i] = i; next }
        { for (i = 1; i <= count; i++) printf "%s%s", $place[wanted[i]], i < count ? " " : "\n" }'
}

# As --device takes it: the first GPU, or else the first device.
first_device() {
    expect 0 devices --format csv
    cells out backend index kind | sort -s -r -k 3 | awk 'NR == 1 { print $1 ":" $2 }'
}

# crash_device [BACKEND]: as --device takes it, where a test may crash or hang a kernel, since that can reset a
# desktop's GPU. It is a CPU, unless SCANBENCH_CRASH_GPU is 1 and there is a GPU. Prints nothing if there is none.
crash_device() {
    expect 0 devices --format csv
    cells out backend index kind | sort -s -r -k 3 | awk -v backend="${1:-}" -v gpu="${SCANBENCH_CRASH_GPU:-}" '
        (backend == "" || $1 == backend) && ($3 != "gpu" || gpu == "1") && !found++ { print $1 ":" $2 }'
}
