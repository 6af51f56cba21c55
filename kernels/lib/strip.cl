// A strip is what one warp holds in registers: PACKS packs a lane. At each turn the lanes read consecutive
// packs, so each access of a warp is one 512-byte run.
#include "lib/pack.cl"
#include "lib/warp.cl"

#define STRIP_PACKS (WARP * PACKS)

FUNCTION ulong pack_in_strip(ulong strip, uint turn)
{
    return strip * STRIP_PACKS + WARP_LANE + turn * WARP;
}

FUNCTION ulong count_strips(extent_t extent)
{
    return divide_up(extent.end, STRIP_PACKS * PACK);
}

// All the loads are issued before any is used, which is what keeps the memory system full.
FUNCTION void load_strip(GLOBAL const in_t *in, extent_t extent, ulong strip, pack_t *packs)
{
    if (covers(extent, strip * STRIP_PACKS, STRIP_PACKS)) {
        UNROLL
        for (uint turn = 0; turn < PACKS; turn++)
            packs[turn] = stream_whole_pack(in, pack_in_strip(strip, turn));
    } else {
        UNROLL
        for (uint turn = 0; turn < PACKS; turn++)
            packs[turn] = load_pack(in, extent, pack_in_strip(strip, turn));
    }
}

// A lane's share of a strip's total; finish_total makes the warp's total of it. A commutative operator lets
// each lane add up its own packs, with no shuffle until the end.
FUNCTION state_t start_total(const pack_t *packs, extent_t extent, ulong strip)
{
    state_t total = identity();
    UNROLL
    for (uint turn = 0; turn < PACKS; turn++) {
        state_t part = pack_total(packs[turn], extent, pack_in_strip(strip, turn));
        part = COMMUTATIVE ? part : warp_reduce(part);
        total = turn == 0 ? part : combine(total, part);
    }
    return total;
}

FUNCTION state_t finish_total(state_t share)
{
    return COMMUTATIVE ? warp_reduce(share) : share;
}

// Leaves each warp's total in `warp_totals`, for the whole group to read.
FUNCTION void share_warp_totals(LOCAL state_t *warp_totals, state_t mine)
{
    if (WARP_LANE == 0)
        warp_totals[WARP_ID] = mine;
    GROUP_BARRIER();
}

FUNCTION void store_strip(GLOBAL out_t *out, extent_t extent, ulong strip, const pack_t *packs)
{
    if (covers(extent, strip * STRIP_PACKS, STRIP_PACKS)) {
        UNROLL
        for (uint turn = 0; turn < PACKS; turn++)
            store_whole_pack(out, pack_in_strip(strip, turn), packs[turn]);
    } else {
        UNROLL
        for (uint turn = 0; turn < PACKS; turn++)
            store_pack(out, extent, pack_in_strip(strip, turn), packs[turn]);
    }
}
