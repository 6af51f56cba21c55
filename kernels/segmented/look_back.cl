// The carry into a tile, for the segment that is open at its start.
//
// Each tile posts its total after its last tail. Seen from the tile in which a segment starts, those are the
// totals of a flat scan of that segment alone. So grid/look_back.cl does the rest, with tiles counted from
// there: it never hangs, adds in a fixed order, and waits for no tile outside the segment.
#include "grid/look_back.cl"
#include "segmented/bounds.cl"

#define TILE_LENGTH (LANES * ITEMS) // along a segment

// The extent is the segment.
FUNCTION state_t fallback_tile_total(GLOBAL const in_t *values, extent_t extent, long stride, uint tile)
{
    inputs_t in = make_inputs(values AND_GATES(extent.gates));
    range_t segment = {extent.first, extent.end};
    fold_t lanes;
    state_t total = identity();
    ulong place = (ulong)tile * TILE_LENGTH;
    NO_UNROLL
    for (uint lane = 0; lane < LANES; lane++, place += ITEMS) {
        ulong first = min(max(place, segment.begin), place + ITEMS);
        state_t run = run_total(inputs_from(in, (long)first * stride), stride, (uint)(place + ITEMS - first),
                                index_in(segment, first), DIRECTION);
        total = fold_lane(&lanes, lane, make_pair(run, place < segment.begin));
    }
    return total;
}

// `open` is the places of the segment, and `all` the tile's pair. The whole group calls this.
FUNCTION carry_t find_carry(LOCAL block_scan_t *block, scan_job_t job, uint tile, range_t open, pair_t all)
{
    job = job_within(job, TILE_LENGTH, open.begin, open.end);
    tile -= (uint)(open.begin / TILE_LENGTH);
    look_back_t found = nothing_found(tile);
    slot_t peeked = peek_before_window(job, tile, LANE);
    if (tile > 0 && !try_share(job, tile, LANE, &found))
        found.share = fallback_share(job, tile, LANE);
    // Most segments end in the tile after their first, and the first lane then has the whole window. No other
    // tile starts from such a carry, so the fallback need not match it.
    bool is_near = tile <= 1 && all.tails;
    state_t window = found.share;
#if FLOAT_SUM
    uint own_lane = min(found.own_lane, (uint)LANES - 1);
    if (LANE == own_lane && !is_near)
        block->carry.out = found.share + all.state;
#endif
    // The window is joined first, so that a carry passes from group to group in one trip and one combine.
    if (!is_near)
        window = block_scan(block, make_pair(window, false)).all.state;
    if (LANE == 0) {
        if (!try_before_window(job, tile, peeked, &found))
            found.before_window = fallback_before_window(job, tile);
        carry_t carry =
            carry_from(found, window,
                       all.state AND_FOR_SUM(all.tails ? 0 : total_up_to(block, own_lane, block->carry.out)));
        post_carry(job, tile, carry, all.state);
        block->carry = all.tails ? last_carry(carry.in) : carry;
    }
    if (!TARGET_CUDA)
        GLOBAL_BARRIER(); // every work-item's stores follow the first lane's fence
    GROUP_BARRIER();
    return block->carry;
}
