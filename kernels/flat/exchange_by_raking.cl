// flat/exchange.cl in plain OpenCL C 1.2, for any GPU. The elements stay in registers, and only the totals of
// their packs pass through local memory.
//
// There each lane adds up a run of PACKS neighbouring totals, and the block scan takes one total a lane.

// Neighbouring lanes read a run apart. Gaps put those places in different banks.
#define PACK_CELL(place) ((place) + (PACKS % 2 ? 0 : (place) / 32))

// The host defines ORDERS_PACKS as 0 for a kernel that never asks for strip_total or a scan.
typedef struct {
    block_cell_t packs[ORDERS_PACKS ? PACK_CELL(STRIP_PACKS) : 1];
    block_scan_t block;
    block_cell_t before_window, own_share;
} exchange_t;

FUNCTION state_t lanes_total(LOCAL exchange_t *exchange, state_t mine)
{
    return block_scan(&exchange->block, make_pair(mine, false)).all.state;
}

FUNCTION state_t strip_total(LOCAL exchange_t *exchange, const state_t *totals)
{
    UNROLL
    for (uint turn = 0; turn < PACKS; turn++)
        exchange->packs[PACK_CELL(turn * LANES + LANE)].state = totals[turn];
    GROUP_BARRIER();
    state_t run = identity();
    UNROLL
    for (uint i = 0; i < PACKS; i++)
        run = combine(run, exchange->packs[PACK_CELL(LANE * PACKS + i)].state);
    return lanes_total(exchange, run);
}

FUNCTION state_t group_total(LOCAL exchange_t *exchange, state_t of_strip)
{
    return of_strip;
}

FUNCTION state_t tile_total(LOCAL exchange_t *exchange, state_t *totals)
{
    return strip_total(exchange, totals);
}

FUNCTION void scan_across_packs(LOCAL exchange_t *exchange, state_t *totals)
{
    state_t rakes_before = before_rake(&exchange->block, LANE),
            in_rake = exchange->block.lanes[LANE_CELL(LANE)].state;
    state_t running = FLOAT_SUM ? identity() : combine(rakes_before, in_rake);
    UNROLL
    for (uint i = 0; i < PACKS; i++) {
        LOCAL block_cell_t *cell = &exchange->packs[PACK_CELL(LANE * PACKS + i)];
        state_t next = cell->state;
        cell->state = FLOAT_SUM ? combine(rakes_before, combine(in_rake, running)) : running;
        running = combine(running, next);
    }
}

FUNCTION carry_t join_carry(LOCAL exchange_t *exchange, look_back_t found, state_t total)
{
    if (LANE == 0)
        exchange->before_window.state = found.before_window;
    uint own_lane = min(found.own_lane, (uint)LANES - 1);
    if (FLOAT_SUM && LANE == own_lane)
        exchange->own_share.state = combine(found.share, total);
    state_t window = lanes_total(exchange, found.share);
    found.before_window = exchange->before_window.state;
    return carry_from(found, window,
                      total AND_FOR_SUM(total_up_to(&exchange->block, own_lane, exchange->own_share.state)));
}

FUNCTION carry_t share_carry(LOCAL exchange_t *exchange, carry_t carry)
{
    return carry; // which join_carry gave to everybody
}

FUNCTION state_t before_pack(LOCAL exchange_t *exchange, const state_t *totals, uint turn)
{
    return exchange->packs[PACK_CELL(turn * LANES + LANE)].state;
}

FUNCTION state_t after_pack(LOCAL exchange_t *exchange, const state_t *totals, uint turn, state_t total)
{
    uint next = turn * LANES + LANE + 1;
    return next < STRIP_PACKS ? exchange->packs[PACK_CELL(next)].state : total;
}

FUNCTION state_t fallback_tile_total(GLOBAL const in_t *in, extent_t extent, long stride, uint tile)
{
    fold_t lanes;
    state_t total = identity();
    NO_UNROLL
    for (uint lane = 0; lane < LANES; lane++) {
        state_t run = identity();
        NO_UNROLL
        for (uint i = 0; i < PACKS; i++)
            run = combine(run, fallback_pack_total(in, extent, (ulong)tile * STRIP_PACKS + lane * PACKS + i));
        total = fold_lane(&lanes, lane, make_pair(run, false));
    }
    return total;
}
