#!/usr/bin/env bash
# Right kernels pass, and all that surrounds a user's kernel works.
# ctest-variants: cl cu
kernels=$(realpath "$(dirname "$0")/../kernels")
# shellcheck source=tests/cli/support.sh
source "$(dirname "$0")/support.sh"
language=${2:?give cl or cu}
[[ $language == cl ]] || has_cuda_card || exit 77
few=(--type u32 --op sum --wg 48 --items 3)

if [[ $language == cl ]]; then
    even=() odd=()
    is_thorough || even=(--op max --wg 64) odd=(--type f32 --op sum --wg 7)
    expect 0 check --kernel "$kernels/good-step-scan.cl" --strict "${odd[@]}"
    ! grep -q unchecked out || ! command -v oclgrind >/dev/null || fail "$(cat out)"
    expect 0 check --kernel "$kernels/good-tree-reduce.cl" --type f32 "${even[@]}"
    expect 0 check --kernel "$kernels/good-last-group.cl" "${few[@]}" --in-place
    expect 0 check --kernel "$kernels/good-swap.cl" --op min --wg 48

    # With no Oclgrind the race passes, and the user is told.
    mkdir tools && ln -s "$(command -v ld)" tools
    PATH=$work/tools expect 0 check --kernel "$kernels/bad-unused-read.cl" --size 33
    has out "divergent barriers went unchecked: oclgrind is not installed"
    PATH=$work/tools expect 3 check --kernel "$kernels/bad-unused-read.cl" --size 33 --sanitize all

    # Code of someone else's, behind a header: one kernel of several, a 32-bit n and a __local pointer.
    mkdir wrapper
    printf '// %s\n' "primitive: reduce" "schedule: per-tile" "types: u32" "ops: sum" "items: 1" "kernel: add_tile" \
        "local: sizeof(uint) * WG_SIZE" >wrapper/wrapped.cl
    echo '#include "several.cl"' >>wrapper/wrapped.cl
    wrapped=(check --kernel wrapper/wrapped.cl -I "$kernels" --wg 48 --size 1000)
    expect 0 "${wrapped[@]}" -D FIRST=0 --strict
    expect 1 "${wrapped[@]}" -D FIRST=1 --sanitize none
    has out "-DFIRST=1"
    expect 1 "${wrapped[@]}"
    has out "several.cl:17:"
    expect 3 "${wrapped[@]}" -D FIRST=0 --local-memory 100
    cp "$kernels/several.cl" wrapper
    expect 3 check --kernel wrapper/wrapped.cl --wg 48 --size 2^31
    has out "n has 32 bits"
else
    expect 0 check --kernel "$kernels/good-warp-atomic.cu"
    expect 0 check --kernel "$kernels/good-dynamic-shared.cu" --wg 48
fi

sizes=()
is_thorough || sizes=(--size "0,1,21,22,442,10001") # past each power of the tile
for primitive in reduce scan-inclusive scan-exclusive; do
    expect 0 new "my-$primitive.$language" --primitive "$primitive"
    expect 0 check --kernel "my-$primitive.$language" --type u64 --op affine --wg 7 --items 3 --sanitize none "${sizes[@]}"
done
expect 2 new "my-reduce.$language"
has err "exists"
expect 2 new tuned
has err "built-in"

# A name is text wherever it goes.
name="it's \"a\" \$(touch x) ké=rnel"
cp "my-scan-inclusive.$language" "$name.$language"
expect 0 check --kernel "$name.$language" "${few[@]}" --size 1000
has out "$name"
sed -i 's/me > 0 ? running\[me - 1\]/me > 1 ? running[me - 1]/' "$name.$language"
expect 1 check --kernel "$name.$language" "${few[@]}" --sanitize none
has out "first wrong index 3, expected"
has out "tile 0, work-item 1"
bash -c "$(sed -n 's/^  replay: //p' out) --sanitize none" >replayed 2>err && fail "the replay passed"
has replayed "first wrong index 3"
[[ ! -e x ]] || fail "the name was run"

expect 0 --kernel "my-reduce.$language" --size 5000 --type u32 --wg 64,32x2 --format csv
same "$(cells out algorithm wg status | grep ^my- | xargs)" "my-reduce 64 ok my-reduce 32x2 skipped"
same "$(cells out primitive algorithm status | grep -c '^reduce tuned ok')" "$(cells out algorithm | grep -c '^read')"
if ! first_device_is_pocl_6; then
    expect 3 check --kernel "my-reduce.$language" "${few[@]}" --size 100 --local-memory 100
    has out "bytes of local memory; the device's limit is 100"
fi
expect 0 source --kernel "my-reduce.$language"
has out "#line 1 \"my-reduce.$language\""

printf '%s\n' 1 -2 3 >three.txt
expect 0 check --kernel "$kernels/traced.$language" --input three.txt --print-trace
same "$(sed '/^$/q' out)" "launch 1, reduce:
  group 0, work-item 0: negated = -1
  group 0, work-item 0: total, so far = -1
  group 0, work-item 1: negated = 2
  group 1, work-item 0: negated = -3
  group 1, work-item 0: total, so far = 3
launch 2, reduce:
  group 0, work-item 0: negated = 1
  group 0, work-item 0: total, so far = 2
  group 0, work-item 1: negated = -3"
expect 0 check --kernel "$kernels/traced.$language" --input three.txt --type f32 --print-trace --format csv
has err "group 1, work-item 0: negated = -3"
has err "hello from the kernel"
same "$(cells out algorithm status)" "traced ok"
