// The ceilings on a GPU: the least that a scan (copy) and a reduction (read) can do with memory.
// The element is a byte, and a warp moves one strip.
#include "lib/strip.cl"

KERNEL copy(ARRAY(const in_t, in), ARRAY(out_t, out), ulong n)
{
    extent_t extent = EXTENT_OF(in, n);
    SEEK_PACKS(in);
    SEEK_PACKS(out);
    pack_t packs[PACKS];
    load_strip(in, extent, GROUP_ID * WARPS + WARP_ID, packs);
    store_strip(out, extent, GROUP_ID * WARPS + WARP_ID, packs);
}

// Each warp writes the sum of the 32-bit words that it read, which proves to the host that it read them.
KERNEL read(ARRAY(const in_t, in), ARRAY(uint, checksums), ulong n)
{
    extent_t extent = EXTENT_OF(in, n);
    SEEK_PACKS(in);
    SEEK(checksums);
    ulong warp = GROUP_ID * WARPS + WARP_ID, strips = count_strips(extent);
    uint sum = 0;
    NO_UNROLL
    for (ulong strip = warp; strip < strips; strip += GROUP_COUNT * WARPS) {
        pack_t packs[PACKS];
        load_strip(in, extent, strip, packs);
        UNROLL
        for (uint turn = 0; turn < PACKS; turn++)
            sum += packs[turn].words.x + packs[turn].words.y + packs[turn].words.z + packs[turn].words.w;
    }
    for (uint distance = 1; distance < WARP; distance *= 2)
        sum += warp_read_word(sum, WARP_LANE ^ distance);
    if (WARP_LANE == 0)
        checksums[warp] = sum;
}
