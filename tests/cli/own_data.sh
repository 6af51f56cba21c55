#!/usr/bin/env bash
# Users' files and gates give right values or a message that says why not, and no file is lost.
# shellcheck source=tests/cli/support.sh
source "$(dirname "$0")/support.sh"

# npy DESCR SHAPE BYTES: prints a .npy file.
npy() {
    printf '\x93NUMPY\x01\x00\x76\x00%-117s\n%b' "{'descr': '$1', 'fortran_order': False, 'shape': ($2), }" "$3"
}

# gives VALUES OPTIONS...
gives() {
    expect 0 check --values - "${@:2}"
    same "$(xargs <out)" "$1"
}

# A type that nobody named is wide enough for the results.
printf '2000000000\n%.0s' 1 2 3 >large.txt
gives "2000000000 4000000000 6000000000" --input large.txt
has err "its sums do not fit i32, so the output is i64"
gives "2000000000 4000000000 6000000000" --input large.txt --in-place
gives "2000000000 -294967296 1705032704" --input large.txt --type i32
gives "2000000000 2000000000 2000000000" --input large.txt --segments 1
same "$(cat err)" "$(grep -v 'do not fit' err)"
gives 8.0000000000000001e+27 --input large.txt --op product --primitive reduce
has err "f64, which rounds"
npy '|u1' 300, "$(printf '\\x01%.0s' {1..300})" >mask.npy
gives 300 --input mask.npy --primitive reduce
npy '<f2' 2, '\xff\x7b\xff\x7b' >halves.npy
gives 131008 --input halves.npy --primitive reduce
expect 0 new own.cl
gives "2000000000 4000000000 6000000000" --input large.txt --kernel own.cl --sanitize none

npy '<V2' 4, '\x00\x00\x80\x3f\x00\x40\x40\x40' >bf16.npy
gives "0 1 3 6" --input bf16.npy --type bf16
expect 2 check --input bf16.npy
has err "give --type bf16"

while read -r name start format; do
    printf '%b' "$start" >"$name"
    for option in --input --segments; do
        expect 2 check "$option" "$name"
        has err "$format"
        has err "numpy.save"
    done
done <<'END'
csr.npz PK\x03\x04\x14\x00 .npz archive
model.bin PK\x03\x04\x00\x00\x00\x00 PyTorch
x.safetensors \x02\x00\x00\x00\x00\x00\x00\x00{} safetensors file
x.mtx %%MatrixMarket\x20matrix\n1\x201\n1\n Matrix Market
x.h5 \x89HDF\r\n\x1a\n\x00 HDF5
END

ones=$(printf '\\x00\\x00\\x80\\x3f%.0s' {1..6})
npy '<f4' '2, 3' "$ones" >2x3.npy
npy '<f4' '3, 2' "$ones" >3x2.npy
gives "1 2 3 1 2 3" --op recurrence --input 2x3.npy --gates 2x3.npy --axis 1
expect 2 check --op recurrence --input 2x3.npy --gates 3x2.npy --axis 1
has err "the shapes differ: 3x2.npy is 3x2, but 2x3.npy is 2x3"
expect 2 check --op recurrence --shape 2x3 --gates 3x2.npy
has err "the shapes differ"
for gate in 1e300 1e-300 1e999; do
    expect 2 check --op recurrence --type f32 --gates $gate
    has err "$gate does not fit f32"
done
printf '0.5\n0.999\n' >gates.txt
for gates in 0.999 gates.txt; do
    gives "1 2" --op recurrence --type bf16 --input ones --size 2 --gates $gates
    has err "0.999 became 1 in bf16"
done

echo precious >kept.txt
sed 's/= *combine(/= 1 + combine(/' own.cl >wrong.cl
expect 3 check --algorithm local --size 9 --wg 65536 --values kept.txt --force
expect 1 check --kernel wrong.cl --size 9 --sanitize none --values kept.txt --force
same "$(cat kept.txt)" precious
expect 3 check --algorithm local --size 9 --wg 65536 --values absent.txt
[[ ! -e absent.txt && -z $(find . -name '.bench-run-*') ]] || fail "a skipped case left a file"
expect 0 check --input large.txt --values kept.txt --force
same "$(tail -n 1 kept.txt)" 6000000000

# Counting these segments would take hours.
expect 3 check --algorithm tuned --segments 0..1 --size 2e13
has out "the limit is"
expect 3 check --algorithm tuned --shape 1e9x0
