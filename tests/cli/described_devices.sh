#!/usr/bin/env bash
# What bench-run makes of other makers' runtimes, which a preloaded library describes.
tests=$(realpath "$(dirname "$0")/..")
# shellcheck source=tests/cli/support.sh
source "$tests/cli/support.sh"
"${CC:-cc}" -shared -fPIC "$tests/makers/described_devices.c" -o described.so -ldl
export LD_PRELOAD=$PWD/described.so ASAN_OPTIONS=verify_asan_link_order=0

# ROCm's standard answers are its preferred work-group size, its L1 cache, and no shuffles.
expect 0 devices --device gfx1030 --format csv
same "$(cells out device max_wg cache_bytes shuffles)" "AMD Radeon RX 6800 (gfx1030) 1024  amd 32"

# A maker's own shuffles go with the maker, and the standard's stay.
expect 0 source --device gfx1030 --algorithm shuffle --without vendor
has err "no sub-group shuffles"
expect 0 source --device Xe --algorithm shuffle --without vendor
has out "#define SHUFFLES_BY_KHR 1"

# `tuned` shuffles across AMD's wavefronts, but not across Intel's sub-groups, where it would spill.
for width in gfx90a:64 gfx1030:32 Arc:1; do
    expect 0 source --device "${width%:*}" --algorithm tuned
    has out "#define WARP_WIDTH ${width#*:}"
done

# gets DEVICE PTX FENCE OPTIONS...: the level of inline PTX that its kernels get, and whether they get a fence.
gets() {
    expect 0 source --device "$1" --algorithm local "${@:4}"
    same "$1: $(awk '$2 == "PTX_LEVEL" || $2 == "HAS_DEVICE_FENCE" { if ($1 == "#define") print $3 }' out | xargs)" "$1: $2 $3"
}
gets gfx90a 0 1
gets Xe 0 1
gets Mali 0 0
gets "through PoCL" 0 0
gets "through NVIDIA" 80 1
gets "through NVIDIA" 80 1 --without shuffles
gets "through NVIDIA" 0 0 --without vendor
