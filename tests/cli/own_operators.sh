#!/usr/bin/env bash
# Operators from users' files: their values, their laws, and what is said of their mistakes.
operators=$(realpath "$(dirname "$0")/../operators")
# shellcheck source=tests/cli/support.sh
source "$(dirname "$0")/support.sh"
export POCL_CACHE_DIR=${POCL_CACHE_DIR:-$XDG_CACHE_HOME/pocl/kcache} XDG_CACHE_HOME=$work/cache
cp "$operators/variance.h" .

# write FILE HEADER IDENTITY COMBINE: an operator whose state is one output.
write() {
    printf '%s\n' "$2" 'typedef out_t state_t;' \
        "OPERATOR state_t identity(void) { return $3; }" \
        'OPERATOR state_t lift(in_t value, int64_t index) { return value; }' \
        "OPERATOR state_t combine(state_t a, state_t b) { return $4; }" \
        'OPERATOR out_t finish(state_t state) { return state; }' >"$1"
}

printf '%s\n' 2 4 4 4 5 5 7 9 >eight.txt
expect 0 check --op variance.h --type f32 --input eight.txt --primitive reduce --values -
awk '{ exit !($1 > 3.9999 && $1 < 4.0001) } END { exit NR != 1 }' out || fail "the variance is $(cat out)"
expect 0 check --op variance.h --size 0,70001 --algorithm tuned,lookback --primitive scan-exclusive --wg 48 --format csv
same "$(cells out type op status | sort -u)" "f32 variance ok"
expect 0 check --op variance.h --type bf16 --out-type f32 --shape 9x1001 --algorithm group-per-segment \
    --primitive reduce --wg 48 --format csv
same "$(cells out type out_type status | sort -u)" "bf16 f32 ok"

expect 0 new rise.h
expect 2 new rise.h
printf '%s\n' 5 1 4 2 >four.txt
expect 0 check --op rise.h --input four.txt --values -
same "$(xargs <out)" "0 0 3 3"

# An edit makes its rows run again.
write bits.h '// commutative: yes' '(state_t){0}' 'a ^ b'
sweep=(--op bits.h --size 1000 --algorithm tuned --primitive reduce -o bits.csv)
expect 0 "${sweep[@]}"
write bits.h '// commutative: yes' 0 'a + b'
expect 0 "${sweep[@]}" --resume
has err "the source of bits has changed"
expect 0 merge bits.csv --op bits.h -o kept.csv
same "$(cells kept.csv algorithm type op status | grep tuned | sort -u)" "tuned u32 bits ok"

# The reference is the host's, so a text that a device reads otherwise is caught.
write apart.h $'#ifdef WG_X\n#define EXTRA 2\n#else\n#define EXTRA 0\n#endif' 0 'a + b + (a * b & EXTRA)'
expect 1 check --op apart.h --size 1000 --algorithm tuned --primitive reduce
has out "--op apart.h"

write minus.h '' 0 'b == 0 ? a : a == 0 ? b : 2 * a + b'
expect 1 check --op minus.h
has err "combine is not associative"
grep -qE '^ *c is [0-9]+, at index 3' err || fail "the values are not shown"
write floor.h '// types: i32' 0 'a > b ? a : b'
expect 1 check --op floor.h
has err "identity() is not an identity"
grep -qE '^ *a is -[0-9]+' err || fail "the values are not shown"
write last.h '// commutative: yes' 0 'b ? b : a'
expect 1 check --op last.h
has err "combine is not commutative"
write rounds.h '// types: f32' 0 'a + b'
expect 1 check --op rounds.h
has err "// tolerance: 1e-5"

# The laws hold over the whole range, and on the user's own values.
for fault in "f32 -1 fmax" "f64 1e300 fmin" "bf16 -1e30f fmax" "i64 -INT64_MAX max"; do
    read -r type identity function <<<"$fault"
    write near.h "// types: $type" "$identity" "$function(a, b)"
    expect 1 check --op near.h
    has err "identity() is not an identity"
done
one_case=(--algorithm tuned --primitive reduce)
write finite.h '// types: f32' -FLT_MAX 'fmax(a, b)'
printf '%s\n' 1 nan 3 >gaps.txt
expect 0 check --op finite.h --input gaps.txt "${one_case[@]}"
has err "warning: at the ends of the range"
expect 1 check --op finite.h --input gaps.txt "${one_case[@]}" --strict
write marks.h '// types: i32' 0 'a == -9999 || b == -9999 ? a - b : a + b'
{ seq 70001 && echo -9999 && seq 70000; } >marked.txt
expect 1 check --op marks.h --input marked.txt
has err "these values are from marked.txt"
# What overflows, or cancels its digits, breaks no law.
seq -f 1000000.%g 999 >close.txt
write times.h '// tolerance: 1e-5' 1 'a * b'
write norm.h '// tolerance: 1e-5' 0 'sqrt(a * a + b * b)' && sed -i 's/return value/return fabs(value)/' norm.h
for op in times.h norm.h; do
    expect 0 source --op $op --type f32 --size 9 "${one_case[@]}"
    ! grep warning err || fail "a false alarm"
done
expect 3 check --op variance.h --input close.txt --algorithm atomic --strict # which takes no such operator
has err "every case was skipped"

write typo.h '' 0 'a + c'
expect 1 check --op typo.h
has err "typo.h:5:"
write crash.h '' 0 '*(volatile state_t *)0'
expect 1 check --op crash.h
has err "crash.h: on the host"
write key.h '// commutative: maybe' 0 'a + b'
expect 2 check --op key.h
has err "key.h:1: commutative is 'maybe'"
sed 's/count, mean, squares;/count, mean, squares, more[6];/' variance.h >large.h
expect 2 check --op large.h
has err "state_t has 36 bytes"
grep -v finish bits.h >short.h
expect 2 check --op short.h
has err "short.h does not define finish"
cp bits.h sum.h
expect 2 check --op sum.h
has err "sum is the name of a built-in operator"
expect 2 check --op absent.h
has err "absent.h"
CC=no-such-compiler expect 3 check --op bits.h
has err "needs a C compiler"
