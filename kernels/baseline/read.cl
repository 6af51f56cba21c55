// The ceiling for a reduction on a GPU: the least that one can do with memory. The element is a byte.
// The lanes of each strip write the sum of the 32-bit words that they read, which proves that they read them.
#include "flat/exchange.cl"

KERNEL read(ARRAY(const in_t, in), ARRAY(uint, checksums), ulong n)
{
    extent_t extent = EXTENT_OF(in, n);
    SEEK_PACKS(in);
    SEEK(checksums);
    SHARED exchange_t exchange;
    ulong me = GROUP_ID * STRIPS + STRIP_ID, strips = count_strips(extent);
    uint sum = 0;
    NO_UNROLL
    for (ulong strip = me; strip < strips; strip += GROUP_COUNT * STRIPS) {
        pack_t packs[PACKS];
        load_strip(in, extent, strip, packs);
        UNROLL
        for (uint turn = 0; turn < PACKS; turn++)
            sum += packs[turn].words.x + packs[turn].words.y + packs[turn].words.z + packs[turn].words.w;
    }
    sum = lanes_total(&exchange, sum);
    if (LANE == 0)
        checksums[me] = sum;
}
