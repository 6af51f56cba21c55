#!/usr/bin/env bash
# Segments as callers hold them: 32-bit offsets, slices, keys, vectors and rows with gaps.
# ctest-variants: options designs oclgrind programs functions
tests=$(realpath "$(dirname "$0")/..")
# shellcheck source=tests/cli/support.sh
source "$(dirname "$0")/support.sh"

# gives VALUES OPTIONS...
gives() {
    expect 0 check --algorithm tuned --device "$(first_device)" --type u32 --values - "${@:2}"
    same "$(xargs <out)" "$1"
}

# refused MESSAGE OPTIONS...
refused() {
    expect 2 check --algorithm tuned "${@:2}"
    has err "$1"
}

options() {
    seq 5 >five.txt
    seq 6 >six.txt
    printf '%s\n' 1 3 3 5 >slice.txt
    printf '%s\n' 0 2 3 >lines.txt
    printf '%s\n' 7 7 2 7 7 >keys.txt
    printf '%s\n' 0 3000000000 >wide.txt
    gives "5 0 9" --input six.txt --segments slice.txt --index-type i32 --primitive reduce
    gives "0 2 5 4 9 0" --input six.txt --segments slice.txt --index-type i32
    gives "1 3 3 4 9" --input five.txt --keys keys.txt
    gives "3 3 9" --input five.txt --keys keys.txt --primitive reduce
    gives "1 2 4 6 5 6" --input six.txt --segments lines.txt --inner 2
    gives "1 3 6 4 9 15" --input six.txt --shape 2x3 --pitch 5

    refused "keys.txt has keys for 5 elements, but six.txt has 6" --input six.txt --keys keys.txt
    refused "is 5, but six.txt has only 3 lines" --input six.txt --segments slice.txt --inner 2
    refused "not whole lines of 2" --input five.txt --segments 2 --inner 2
    refused "does not fit i32" --segments wide.txt --index-type i32
    refused "wide.txt:2" --keys wide.txt --index-type i32
    refused "below the last length of 2x3" --shape 2x3 --pitch 2
    refused "--pitch needs --shape" --pitch 8
    refused "--inner needs --segments or --keys" --inner 8

    # Each form is a case of its own in a file of results, from which it can be run again.
    local one=(--algorithm tuned --device "$(first_device)" --type u32 --primitive scan-inclusive)
    expect 0 "${one[@]}" --keys 0..9 --inner 1,2 --size 101 --shape 4x3 --pitch 5 --cache hot -o rows.csv
    columns=(algorithm n keys index_type inner pitch status)
    same "$(cells rows.csv "${columns[@]}" | grep ^tuned | sort | xargs)" \
        "tuned 100 0..9 i64 2 ok tuned 101 0..9 i64 ok tuned 12 5 ok"
    [[ $(cells rows.csv algorithm pct_of_ceiling | grep -c '^tuned [0-9]') == 3 ]] || fail "a case has no ceiling"
    expect 0 check "${one[@]}" --cases rows.csv -o again.csv
    same "$(cells again.csv "${columns[@]}" | sort)" "$(cells rows.csv "${columns[@]}" | grep ^tuned | sort)"
    expect 0 profile "${one[@]}" --keys 0..9 --size 101 --format csv
    same "$(cells out keys index_type | sort -u)" "0..9 i64"
    expect 0 tune "${one[@]:2}" --keys 0..9 --size 101 -o my.tuning
    has my.tuning "scan/keys:8 u32 sum "
}

# all_right OPTIONS...
all_right() {
    expect 0 check --repeats 0 "$@"
    has out " 0 skipped"
}

# Each form meets both designs, as a reduction and as a scan: in the quick form, one as each, and vectors only the
# CPU's. Types, operators and directions take turns.
designs() {
    local rules=0..3,lopsided,sliced,3000..9000 sizes=12291 form design primitive turn=0 tries_all=""
    ! is_thorough_on_device || sizes=0,1,8192,20011 tries_all=1
    skip_optimiser
    local forms=("--keys $rules --size $sizes --index-type i32" "--segments $rules --size $sizes --index-type i32"
        "--keys $rules --size $sizes --inner 3" "--segments $rules --size $sizes --inner 9"
        "--shape 1x33,300x33,3x4999 --pitch 5000,5001" "--shape 3x50x9,70x2x9,9x9x1 --axis 0,1 --pitch 10")
    local tasks=("--type f32" "--type u64 --op affine --reverse" "--type u8 --op argmax --reverse --offset 3"
        "--type f32 --op recurrence --offset 1" "--type u8 --out-type u32")
    local shapes=("design=strips workers=16 rows=3 width=4 patience=2" "design=chunks rows=32 width=4") rounds=1
    local device=(--device "$(first_device)")
    expect 0 devices "${device[@]}" --format csv
    if [[ $(cells out kind) == gpu ]]; then
        shapes=("${shapes[0]}" design=strips) device=()
        ! is_thorough || rounds=${#tasks[@]}
    fi
    for ((round = 0; round < rounds; round++)); do
        for form in "${forms[@]}"; do
            for design in "${shapes[@]}"; do
                for primitive in reduce scan-inclusive; do
                    ((turn % 8 < 4)) || [[ $primitive == reduce ]] || primitive=scan-exclusive
                    # shellcheck disable=SC2086 # each holds several options
                    [[ -z $tries_all && ($((turn % 8)) == [1247] || $form$design == *--inner*strips*) ]] ||
                        all_right --algorithm tuned "${device[@]}" --params "$design" --primitive $primitive $form \
                            ${tasks[turn % ${#tasks[@]}]}
                    ((++turn))
                done
            done
        done
    done
    # Long runs of empty vectors, which all the groups share: before the first line, between two and after the last.
    awk 'BEGIN { for (i = 0; i < 9000; i++) print line += (i > 2500 && i < 2600 || i > 6144 && i < 6400) * (i % 4) }' >gaps.txt
    for turn in 0 ${tries_all:+2}; do
        # shellcheck disable=SC2086
        all_right --algorithm tuned "${device[@]}" --params "${shapes[0]}" --primitive reduce --segments gaps.txt --inner 3 \
            ${tasks[turn]}
    done
    # Tall tiles of vectors: several rounds of short segments with long ones among them, and columns that are no multiple of
    # those that a work-item takes at once.
    for turn in 0 ${tries_all:+1 2 3 4}; do
        # shellcheck disable=SC2086
        all_right --algorithm tuned "${device[@]}" --params "design=matrix workers=16 rows=128 groups=1" --primitive reduce \
            --segments power-law,0..3 ${tries_all:+--keys power-law,0..3} --size 20011 --inner 3,7,21 ${tasks[turn]}
    done
    # Tiles that find their own runs: with keys in whole packs and not, and over several rounds of look-back.
    local by_key=(--algorithm tuned "${device[@]}" --keys "$rules" --size "$sizes")
    all_right "${by_key[@]}" --params "design=flags workers=8 rows=9 patience=2" --type f32 --index-type i32 \
        --primitive reduce,scan-inclusive --offset "${tries_all:+0,}1"
    all_right "${by_key[@]}" --params design=flags --type u8 --out-type u32 --primitive reduce
    if [[ -n $tries_all ]]; then
        all_right "${by_key[@]}" --params "design=flags workers=16 rows=3" --type u64 --op affine --primitive reduce
        all_right --algorithm tuned "${device[@]}" --params "design=flags workers=16 rows=3" --type f32 --primitive reduce \
            --segments "$rules" --size "$sizes" --index-type i32 --offset 1
    fi
    all_right --algorithm item-per-segment,group-per-segment --type u32 --primitive scan-inclusive --wg 8 --items 2 \
        --segments sliced --index-type i32 --inner 3 --size 3000 --shape 5x4x3 --axis 1 --pitch 7
}

# clean DESIGN OPTIONS...
clean() {
    oclgrind --data-races --build-options -cl-opt-disable "$bench_run" check --bare --tuning none --device opencl:0 \
        --algorithm tuned --params "design=$1" --type u32 --offset 1 --segments sliced \
        --index-type i32 --size 402 "${@:2}" >out 2>err || fail "$1 failed: $(cat out)"
    has out " 0 wrong, 0 failed, 0 timeout, 0 skipped"
    ! grep 'At line' out err || fail "$1 led to the above"
}

under_oclgrind() {
    command -v oclgrind >/dev/null || exit 77
    local design
    for design in "strips workers=9 rows=3 width=2 groups=1" "chunks rows=16 width=2"; do
        clean "$design" --reverse --primitive reduce,scan-inclusive --keys 1..90 --inner 1,3 --shape 9x7,2x5x7 --axis 1 --pitch 8
    done
    clean "matrix workers=4 rows=64 groups=1" --primitive reduce --keys 1..3 --segments 0..3 --inner 3
    clean "flags workers=9 rows=3" --reverse --primitive reduce
    clean "flags workers=3 rows=3" --reverse --primitive scan-inclusive --keys 1..90
    clean "flags workers=3 rows=4" --primitive reduce --keys 1..90
}

# caught EDIT MESSAGE
caught() {
    sed "$1" "$tests/programs/by-key.cl" >by-key.cl
    expect 1 check --kernel by-key.c --sanitize none
    has out "$2"
}

programs() {
    cp "$tests"/programs/by-key.c{,l} "$tests/programs/recurrence.c"{,l} .
    expect 0 check --kernel by-key.c --sanitize none --format csv
    same "$(cells out status index_type | sort -u | xargs)" "ok i32 ok i64"
    caught 's/\*run_count = run/*run_count = run + 1/' "the count of runs is"
    caught 's/run_keys\[run\] = keys\[line\]/run_keys[run] = run/' "the key of run"
    caught 's/keys\[line + 1\] == keys\[line\]/(uint)keys[line + 1] == (uint)keys[line]/' "--keys"
    caught 's/in\[line \* inner + column\]/in[line * inner + column % 2]/' "--inner 3"

    # A program gets only the forms that its header lists.
    expect 0 check --kernel recurrence.c --shape 3x4 --pitch 4,6 --sanitize none --format csv
    same "$(cells out status pitch | sort -u | xargs)" "ok skipped 6"
    sed -i 's|^// shape: yes|&\n// pitch: yes\n// size-max: 2^14|' recurrence.c
    expect 1 check --kernel recurrence.c --sanitize none
    has out "--pitch"
}

functions() {
    # shellcheck source=tests/cli/interpreter.sh
    source "$tests/cli/interpreter.sh"
    choose_python numpy || exit 77
    local usual=(--type u32 --sanitize none --draw 0) held=$tests/python/held.py
    expect 0 check --kernel "$held:by_key" "${usual[@]}" --primitive reduce --keys 1..9 --inner 1,3 --index-type i32 --size 300
    expect 1 check --kernel "$held:without_keys" "${usual[@]}" --primitive reduce --size 300
    has out "expected a tuple of keys and values"
    usual+=(--primitive scan-inclusive)
    expect 0 check --kernel "$held:in_segments" "${usual[@]}" --segments sliced --inner 2 --size 3000
    expect 1 check --kernel "$held:zeroes_the_rest" "${usual[@]}" --segments sliced --size 3000
    has out "belongs to no segment"
    expect 0 check --kernel "$held:along" "${usual[@]}" --shape 5x7 --axis 0,1 --pitch 9
    has out " 0 skipped"
    expect 1 check --kernel "$held:ignores_gaps" "${usual[@]}" --shape 5x7 --pitch 9
}

case ${2:?give options, designs, oclgrind, programs or functions} in
options) options ;;
designs) designs ;;
oclgrind) under_oclgrind ;;
programs) programs ;;
functions) functions ;;
esac
