#!/usr/bin/env bash
# Tests the verifier by mutation. Each mutant is a correct kernel with one fault planted, for one operator and
# type. `check` and a sweep must reject them all.
# ctest-labels: device mutation
# shellcheck source=tests/cli/mutation.sh
source "$(dirname "$0")/mutation.sh"
RANDOM=${SCANBENCH_MUTANT_SEED:-1}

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

wanted=104 controls=${#operators[@]}
if ! is_thorough; then # one site for each kind of fault
    mapfile -t sites < <(printf '%s\n' "${sites[@]}" | awk -F '|' '
        { fault = $3; if (!count[fault]) faults[kinds++] = fault; site[fault, count[fault]++] = $0 }
        END { for (i = 0; i < kinds; i++) print site[faults[i], i % count[faults[i]]] }')
    wanted=$(cut -d '|' -f 1 <<<"$faults" | sort -u | wc -l) controls=2
    same ${#sites[@]} "$wanted"
fi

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

sweep=(sweep --algorithm empty --size 5000 --cache hot --sample-time 0.001)
mkdir controls
for number in $(seq 0 $((${#operators[@]} - 1)) | tail -n "$controls"); do
    write_kernel "controls/right-$number" "${primitives[number % 3]}.cl" "${operators[number]}" u64
done
verdicts "${sweep[@]}" -- controls/* >by-sweep
verdicts check -- controls/* >by-check
same "$(cat by-sweep by-check | grep -c ' passed$')" $((2 * controls))

# In the quick form, a sweep and `check` take the mutants in turns.
swept=(mutants/*) checked=(mutants/*)
same ${#swept[@]} "$wanted"
if ! is_thorough; then
    mapfile -t swept < <(printf '%s\n' mutants/* | sed -n '1~2p')
    mapfile -t checked < <(printf '%s\n' mutants/* | sed -n '2~2p')
fi
verdicts "${sweep[@]}" -- "${swept[@]}" >by-sweep
checks "${checked[@]}" >by-check
report sweep ${#swept[@]}
report check ${#checked[@]}
rm err
same "$(cat by-sweep by-check | grep -c ' passed$')" 0
