// flat/exchange.cl for warps. Each scans its own strip in registers, and only the strips' totals pass through
// local memory.

typedef struct {
    state_t strip_totals[STRIPS];
    carry_t carry;
} exchange_t;

FUNCTION state_t lanes_total(LOCAL exchange_t *exchange, state_t mine)
{
    return warp_reduce(mine);
}

FUNCTION state_t strip_total(LOCAL exchange_t *exchange, const state_t *totals)
{
    state_t total = identity();
    UNROLL
    for (uint turn = 0; turn < PACKS; turn++)
        total = combine(total, warp_reduce(totals[turn]));
    return total;
}

FUNCTION state_t fold_strips(LOCAL exchange_t *exchange, uint count)
{
    state_t total = identity();
    UNROLL
    for (uint strip = 0; strip < STRIPS; strip++)
        total = strip < count ? combine(total, exchange->strip_totals[strip]) : total;
    return total;
}

FUNCTION state_t group_total(LOCAL exchange_t *exchange, state_t of_strip)
{
    if (LANE == 0)
        exchange->strip_totals[STRIP_ID] = of_strip;
    GROUP_BARRIER();
    return STRIP_ID == 0 ? fold_strips(exchange, STRIPS) : identity();
}

// Leaves in `totals` what lies before each pack, counted from `start`, and returns where the strip ends.
// The turns' scans advance together, so that their shuffles overlap.
FUNCTION state_t scan_strip(state_t start, state_t *totals)
{
    UNROLL
    for (uint distance = 1; distance < WARP; distance *= 2) {
        UNROLL
        for (uint turn = 0; turn < PACKS; turn++)
            totals[turn] = warp_scan_step(totals[turn], distance);
    }
    UNROLL
    for (uint turn = 0; turn < PACKS; turn++) {
        state_t up_to_me = totals[turn];
        totals[turn] = combine(start, warp_previous(up_to_me));
        start = combine(start, warp_last(up_to_me));
    }
    return start;
}

// Where order does not matter, the tile's total takes one reduction, and is posted before the scans begin.
FUNCTION state_t tile_total(LOCAL exchange_t *exchange, state_t *totals)
{
    return group_total(exchange,
                       COMMUTATIVE ? warp_reduce(fold_own_packs(totals)) : scan_strip(identity(), totals));
}

FUNCTION void scan_across_packs(LOCAL exchange_t *exchange, state_t *totals)
{
    state_t strips_before = fold_strips(exchange, STRIP_ID);
#if COMMUTATIVE
    scan_strip(strips_before, totals);
#else
    UNROLL
    for (uint turn = 0; turn < PACKS; turn++)
        totals[turn] = combine(strips_before, totals[turn]);
#endif
}

FUNCTION carry_t join_carry(LOCAL exchange_t *exchange, look_back_t found, state_t total)
{
#if !ONE_GROUP
    if (STRIP_ID == 0)
        return carry_from(found, warp_reduce(found.share),
                          total AND_FOR_SUM(warp_reduce(found.share + (LANE == found.own_lane ? total : 0))));
#endif
    return last_carry(identity());
}

FUNCTION carry_t share_carry(LOCAL exchange_t *exchange, carry_t carry)
{
#if FLOAT_SUM
    state_t strip_end = fold_strips(exchange, STRIP_ID + 1);
#endif
#if !ONE_GROUP // which has no carry, and saves the barrier
    if (LOCAL_ID == 0)
        exchange->carry = carry;
    GROUP_BARRIER();
    carry = exchange->carry;
#endif
#if FLOAT_SUM
    // A strip's total was added in another order than its scan, so all of the scan is held below the strip's
    // end. That is right only if no lane has a negative element.
    carry.out = add_carry(carry, strip_end);
    carry.total = INFINITY;
#endif
    return carry;
}

FUNCTION state_t before_pack(LOCAL exchange_t *exchange, const state_t *totals, uint turn)
{
    return totals[turn];
}

#if FLOAT_SUM
FUNCTION state_t after_pack(LOCAL exchange_t *exchange, const state_t *totals, uint turn, state_t total)
{
    state_t next_turn = turn + 1 < PACKS ? totals[turn + 1] : fold_strips(exchange, STRIP_ID + 1);
    return warp_read(LANE == 0 ? next_turn : totals[turn], LANE + 1);
}
#endif

// As warp_reduce, of each lane's total over `turns` turns from `first`.
FUNCTION state_t fallback_turns_total(GLOBAL const in_t *in, extent_t extent, ulong strip, uint first,
                                      uint turns)
{
    fold_t lanes;
    state_t total = identity();
    NO_UNROLL
    for (uint lane = 0; lane < WARP; lane++) {
        state_t mine = identity();
        NO_UNROLL
        for (uint turn = first; turn < first + turns; turn++)
            mine = combine(mine, fallback_pack_total(in, extent, pack_in_strip(strip, lane, turn)));
        total = fold_lane(&lanes, lane, make_pair(mine, false));
    }
    return total;
}

FUNCTION state_t fallback_tile_total(GLOBAL const in_t *in, extent_t extent, long stride, uint tile)
{
    const uint together = COMMUTATIVE ? PACKS : 1;
    state_t total = identity();
    NO_UNROLL
    for (uint strip = 0; strip < STRIPS; strip++) {
        state_t of_strip = identity();
        NO_UNROLL
        for (uint turn = 0; turn < PACKS; turn += together)
            of_strip = combine(
                of_strip, fallback_turns_total(in, extent, (ulong)tile * STRIPS + strip, turn, together));
        total = combine(total, of_strip);
    }
    return total;
}
