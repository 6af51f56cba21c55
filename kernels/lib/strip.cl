// A strip is what one team holds in registers: ROWS rows of TEAM packs. The lanes of a row read consecutive
// packs, so each access of a warp is one 512-byte run.
#include "lib/pack.cl"
#include "lib/team.cl"

#define STRIP_PACKS (TEAM * ROWS)

FUNCTION ulong pack_in_strip(ulong strip, uint row)
{
    return strip * STRIP_PACKS + TEAM_LANE + row * TEAM;
}

FUNCTION ulong count_strips(extent_t extent)
{
    return divide_up(extent.end, STRIP_PACKS * PACK);
}

// All the loads are issued before any is used, which is what keeps the memory system full.
FUNCTION void load_strip(GLOBAL const value_t *in, extent_t extent, ulong strip, bool last_use, pack_t *rows)
{
    if (covers(extent, strip * STRIP_PACKS, STRIP_PACKS)) {
        UNROLL
        for (uint row = 0; row < ROWS; row++) {
            ulong index = pack_in_strip(strip, row);
            rows[row] = last_use ? stream_whole_pack(in, index) : load_whole_pack(in, index);
        }
    } else {
        UNROLL
        for (uint row = 0; row < ROWS; row++)
            rows[row] = load_pack(in, extent, pack_in_strip(strip, row));
    }
}

FUNCTION void store_strip(GLOBAL value_t *out, extent_t extent, ulong strip, const pack_t *rows)
{
    if (covers(extent, strip * STRIP_PACKS, STRIP_PACKS)) {
        UNROLL
        for (uint row = 0; row < ROWS; row++)
            store_whole_pack(out, pack_in_strip(strip, row), rows[row]);
    } else {
        UNROLL
        for (uint row = 0; row < ROWS; row++)
            store_pack(out, extent, pack_in_strip(strip, row), rows[row]);
    }
}
