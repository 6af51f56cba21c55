// Scans one tile in three steps: each work-item totals ITEMS consecutive elements, the group scans those
// totals, and each work-item runs through its elements again. Only the middle step needs cooperation.
//
// Consecutive elements to each work-item would make poor loads, so the tile is staged in local memory.
#include "ladder/level.cl"
#include "warp/warp.cl"

// An odd stride puts the same element of neighbouring work-items in different banks.
#define STAGE_STRIDE (ITEMS | 1)
#define STAGED(place) ((place) / ITEMS * STAGE_STRIDE + (place) % ITEMS)

typedef struct {
    state_t elements[WG_SIZE * STAGE_STRIDE];
    state_t totals[WG_SIZE]; // of each work-item's elements
    state_t before[WG_SIZE]; // each work-item, within the tile
} stage_t;

// Ends with a barrier, after which the whole group may read the totals.
FUNCTION void stage_tile(LOCAL stage_t *stage, GLOBAL const in_t *in, ulong n, ulong level, ulong tile)
{
    UNROLL
    for (uint item = 0; item < ITEMS; item++) {
        uint place = item * WG_SIZE + LOCAL_ID;
        stage->elements[STAGED(place)] = load_state(in, tile * TILE + place, n, level);
    }
    GROUP_BARRIER();
    state_t total = identity();
    UNROLL
    for (uint item = 0; item < ITEMS; item++)
        total = combine(total, stage->elements[LOCAL_ID * STAGE_STRIDE + item]);
    stage->totals[LOCAL_ID] = total;
    GROUP_BARRIER();
}

// The first warp scans the work-items' totals, each lane raking through a run of them. This leaves what lies
// before each work-item in `before`, and gives the warp the tile's total.
#define RAKE ((WG_SIZE + WARP - 1) / WARP)

FUNCTION state_t rake_totals(LOCAL stage_t *stage)
{
    uint begin = min(WARP_LANE * RAKE, (uint)WG_SIZE), end = min(begin + RAKE, (uint)WG_SIZE);
    state_t mine = identity();
    for (uint i = begin; i < end; i++)
        mine = combine(mine, stage->totals[i]);
    state_t up_to_me = warp_scan(mine), running = warp_previous(up_to_me);
    for (uint i = begin; i < end; i++) {
        stage->before[i] = running;
        running = combine(running, stage->totals[i]);
    }
    return warp_last(up_to_me);
}

// Needs a barrier between rake_totals and itself. `carry` is what lies before the tile.
FUNCTION void finish_tile(LOCAL stage_t *stage, GLOBAL out_t *out, ulong n, ulong level, ulong tile,
                          state_t carry, bool inclusive)
{
    state_t running = stage->before[LOCAL_ID];
    UNROLL
    for (uint item = 0; item < ITEMS; item++) {
        LOCAL state_t *element = &stage->elements[LOCAL_ID * STAGE_STRIDE + item];
        state_t after = combine(running, *element);
        *element = combine(carry, inclusive ? after : running);
        running = after;
    }
    GROUP_BARRIER();
    // A work-item stores from the very places that it fills in stage_tile, so the next tile needs no barrier.
    UNROLL
    for (uint item = 0; item < ITEMS; item++) {
        uint place = item * WG_SIZE + LOCAL_ID;
        if (tile * TILE + place < n)
            store_state(out, tile * TILE + place, stage->elements[STAGED(place)], level == 0);
    }
}
