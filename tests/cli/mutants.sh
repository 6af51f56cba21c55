#!/usr/bin/env bash
# Tests the verifier by mutation. Each mutant is a correct kernel with one fault planted, for one operator and
# type. `check` must reject them all, and a sweep all but those that can be right on the device that ran them.
# ctest-labels: device mutation
# shellcheck source=tests/cli/support.sh
source "$(dirname "$0")/support.sh"
command -v oclgrind >/dev/null || exit 77
device=$(crash_device opencl)
[[ -n $device ]] || exit 77
RANDOM=${SCANBENCH_MUTANT_SEED:-1}
wanted=104

# Each line is a kind of fault, what it replaces, and with what.
faults='barrier|barrier(CLK_LOCAL_MEM_FENCE);|;
beyond| < n| <= n
bound| < n| < n - 1
bound| < ITEMS| < ITEMS - 1
bound|item = 0|item = 1
bound|me >= distance|me > distance
bound|me > 0|me > 1
bound|distance < WG_SIZE|distance < WG_SIZE - 1
bound|me == WG_SIZE - 1|me == WG_SIZE - 2
identity|IDENTITY|NOT_THE_IDENTITY
order|combine(|SWAPPED(
store|partial[me] =|if (me != 17) partial[me] =
store|partial[left] =|if (left != 4) partial[left] =
store|running[me] =|if (me != 17) running[me] =
store|out[first + item] =|if (first + item != n - 1) out[first + item] =
store|[get_group_id(0)] =|[get_group_id(0) == 1 ? 0 : get_group_id(0)] ='

# write_kernel NAME BODY OP TYPE
write_kernel() {
    local other=0
    [[ $3 != sum && $3$4 != max[u]* ]] || other=100
    {
        sed -n '1,2p' "$2"
        printf '// %s\n' "ops: $3" "types: $4" "wg: 33" "items: 3"
        echo "#define NOT_THE_IDENTITY ((value_t)$other)"
        echo "#define SWAPPED(a, b) combine(b, a)"
        sed '/^\/\//d' "$2"
    } >"$1.cl"
}

# Prints the line of each place in the kernel's code that has the text.
places() {
    awk -v text="$2" '!/^ *\/\// && index($0, text) { print NR }' "$1"
}

# mutate FILE LINE OLD NEW
mutate() {
    awk -v line="$2" -v old="$3" -v new="$4" \
        'NR == line { at = index($0, old); $0 = substr($0, 1, at - 1) new substr($0, at + length(old)) } 1' "$1"
}

primitives=(reduce scan-inclusive scan-exclusive) operators=(sum min max product affine)
types=(u8 u16 i32 u32 i64 u64 f32 f64)
sites=()
for primitive in "${primitives[@]}"; do
    expect 0 new "$primitive.cl" --primitive "$primitive"
    while IFS='|' read -r kind old new; do
        for line in $(places "$primitive.cl" "$old"); do
            # In a scan, the first loop makes only totals, and no output depends on the last element's part in those.
            [[ $primitive == scan-* && $new == " < n - 1" && $line == $(places "$primitive.cl" "if (first + item < n)") ]] ||
                sites+=("$primitive|$line|$kind|$old|$new")
        done
    done <<<"$faults"
done

# Every site is taken before any is taken again, and the operators go round.
mkdir mutants
start=$((RANDOM % ${#operators[@]}))
for ((number = 0; number < wanted; number++)); do
    IFS='|' read -r primitive line kind old new <<<"${sites[number % ${#sites[@]}]}"
    op=${operators[(start + number + number / ${#sites[@]}) % ${#operators[@]}]} type=${types[RANDOM % ${#types[@]}]}
    [[ $kind != order ]] || op=affine # for the others it is no fault
    [[ $op != affine ]] || type=u64
    mutate "$primitive.cl" "$line" "$old" "$new" >body
    write_kernel "mutants/$kind-$primitive-line$line-$op-$type-$number" body "$op" "$type"
done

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
            group+=(--kernel "$file" --algorithm "$(basename "$file" .cl)")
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

sweep=(sweep --algorithm empty --size 5000 --cache hot --sample-time 0.001)
mkdir controls
for number in "${!operators[@]}"; do
    write_kernel "controls/right-$number" "${primitives[number % 3]}.cl" "${operators[number]}" u64
done
verdicts "${sweep[@]}" -- controls/* >by-sweep
verdicts check -- controls/* >by-check
same "$(cat by-sweep by-check | grep -c ' passed$')" 10

verdicts "${sweep[@]}" -- mutants/* >by-sweep
verdicts check -- mutants/* >by-check
for by in sweep check; do
    same "$(wc -l <"by-$by")" $wanted
    echo "$by rejected $(grep -c ' rejected$' "by-$by") of $wanted mutants"
    sed -n 's/ passed$//; T; s/^/  passed: /p' "by-$by"
done
rm err
same "$(grep -c ' passed$' by-check)" 0
# A sweep has no sanitizer, and only a few inputs and samples. So it may pass these, and no others:
#   barrier    the device happens to run the work-items in an order that hides the race
#   beyond     what is read past the end reaches no output
#   identity   for an unsigned max, 100 differs from 0 only on an input with smaller values
#   a min or max reduction that loses one element in 33, if the peak never moves there
same "$(sed -En '/^(barrier-|beyond-|identity-.*-max-u|(bound|store)-reduce-.*-(min|max)-)/d; s/ passed$//p' by-sweep)" ""
