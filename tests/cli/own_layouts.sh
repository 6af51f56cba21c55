#!/usr/bin/env bash
# Users' kernels and programs on shapes, in reverse, and with the types and operators that convert.
# shellcheck source=tests/cli/support.sh
source "$(dirname "$0")/support.sh"
tests=$(dirname "$(realpath "$0")")/..
cp "$tests"/kernels/along-axis.cl "$tests"/programs/recurrence.c{,l} "$tests"/../examples/programs/segment-sums.cl .
one_shape=(--wg 8 --items 2 --sanitize none --format csv)

# With no --shape, check brings some, and both directions.
expect 0 check --kernel along-axis.cl --type u32 --op sum --wg 8 --items 2 --format csv
cells out status shape axis reverse | sort -u >tried
has tried "ok 3x37x5 1 true"
has tried "ok   "
! grep -v '^ok' tried || fail "not every case ran"
sed 's/ + segment % inner//' along-axis.cl >rows-only.cl
expect 1 check --kernel rows-only.cl --type u32 --op sum "${one_shape[@]}"
has err "--axis"
sed 's/REVERSE/0/' along-axis.cl >forwards.cl
expect 1 check --kernel forwards.cl --type u32 --op sum "${one_shape[@]}"
has err "--reverse"

expect 0 check --kernel along-axis.cl --shape 3x41x5 --axis 1 --reverse --op sum "${one_shape[@]}"
same "$(cells out type status | sort -u | xargs)" "bf16 ok f16 ok i8 ok u32 ok"
sed 's/__global //g; s/__kernel/__global__/; s/get_global_id(0)/blockIdx.x * WG_SIZE + threadIdx.x/
     s/get_global_size(0)/gridDim.x * WG_SIZE/' along-axis.cl >along-axis.cu
if has_cuda_card; then
    expect 0 check --kernel along-axis.cu --shape 3x41x5 --axis 1 --op sum "${one_shape[@]}"
    same "$(cells out type status | sort -u | xargs)" "bf16 ok f16 ok i8 ok u32 ok"
elif was_built cuda; then
    expect 0 source --kernel along-axis.cu --type f16 --ptx
    has out "cvt.rn.f16.f32"
fi
sed 's/^.. types:.*/\/\/ types: u8\n\/\/ out-type: u32/' along-axis.cl >widens.cl
printf '200\n100\n50\n' >bytes.txt
expect 0 check --kernel widens.cl --input bytes.txt --values -
same "$(xargs <out)" "200 300 350"
sed -i 's/single-launch/per-tile/' widens.cl
expect 2 check --kernel widens.cl
has err "widens.cl:4: a per-tile kernel is launched again on its own totals"

# A kernel that takes offsets gets them for rows too, beside algorithms that need none.
expect 0 --kernel segment-sums.cl --algorithm tuned --type u32 --shape 50x7 --axis 0,1 --wg 8 --items 2 --format csv
same "$(cells out algorithm axis status | grep -E '^(segment-sums|tuned)' | sort -u | xargs)" \
    "segment-sums 0 skipped segment-sums 1 ok tuned 0 ok tuned 1 ok"

expect 0 check --kernel recurrence.c --shape 3x41x5 --axis 1 --sanitize none --format csv
same "$(cells out op reverse status | sort -u | xargs)" "recurrence ok recurrence true ok"
printf '1\n2\n3\n4\n' >b.txt
expect 0 check --kernel recurrence.c --gates 0.5 --input b.txt --values -
same "$(xargs <out)" "1 2.5 4.25 6.125"
