#!/usr/bin/env bash
# Shapes and segments as users give them: worked answers, bad offsets, rows and pictures, and the plain kernels.
# ctest-variants: options kernels
# shellcheck source=tests/cli/support.sh
source "$(dirname "$0")/support.sh"
plain=item-per-segment,group-per-segment

if [[ ${2:?give options or kernels} == kernels ]]; then
    layouts=(--shape "3x0,5x37x13" --axis 1 --segments "0..16,lopsided" --size 2003)
    expect 0 check --algorithm $plain "${layouts[@]}" --type f32 --primitive reduce,scan-inclusive --wg 48 --items 3
    has out " 0 skipped"
    expect 0 check --algorithm $plain "${layouts[@]}" --type u64 --op affine --reverse --primitive reduce,scan-exclusive \
        --wg 7 --items 2 --offset 3 --strict
    has out " 0 skipped"

    if has_cuda_card && was_built cub; then
        expect 0 check --device cuda --algorithm cub --shape 1000x3,5x70001 --segments 0..16,lopsided --size 100003 \
            --type u32,f32 --format csv
        same "$(cells out status | sort | uniq -c | xargs)" "24 ok"
        has out "call=offsets" # every call is checked, and an untimed row names the first
    fi
    exit
fi

# gives VALUES OPTIONS...
gives() {
    expect 0 check --algorithm item-per-segment --values - "${@:2}"
    same "$(xargs <out)" "$1"
}

printf '%s\n' 1 2 3 4 >four.txt
printf '%s\n' 1 2 3 4 5 >five.txt
printf '%s\n' 0 0 2 2 5 5 >offsets.txt
gives "1 2 4 6" --input four.txt --shape 2x2 --axis 0
gives "1 3 3 7" --input four.txt --shape 2x2
gives "0 3 0 12 0" --input five.txt --segments offsets.txt --primitive reduce
gives "0 1 0 3 7" --input five.txt --segments offsets.txt --primitive scan-exclusive
gives "3 2 12 9 5" --input five.txt --segments offsets.txt --reverse
gives "1 3 3 7 5" --input five.txt --segments 2
printf '%s\n' 0 0 >empty.txt
gives inf --segments empty.txt --primitive reduce --type f32 --op min
printf '%s\n' inf 1 2 3 >infinite.txt
gives "inf inf 2 5" --input infinite.txt --shape 2x2 --type f32

# A .npy keeps its shape on the way out, and gives it on the way in only with --axis.
expect 0 check --algorithm item-per-segment --input four.txt --shape 2x2 --values square.npy
has square.npy "'shape': (2, 2)"
gives "1 3 4 10" --input square.npy --axis 0
expect 0 check --input square.npy --values -
same "$(xargs <out)" "1 4 7 14"

# refuses TEXT OPTIONS...
refuses() {
    expect 2 check "${@:2}"
    has err "$1"
}

printf '%s\n' 0 3 2 5 >falls.txt
printf '%s\n' 0 2 6 >long.txt
printf '%s\n' 0 -1 5 >negative.txt
refuses "falls.txt: entry 2 is 2, below the 3" --input five.txt --segments falls.txt
refuses "long.txt: the last entry, number 2, is 6" --input five.txt --segments long.txt
refuses "long.txt: the last entry, number 2, is 6" --size 5 --segments long.txt
refuses "negative.txt:2" --input five.txt --segments negative.txt
refuses "is not a file, a length" --segments nothing.txt
refuses "all empty" --segments 0
refuses "2x2 has 4 elements, but five.txt has 5" --input five.txt --shape 2x2
refuses "not an axis of 2x2" --shape 2x2 --axis 2
refuses "--axis needs --shape" --input five.txt --axis 0
refuses "is not a shape" --shape 2xx3

# What cannot take a shape says so, and the preset's shapes follow --size.
expect 3 check --algorithm host-scan --shape 8x8
has out "host-scan takes only a flat array"
expect 0 check --preset shapes --size 600 --algorithm item-per-segment --type u32 --primitive reduce --format csv
same "$(cells out shape axis | grep x | sort -u | xargs)" "120x5 1 200x3 0 200x3 1 600x1 1 6x100 1"

sweep=(--algorithm item-per-segment --shape "64x16,16x64" --segments 1..8 --size 1024 --type i32 --primitive scan-inclusive
    --device "$(first_device)" -o run.csv)
expect 0 "${sweep[@]}"
has out "64x16 axis 1"
same "$(cells run.csv algorithm shape axis segments | sed -n 's/^item-per-segment//p' | uniq | xargs)" "64x16 1 16x64 1 1..8"
# The matrices share a ceiling. The offsets add bytes, so those segments have their own, which moves as many.
same "$(cells run.csv algorithm segments | grep '^copy' | sort | xargs)" "copy copy 1..8"
same "$(cells run.csv segments bytes | grep '^1..8' | sort -u | wc -l)" 1
cells run.csv algorithm segments median_us pct_of_ceiling | awk '$2 == "1..8" {
    if ($1 == "copy") ceiling = $3; else if ((100 * ceiling / $3 / $4 - 1) ^ 2 < 1e-6) right++
} END { exit right != 3 }' || fail "a share is not that of the segments' own ceiling"
same "$(cells run.csv algorithm pct_of_ceiling | grep -c '^item-per-segment [0-9]')" 9
cp run.csv before.csv
expect 0 "${sweep[@]}" --resume
cmp run.csv before.csv
expect 0 compare run.csv before.csv --format csv
has out "16x64"
if command -v gnuplot >/dev/null; then
    expect 0 plot run.csv --plots lengths --image svg -o pictures
    has pictures/lengths-*.svg "ragged segments"
    expect 0 report run.csv -o run.html
    has run.html "lengths: "
fi
