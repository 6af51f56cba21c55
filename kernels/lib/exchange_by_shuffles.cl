// lib/exchange.cl for warps. Each scans its own strip in registers, and only the strips' totals pass through
// local memory.

typedef struct {
    state_t strip_totals[STRIPS];
    state_t carry;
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

FUNCTION state_t tile_total(LOCAL exchange_t *exchange, const state_t *totals)
{
    return group_total(exchange,
                       COMMUTATIVE ? warp_reduce(fold_own_packs(totals)) : strip_total(exchange, totals));
}

// The turns' scans advance together, so that their shuffles overlap.
FUNCTION void scan_across_packs(LOCAL exchange_t *exchange, state_t *totals)
{
    state_t turns_before = fold_strips(exchange, STRIP_ID);
    UNROLL
    for (uint distance = 1; distance < WARP; distance *= 2) {
        UNROLL
        for (uint turn = 0; turn < PACKS; turn++)
            totals[turn] = warp_scan_step(totals[turn], distance);
    }
    UNROLL
    for (uint turn = 0; turn < PACKS; turn++) {
        state_t up_to_me = totals[turn];
        totals[turn] = combine(turns_before, warp_previous(up_to_me));
        turns_before = combine(turns_before, warp_last(up_to_me));
    }
}

FUNCTION state_t join_carry(LOCAL exchange_t *exchange, state_t before_window, state_t share)
{
    return STRIP_ID == 0 ? combine(before_window, warp_reduce(share)) : identity();
}

FUNCTION state_t share_carry(LOCAL exchange_t *exchange, state_t carry)
{
#if ONE_GROUP // which has no carry, and saves the barrier
    return identity();
#else
    if (LOCAL_ID == 0)
        exchange->carry = carry;
    GROUP_BARRIER();
    return exchange->carry;
#endif
}

FUNCTION state_t before_pack(LOCAL exchange_t *exchange, const state_t *totals, uint turn)
{
    return totals[turn];
}

// The finished subtrees of a balanced tree, one for each bit that is set in the number of lanes so far.
#define TREE_HEIGHT 5

typedef struct {
    state_t subtrees[TREE_HEIGHT];
} fold_t;

FUNCTION state_t fold_lane(fold_t *fold, uint lane, state_t state)
{
    UNROLL
    for (uint level = 0; level < TREE_HEIGHT; level++) {
        uint bits = lane % (2u << level);
        fold->subtrees[level] = bits == (1u << level) - 1 ? state : fold->subtrees[level];
        state = bits == (2u << level) - 1 ? combine(fold->subtrees[level], state) : state;
    }
    return state;
}

// As warp_reduce, of each lane's total over `turns` turns from `first`.
FUNCTION state_t lone_turns_total(GLOBAL const in_t *in, extent_t extent, ulong strip, uint first, uint turns)
{
    fold_t lanes;
    state_t total = identity();
    NO_UNROLL
    for (uint lane = 0; lane < WARP; lane++) {
        state_t mine = identity();
        NO_UNROLL
        for (uint turn = first; turn < first + turns; turn++)
            mine = combine(mine, lone_pack_total(in, extent, pack_in_strip(strip, lane, turn)));
        total = fold_lane(&lanes, lane, mine);
    }
    return total;
}

FUNCTION state_t lone_tile_total(GLOBAL const in_t *in, extent_t extent, ulong tile)
{
    const uint together = COMMUTATIVE ? PACKS : 1;
    state_t total = identity();
    NO_UNROLL
    for (uint strip = 0; strip < STRIPS; strip++) {
        state_t of_strip = identity();
        NO_UNROLL
        for (uint turn = 0; turn < PACKS; turn += together)
            of_strip = combine(of_strip, lone_turns_total(in, extent, tile * STRIPS + strip, turn, together));
        total = combine(total, of_strip);
    }
    return total;
}
