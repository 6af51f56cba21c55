#!/usr/bin/env bash
# An edit to anything that goes into a user's code reaches the next run, and its source_digest.
# shellcheck source=tests/cli/support.sh
source "$(dirname "$0")/support.sh"
export POCL_CACHE_DIR=${POCL_CACHE_DIR:-$XDG_CACHE_HOME/pocl/kcache} XDG_CACHE_HOME=$work/cache
cpu=(--device "$(crash_device opencl)")
[[ -n ${cpu[1]} ]] || exit 77
one_case=(check "${cpu[@]}" --size 1 --sanitize none --format csv)

# program COMPILE LINK: it is skipped, with what answer() returns for the reason.
program() {
    printf '%s\n' '// primitive: reduce' '// schedule: host' "// compile: $1" "// link: $2" \
        '#include <scanbench_program.h>' 'int answer(void);' \
        'int scanbench_launch(scanbench_call *call) { return scanbench_skip(call, "answer=%d", answer()); }' >p.c
}

digest() {
    cells out source_digest | sort -u | tail -n 1
}

# gives ANSWER: with a digest that no run has had before.
gives() {
    expect 3 "${one_case[@]}" --kernel p.c
    has out "answer=$1"
    ! grep -qx "$(digest)" digests || fail "the digest missed answer $1"
    digest >>digests
}

touch digests
mkdir early "my headers" lib
program '-Iearly "-Imy headers"' answer.c
printf '%s\n' '#include <answer.h>' 'int answer(void) { return ANSWER; }' >answer.c
echo '#define ANSWER 1' >"my headers/answer.h" && gives 1
expect 3 "${one_case[@]}" --kernel p.c
! grep -q compiling err || fail "it was compiled again"
same "$(digest)" "$(cat digests)"
echo '#define ANSWER 2' >"my headers/answer.h" && gives 2
same "$(grep compiling err)" "bench-run: compiling answer.c"
echo '#define ANSWER 3' >early/answer.h && gives 3

# A cache that is damaged, or cannot be written, costs only time. A folder may move.
truncate -s -100 "$XDG_CACHE_HOME"/scanbench/compiled/*
mkdir moved && cp -r p.c answer.c early "my headers" moved
for run in "$XDG_CACHE_HOME p.c" "/dev/null moved/p.c"; do
    XDG_CACHE_HOME=${run% *} expect 3 "${one_case[@]}" --kernel "${run##* }"
    has err "compiling p.c"
    same "$(digest)" "$(tail -n 1 digests)"
done

program -O1 answer.c
CPATH=$work/early gives 3
CPATH="$work/my headers" gives 2
echo '#define ANSWER 4' >early/answer.h && C_INCLUDE_PATH=$work/early gives 4

# Flags that only the compiler's own script or a file of options has.
printf '%s\n' '#!/bin/sh' 'exec cc "$@" @flags' >my-cc && chmod +x my-cc
echo 'int answer(void) { return (char)200; }' >answer.c
echo -fsigned-char >flags && CC=$work/my-cc gives -56
echo -funsigned-char >flags && CC=$work/my-cc gives 200

echo '__asm__(".data; byte: .incbin \"byte\"; .text"); extern char byte; int answer(void) { return byte; }' |
    sed 's/extern/extern __attribute__((visibility("hidden")))/' >answer.c
printf A >byte && gives 65
printf B >byte && gives 66

# library FOLDER ANSWER
library() {
    echo "int answer(void) { return $2; }" | cc -fPIC -c -x c - -o answer.o && ar rcs "$1/libanswer.a" answer.o
}
program -O1 "-Learly -lanswer"
export LIBRARY_PATH=$work/lib
library lib 5 && gives 5
library lib 6 && gives 6
library early 7 && gives 7

# Only the device's compiler can follow these includes.
expect 0 new plain.cl --primitive reduce
expect 0 new plain.h
{ head -n 2 plain.cl && echo '#include CHOICE' && tail -n +3 plain.cl; } >k.cl
{ echo '#include CHOICE' && cat plain.h; } >op.h
for code in "--kernel k.cl --type u32 --op sum --wg 8 --items 1" "--op op.h --algorithm global --primitive reduce --wg 8"; do
    read -ra run <<<"$code"
    for edit in "0 // first" "0 // second" "1 #error third"; do
        echo "${edit#* }" >early/choice.h
        expect "${edit%% *}" "${one_case[@]}" "${run[@]}" -D "CHOICE=\"$work/early/choice.h\""
        [[ $edit == 1* ]] || digest >>digests
    done
    same "$(tail -n 2 digests | sort -u | wc -l)" 2
done

# With no card, a CUDA program is still compiled. Each of nvcc's passes may read files of its own.
if was_built cuda && command -v nvcc >/dev/null && is_thorough; then
    { head -n 2 p.c && printf '%s\n' '#ifndef __CUDA_ARCH__' '#include <host.h>' '#endif'; } >p.cu
    export CUDA_VISIBLE_DEVICES=
    touch lib/host.h
    expect 3 check --kernel p.cu -I early -I lib
    has err "compiling p.cu"
    expect 3 check --kernel p.cu -I early -I lib
    ! grep -q compiling err || fail "it was compiled again"
    echo '#error shadowed' >early/host.h
    expect 1 check --kernel p.cu -I early -I lib
    has err shadowed
fi
