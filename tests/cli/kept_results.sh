#!/usr/bin/env bash
# The files in results/ still open, and the documentation's tables are the ones that they give.
root=$(realpath "$(dirname "$0")/../..")
# ctest-labels: host
# ctest-variants: tables pictures
# shellcheck source=tests/cli/support.sh
source "$(dirname "$0")/support.sh"

if [[ ${2:?give tables or pictures} == tables ]]; then
    "$root/scripts/figures.sh" >tables.md
    (($(wc -l <tables.md) > 20)) || fail "figures.sh printed no tables"
    stale=$(grep -vxF -f "$root/docs/performance.md" -f "$root/docs/ladder.md" -f "$root/docs/module.md" tables.md || true)
    same "$stale" ""
    exit
fi

command -v gnuplot >/dev/null || exit 77
expect 0 report "$root"/results/*.csv -o all.html
expect 0 plot "$root"/results/{h100,h200,pocl}.csv --image svg -o pictures
has out "nvidia-h200-opencl-scan-inclusive-u32-sum-cold-cache.svg"
grep -m 2 '<figure>' pictures/index.html >first
has first 'src="devices-scan-inclusive-u32-sum-cold-cache.svg"'
has first 'src="bandwidth-'
