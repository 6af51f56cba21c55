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
FUNCTION void load_strip(GLOBAL const value_t *in, extent_t extent, ulong strip, pack_t *rows)
{
    if (covers(extent, strip * STRIP_PACKS, STRIP_PACKS)) {
        UNROLL
        for (uint row = 0; row < ROWS; row++)
            rows[row] = stream_whole_pack(in, pack_in_strip(strip, row));
    } else {
        UNROLL
        for (uint row = 0; row < ROWS; row++)
            rows[row] = load_pack(in, extent, pack_in_strip(strip, row));
    }
}

// A lane's share of a strip's total; finish_total makes the team's total of it. A commutative operator lets
// each lane add up its own packs, with no shuffle until the end.
FUNCTION value_t start_total(const pack_t *rows)
{
    value_t total = IDENTITY;
    UNROLL
    for (uint row = 0; row < ROWS; row++) {
        value_t part = COMMUTATIVE ? pack_total(rows[row]) : team_reduce(pack_total(rows[row]));
        total = row == 0 ? part : combine(total, part);
    }
    return total;
}

FUNCTION value_t finish_total(value_t share)
{
    return COMMUTATIVE ? team_reduce(share) : share;
}

// Leaves each team's total in `team_totals`, for the whole group to read.
FUNCTION void share_team_totals(LOCAL value_t *team_totals, value_t mine)
{
    if (TEAM_LANE == 0)
        team_totals[TEAM_ID] = mine;
    GROUP_BARRIER();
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
