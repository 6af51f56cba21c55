# shellcheck shell=bash
# What the mutation tests share. Each mutant is a correct kernel with one fault planted.
# shellcheck source=tests/cli/support.sh
source "$(dirname "$0")/support.sh"
command -v oclgrind >/dev/null || exit 77
device=$(crash_device opencl)
[[ -n $device ]] || exit 77

# Prints the line of each place in the kernel's code that has the text.
places() {
    awk -v text="$2" '!/^ *\/\// && index($0, text) { print NR }' "$1"
}

# mutate FILE LINE OLD NEW
mutate() {
    awk -v line="$2" -v old="$3" -v new="$4" \
        'NR == line { at = index($0, old); $0 = substr($0, 1, at - 1) new substr($0, at + length(old)) } 1' "$1"
}

# verdicts COMMAND OPTIONS... -- FILES...: prints each kernel's name, and whether it was rejected.
verdicts() {
    local options=() group file status
    while [[ $1 != -- ]]; do
        options+=("$1")
        shift
    done
    shift
    while (($#)); do
        group=()
        for file in "${@:1:16}"; do
            group+=(--kernel "$file" --algorithm "$(basename "${file%.*}")")
        done
        shift $(($# < 16 ? $# : 16))
        status=0
        "$bench_run" "${options[@]}" --device "$device" --format csv "${group[@]}" >rows 2>err || status=$?
        ((status <= 1)) || fail "exit $status"
        ! grep 'did not build' rows >&2 || fail "a mutant must compile"
        cells rows algorithm status | awk '
            $1 != "empty" && $2 != "skipped" { rejected[$1] += $2 != "ok" }
            END { for (name in rejected) print name, rejected[name] ? "rejected" : "passed" }'
    done | sort
}

# checks FILES...: the same for `check`. The sanitizer is slow, so it gets only those that pass without it.
checks() {
    local file verdict
    for file in "$@"; do
        verdict=$(verdicts check --sanitize none -- "$file")
        [[ $verdict == *rejected ]] || verdict=$(verdicts check -- "$file")
        echo "$verdict"
    done
}

# report COMMAND COUNT: of the verdicts in by-COMMAND.
report() {
    same "$(wc -l <"by-$1")" "$2"
    echo "$1 rejected $(grep -c ' rejected$' "by-$1") of $2 mutants"
    sed -n 's/ passed$//; T; s/^/  passed: /p' "by-$1"
}
