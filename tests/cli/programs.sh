#!/usr/bin/env bash
# Users' programs: right ones pass and are timed honestly, and faulty ones get their cause.
# ctest-variants: cl cu
root=$(realpath "$(dirname "$0")/../..")
# shellcheck source=tests/cli/support.sh
source "$(dirname "$0")/support.sh"
cp "$root"/tests/programs/* "$root"/examples/programs/* .
# PoCL keeps its kernels under the same folder, and they are worth keeping.
export POCL_CACHE_DIR=${POCL_CACHE_DIR:-$XDG_CACHE_HOME/pocl/kcache} XDG_CACHE_HOME=$work/cache
quick=(--sanitize none)

# line FILE TEXT: the place of the file's first line that has the text.
line() {
    echo "$1:$(grep -nF -m 1 -- "$2" "$1" | cut -d : -f 1):"
}

# own_rows NAME COLUMN...: those columns of that algorithm's rows, on one line.
own_rows() {
    cells out algorithm "${@:2}" | sed -n "s/^$1 //p" | xargs
}

if [[ ${2:?give cl or cu} == cu ]]; then
    has_cuda_card && command -v nvcc >/dev/null || exit 77
    card=(--device cuda:0)
    expect 0 "${card[@]}" --kernel habits.cu --wg 1,2,3,4,5,6 --size 1000 --algorithm empty --format csv "${quick[@]}"
    same "$(own_rows habits timer)" "device device device device-unheld device-unheld device-unheld"
    same "$(cells out algorithm median_us | awk '$1 == "habits" && $2 > 1000' | wc -l)" 6
    for fault in "8 wrote past the end of the scratch" "9 CUDA's last error was: invalid" "10 scanbench_launch returned 7"; do
        expect 1 check "${card[@]}" --kernel habits.cu --wg "${fault%% *}" --size 1 "${quick[@]}"
        has out "${fault#* }"
    done
    if command -v compute-sanitizer >/dev/null; then
        expect 1 check "${card[@]}" --kernel habits.cu --wg 7 --size 100
        has out "data race"
        has out "$(line habits.cu "row[threadIdx.x] = sum") data race"
    fi
    expect 0 check "${card[@]}" --kernel thrust-scan.cu "${quick[@]}" --size 0,1,5000
    expect 0 new mine.cu --program --primitive scan-exclusive
    expect 0 check "${card[@]}" --kernel mine.cu --strict "${quick[@]}" --size 1,49,100000
    expect 0 profile "${card[@]}" --kernel mine.cu --size 2^16 --algorithm empty --format csv
    ! was_built cupti || same "$(cells out launch metric kernel | sed -n 's/^[0-9] time //p' | xargs)" \
        "total_tiles scan_totals scan_tiles"
    exit
fi

cpu=(--device "$(crash_device opencl)")
[[ -n ${cpu[1]} ]] || exit 77

# Cases that are open side by side have static variables of their own.
first=()
is_thorough || first=("${quick[@]}") # which leaves out the check before a sweep
expect 0 "${cpu[@]}" --kernel good-two-step.c --size 5000 --algorithm empty -o timed.csv --format csv "${first[@]}"
has err "compiling good-two-step.c"
same "$(own_rows good-two-step wg status launches timer)" "64 ok 2 device 256 ok 2 device"
expect 0 profile "${cpu[@]}" --kernel good-two-step.c --size 5000 --algorithm empty --format csv
same "$(cells out launch metric kernel | sed -n 's/^[0-9] time //p' | xargs)" "partial_sums final_sum"
! grep -q compiling err || fail "it was compiled again"

# A file that the program loads is part of its source, and the sanitizer speaks of that file.
sed -i 's/barrier(CLK_LOCAL_MEM_FENCE);//' two-step.cl
expect 1 "${cpu[@]}" --kernel good-two-step.c --size 5000 --algorithm empty -o timed.csv --resume
has err "the source of good-two-step has changed"
if command -v oclgrind >/dev/null; then
    expect 1 check "${cpu[@]}" --kernel good-two-step.c --wg 64 --size 100
    grep -q "^  two-step.cl:[0-9]*: data race" out || fail "$(cat out)"
    expect 1 check "${cpu[@]}" --kernel habits.c -D RACE --size 30
    has out "data race"
    has out "sum += row[other];"
    # Oclgrind must follow each way in which the host sets a part of a buffer.
    ways=(FILL MAP)
    ! is_thorough || ways+=(WRITE COPY HOST_MEMORY)
    for way in "${ways[@]}"; do
        expect 0 check "${cpu[@]}" --kernel zeroes.c -D "WAY=$way" --size 30 --strict
        ! grep unchecked out err || fail "$way went unchecked"
    done
    expect 1 check "${cpu[@]}" --kernel zeroes.c -D WAY=FILL -D COUNT=1 --size 30
    has out "uninitialised value"
fi
echo "not OpenCL" >>two-step.cl
expect 1 check "${cpu[@]}" --kernel good-two-step.c --wg 64 --size 100
has out "scanbench_setup returned -11 after this error: "
has out "unknown type name 'not'"

# Edge sizes keep to the header's limits.
expect 0 check "${cpu[@]}" --kernel habits.c --strict --format csv
same "$(cells out status wg | sort -u | xargs)" ok
same "$(cells out n | sort -n | sed -n '1p;$p' | xargs)" "12 4095"
expect 0 check "${cpu[@]}" --kernel habits.c -D HABIT=SKIPS --size 9,12,13,15,4098 "${quick[@]}" --format csv
same "$(own_rows habits status)" "skipped ok skipped skipped skipped"
has out "15 is odd"

for habit in NONE:device SLOW_SETUP:device {WAITS,ALLOCATES,OWN_QUEUE,SLEEPS}:device-unheld; do
    HABIT=${habit%:*} expect 0 "${cpu[@]}" --kernel habits.c --size 300 --algorithm empty --format csv "${quick[@]}"
    same "${habit%:*}:$(own_rows habits timer)" "$habit"
done
same "$(own_rows habits min_us | awk '{ print ($1 > 4000) }')" 1 # the sleep is counted

# faulty DEFINE TEXT...: the first may be empty.
faulty() {
    expect 1 check "${cpu[@]}" --kernel habits.c ${1:+-D "$1"} --size 300 "${quick[@]}"
    for text in "${@:2}"; do
        has out "$text"
    done
}
faulty OVERRUN=1 "wrote past the end of the scratch" "n=12,"
HABIT=CRASHES faulty "" "n=42," "killed by signal 6" "n=39 is right"
HABIT=CRASHES_AT_THE_END faulty "" "1 failed" "killed by signal 6"
HABIT=RETURNS_7 faulty "" "scanbench_launch returned 7"
HABIT=WRONG_WIDTH faulty "" "parameter 3 of add_sums does not take 8 bytes"
HABIT=NO_SUCH_KERNEL faulty "" "a kernel named add_tile"
faulty HABIT=UNDEFINED "undefined reference to \`defined_elsewhere'"
faulty HABIT=NOT_ONE "the program did not build: " "NOT_ONE"
faulty OVERRUN=what "$(line habits.cl '+ OVERRUN')"
faulty HABIT=LOSES_TAIL "n=102,"
bash -c "$(sed -n 's/^  replay: //p' out) --sanitize none" >replayed 2>err && fail "the replay passed"
has replayed "n=102,"
{ head -n 2 habits.c && echo '#include <scanbench_program.h>
#include <stdexcept>
int scanbench_launch(scanbench_call *) { throw std::runtime_error("no luck"); }'; } >throws.cpp
expect 1 check "${cpu[@]}" --kernel throws.cpp --size 1 "${quick[@]}"
has out "threw an exception: no luck"
CC=no-such-compiler expect 3 check --kernel habits.c
has err "needs a compiler: no-such-compiler is not installed"

in_place=(check "${cpu[@]}" --kernel answer.c -D HABIT=NEEDS_OWN_OUTPUT --size 30 "${quick[@]}")
cp habits.c answer.c && expect 0 "${in_place[@]}"
has out "not right in place"
sed '2a // in-place: no' habits.c >answer.c && expect 0 "${in_place[@]}" --strict
sed '2a // in-place: yes' habits.c >answer.c && expect 1 "${in_place[@]}"
has out "--in-place"

# A shared object takes its header from its source, or else from the options.
cc -shared -fPIC -I "$root/include" habits.c -o habits.so -l:libOpenCL.so.1 -O
expect 0 check "${cpu[@]}" --kernel habits.so --size 30,31 "${quick[@]}" --format csv
same "$(cells out n status | sort -u | xargs)" "30 ok 31 skipped"
cp habits.so alone.so
expect 2 check --kernel alone.so
expect 0 check "${cpu[@]}" --kernel alone.so --primitive reduce --size 31 --wg 8 --items 1

starters=("it's \"mine\".cpp scan-inclusive")
! is_thorough || starters+=("reduce.c reduce" "before.c scan-exclusive")
for starter in "${starters[@]}"; do
    expect 0 new "${starter% *}" --primitive "${starter##* }"
    expect 0 check "${cpu[@]}" --kernel "${starter% *}" --type u32 --wg 7 --size 1,50,5000 --strict
done
expect 2 new "${starter% *}"
has err "exists"

expect 0 check "${cpu[@]}" --kernel one-each.cpp --kernel segment-sums.cl --type u32 --wg 64 --items 1 \
    --size 0,1,3000 --format csv
same "$(cells out algorithm segments status | LC_ALL=C sort -u | xargs)" \
    "$(echo {one-each,segment-sums}\ {1..256,half-empty,power-law}\ ok)"
expect 3 check "${cpu[@]}" --kernel habits.c --segments 10 --size 30
has out "takes only a flat array"
