// The carry-out fix-up: how a reduction finishes the segments that cross from tile to tile. Nobody waits.
//
// A tile writes the outputs of the segments that lie wholly inside it, and records what lies before its first
// tail and after its last. A second, small launch combines those records, one for each tile.
#include "block/scan.cl"
#include "core/accumulator.cl"
#include "grid/overlap.cl"

typedef struct {
    ulong output;  // of the segment that is open at the tile's start
    uint origin;   // the tile in which that segment starts
    uint has_tail; // some segment ends in the tile
} opening_t;

typedef struct {
    GLOBAL opening_t *openings;
    GLOBAL state_t *leading, *trailing; // the totals up to the first tail, and after the last
} carry_outs_t;

FUNCTION carry_outs_t carry_outs_in(GLOBAL opening_t *scratch, ulong records)
{
    GLOBAL state_t *states = (GLOBAL state_t *)(scratch + records);
    carry_outs_t carry_outs = {scratch, states, states + records};
    return carry_outs;
}

FUNCTION void record_carry_out(carry_outs_t carry_outs, ulong record, ulong output, ulong origin_tile,
                               pair_t all)
{
    opening_t opening = {output, (uint)origin_tile, all.tails};
    carry_outs.openings[record] = opening;
    carry_outs.trailing[record] = all.state;
}

// This lane's share of the totals of some tiles. A batch of loads is in flight at a time.
FUNCTION state_t share_of_tiles(GLOBAL const state_t *totals, uint begin, uint end)
{
    enum { BATCH = STATE_BYTES > 8 ? 4 : 16 };
    uint share = (end - begin + LANES - 1) / LANES;
    begin += LANE * share;
    end = min(end, begin + share);
    accumulator_t sum = accumulator_of(identity());
    NO_UNROLL
    for (; begin < end; begin += BATCH) {
        state_t batch[BATCH], total = identity();
        UNROLL
        for (uint i = 0; i < BATCH; i++)
            batch[i] = totals[min(begin + i, end - 1)];
        UNROLL
        for (uint i = 0; i < BATCH; i++)
            total = begin + i < end ? combine(total, batch[i]) : total;
        accumulate(&sum, total);
    }
    return sum.total;
}

// Each lane takes a tile. Only the first segment to end in a group can have started before the group's tiles,
// and all the lanes total those earlier tiles together.
KERNEL fix_up(ARRAY(out_t, out), ARRAY(opening_t, scratch), ulong tiles)
{
    SEEK(out);
    SHARED block_scan_t block;
    SHARED uint earliest;
    carry_outs_t carry_outs = carry_outs_in(SEEK(scratch), tiles);
    uint first = (uint)GROUP_ID * LANES, tile = first + LANE;

    opening_t opening = {0, tile, false};
    state_t leading = identity(), trailing = identity();
    await_earlier_launch();
    if (tile < tiles) {
        opening = carry_outs.openings[tile];
        trailing = carry_outs.trailing[tile];
    }
    bool closes = opening.has_tail && opening.origin < tile;
    if (closes)
        leading = carry_outs.leading[tile];
    if (LANE == 0)
        earliest = first;
    pair_t before = block_scan(&block, make_pair(trailing, opening.has_tail)).before;
    if (closes && !before.tails)
        earliest = min(opening.origin, first);
    GROUP_BARRIER();

    state_t share = share_of_tiles(carry_outs.trailing, earliest, first);
    pair_t earlier = block_scan(&block, make_pair(share, false)).all;
    if (closes)
        out[opening.output] = finish(combine(combine_pairs(earlier, before).state, leading));
}
