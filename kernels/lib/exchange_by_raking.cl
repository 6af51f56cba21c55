// lib/exchange.cl in plain OpenCL C 1.2, for any GPU. The elements stay in registers, and only the totals of
// their packs pass through local memory.
//
// There each lane adds up a run of PACKS neighbouring totals. A few lanes then rake the lanes' totals, RAKE
// each, and everybody adds up those few (Merrill and Grimshaw, Parallel Scan for Stream Architectures, 2009).

#define RAKE 16
#define RAKES ((LANES + RAKE - 1) / RAKE)

// Neighbouring lanes read a run or a rake apart. Gaps put those places in different banks.
#define PACK_CELL(place) ((place) + (PACKS % 2 ? 0 : (place) / 32))
#define LANE_CELL(lane) ((lane) + (lane) / RAKE)

// A cell is whole words, which keeps narrow states from sharing a bank. The host defines ORDERS_PACKS as 0
// for a kernel that never asks for strip_total or a scan.
typedef struct {
    state_words_t packs[ORDERS_PACKS ? PACK_CELL(STRIP_PACKS) : 1];
    state_words_t lanes[LANES + RAKES], rakes[RAKES], before_window, own_share;
} exchange_t;

FUNCTION state_t fold_rakes(LOCAL exchange_t *exchange, uint count)
{
    state_t total = identity();
    UNROLL
    for (uint rake = 0; rake < RAKES; rake++)
        total = rake < count ? combine(total, exchange->rakes[rake].state) : total;
    return total;
}

// Also leaves in each lane's cell what lies before it in its rake.
FUNCTION state_t lanes_total(LOCAL exchange_t *exchange, state_t mine)
{
    exchange->lanes[LANE_CELL(LANE)].state = mine;
    GROUP_BARRIER();
    if (LANE < RAKES) {
        LOCAL state_words_t *cells = exchange->lanes + LANE * (RAKE + 1);
        state_t running = identity();
        UNROLL
        for (uint i = 0; i < RAKE; i++) {
            if (LANES % RAKE == 0 || LANE * RAKE + i < LANES) {
                state_t next = cells[i].state;
                cells[i].state = running;
                running = combine(running, next);
            }
        }
        exchange->rakes[LANE].state = running;
    }
    GROUP_BARRIER();
    return fold_rakes(exchange, RAKES);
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

// What lanes_total would have given if this lane had brought `state`, and the later ones nothing.
FUNCTION state_t total_up_to(LOCAL exchange_t *exchange, uint lane, state_t state)
{
    return combine(fold_rakes(exchange, lane / RAKE), combine(exchange->lanes[LANE_CELL(lane)].state, state));
}

FUNCTION void scan_across_packs(LOCAL exchange_t *exchange, state_t *totals)
{
    state_t rakes_before = fold_rakes(exchange, LANE / RAKE),
            in_rake = exchange->lanes[LANE_CELL(LANE)].state;
    state_t running = FLOAT_SUM ? identity() : combine(rakes_before, in_rake);
    UNROLL
    for (uint i = 0; i < PACKS; i++) {
        LOCAL state_words_t *cell = &exchange->packs[PACK_CELL(LANE * PACKS + i)];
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
                      total AND_FOR_SUM(total_up_to(exchange, own_lane, exchange->own_share.state)));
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

typedef struct {
    state_t rakes_before, rake;
} fold_t;

FUNCTION state_t fold_lane(fold_t *fold, uint lane, state_t state)
{
    if (lane % RAKE == 0) {
        fold->rakes_before = lane == 0 ? identity() : combine(fold->rakes_before, fold->rake);
        fold->rake = identity();
    }
    fold->rake = combine(fold->rake, state);
    return combine(fold->rakes_before, fold->rake);
}

FUNCTION state_t lone_tile_total(GLOBAL const in_t *in, extent_t extent, ulong tile)
{
    fold_t lanes;
    state_t total = identity();
    NO_UNROLL
    for (uint lane = 0; lane < LANES; lane++) {
        state_t run = identity();
        NO_UNROLL
        for (uint i = 0; i < PACKS; i++)
            run = combine(run, lone_pack_total(in, extent, tile * STRIP_PACKS + lane * PACKS + i));
        total = fold_lane(&lanes, lane, run);
    }
    return total;
}
