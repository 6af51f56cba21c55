#!/usr/bin/env bash
# Tests the verifier by mutation, on kernels for shapes, segments and recurrences. Each line of faults.txt has a
# file, the fault's name, what it replaces, and with what.
# ctest-labels: device mutation
originals=$(realpath "$(dirname "$0")/../mutants")
# shellcheck source=tests/cli/mutation.sh
source "$(dirname "$0")/mutation.sh"

mkdir mutants
count=0
while IFS='|' read -r file fault old new; do
    is_thorough || [[ $fault == @(4096-columns|empty-last|zero-gate-passed-over) ]] || continue
    mutate "$originals/$file" "$(places "$originals/$file" "$old" | head -n 1)" "$old" "$new" \
        >"mutants/${file%.*}-$fault.${file##*.}"
    count=$((count + 1))
done <"$originals/faults.txt"

# sweeps FOLDER: each kind of kernel is timed on a case such as its author would choose.
sweeps() {
    local kind sweep=(sweep --algorithm empty --cache hot --sample-time 0.001)
    for kind in "columns --shape 5x40x25 --axis 1" "axis --shape 5x40x25 --axis 1" "ragged --size 5000" \
        "gated --size 5000"; do
        read -ra kind <<<"$kind"
        mapfile -t files < <(find "$1" -name "${kind[0]}*")
        verdicts "${sweep[@]}" "${kind[@]:1}" -- "${files[@]}"
    done
}

if is_thorough; then
    same "$({ sweeps "$originals" && for file in "$originals"/*.c*; do verdicts check -- "$file"; done; } | grep -c ' passed$')" 10
fi
sweeps mutants >by-sweep
checks mutants/* >by-check
report sweep $count
report check $count
rm err
same "$(grep -c ' passed$' by-check)" 0
# The check before a sweep is short. So a sweep may pass these, and no others:
#   all-empty              it needs segments in an array of no elements
#   4096, 65535, 16-bit    they need a long dimension, of which it draws few
same "$(sed -En '/-(all-empty|4096-|65535-|16-bit-)/d; s/ passed$//p' by-sweep)" ""
