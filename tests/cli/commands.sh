#!/usr/bin/env bash
# The commands that show things, users' data, and exit statuses.
# shellcheck source=tests/cli/support.sh
source "$(dirname "$0")/support.sh"

expect 0 --version
has out "bench-run (scanbench) "
expect 0 --help
has out "--algorithm LIST"
expect 0 plot --help
has out "keep only the rows of these algorithms"
! grep -q -- --kernel out || fail "plot's help lists another command's option"
expect 0 list
has out "local-padded"
expect 0 devices
has out "max_wg"
if has_cuda_card; then has out "cuda:0"; else has out "no CUDA device: "; fi
expect 0 source --algorithm local-padded --type f64 --wg 32x8 --banks 16
has out "#define BANKS 16"
has out "KERNEL scan_tiles"

expect 2 --type f8
has err "--type: 'f8' is not one of"
expect 3 --device no-such-card
has err "nothing matches 'no-such-card'"
mkdir no-runtimes
OCL_ICD_VENDORS=$PWD/no-runtimes OCL_ICD_FILENAMES="" expect 3 check --device opencl
has err "no OpenCL runtime was found"

printf '\xef\xbb\xbfprice\r\n1e3\r\n\r\n-0.5\r\n2\r\n' >"=my, data.txt"
expect 0 check --input "=my, data.txt" --type f32 --values sums.txt -o check.csv
same "$(xargs <sums.txt)" "1000 999.5 1001.5"
has check.csv "\"'=my, data.txt\""
expect 2 check --input "=my, data.txt" --type f32 --values sums.txt
has err "sums.txt exists"
expect 0 check --input sums.txt --type f32 --values sums.npy
expect 0 check --input sums.npy --primitive reduce --values -
same "$(cat out)" 6000.5
expect 2 check --input "=my, data.txt" --type u32
has err "=my, data.txt:4: '-0.5' does not fit u32"
expect 2 check --input sums.txt --size 3
has err "a file sets the size"
expect 2 check --size 3,4 --values -
has err "--values needs exactly one case"
expect 2 check --size 3 --values /dev/full
has err "No space left on device"
