// The ceilings on a GPU: the least that a scan (copy) and a reduction (read) can do with memory.
// The element is a byte, and a team moves one strip.
#include "lib/strip.cl"

KERNEL copy(ARRAY(const value_t, in), ARRAY(value_t, out), ulong n)
{
    extent_t extent = EXTENT_OF(in, n);
    SEEK_PACKS(in);
    SEEK_PACKS(out);
    pack_t rows[ROWS];
    load_strip(in, extent, GROUP_ID * TEAMS + TEAM_ID, rows);
    store_strip(out, extent, GROUP_ID * TEAMS + TEAM_ID, rows);
}

// Each team writes the sum of the 32-bit words that it read, which proves to the host that it read them.
KERNEL read(ARRAY(const value_t, in), ARRAY(uint, checksums), ulong n)
{
    extent_t extent = EXTENT_OF(in, n);
    SEEK_PACKS(in);
    SEEK(checksums);
    ulong team = GROUP_ID * TEAMS + TEAM_ID, strips = count_strips(extent);
    uint sum = 0;
    NO_UNROLL
    for (ulong strip = team; strip < strips; strip += GROUP_COUNT * TEAMS) {
        pack_t rows[ROWS];
        load_strip(in, extent, strip, rows);
        UNROLL
        for (uint row = 0; row < ROWS; row++)
            sum += rows[row].words.x + rows[row].words.y + rows[row].words.z + rows[row].words.w;
    }
#if TEAM > 1
    for (uint distance = 1; distance < TEAM; distance *= 2)
        sum += shuffle_word(sum, TEAM_LANE ^ distance);
#endif
    if (TEAM_LANE == 0)
        checksums[team] = sum;
}
