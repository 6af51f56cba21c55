// Single-pass scan for any GPU: one work-group a tile, held in registers, one strip to each warp.
//
// A group posts its tile's total, gathers the totals before it (carry.cl), and writes its output. That
// is one launch and one exchange, which is all that matters at small n.
//
// At large n the wait is the cost: a waiting group has no loads in flight, and one slow read from DRAM holds
// up every tile behind it. So each group also prefetches the tile AHEAD places past its own into L2. DRAM
// then streams in order whatever the groups are doing, and their own reads are short and even.
// Traffic: 2n. Merrill and Garland, Single-pass Parallel Prefix Scan with Decoupled Look-back (2016).
#include "lib/carry.cl"
#include "lib/strip.cl"

#define LINE_ELEMENTS (128 / IN_BYTES)

RARE_FUNCTION state_t lone_tile_total(GLOBAL const in_t *in, uint first, ulong end, ulong tile)
{
    extent_t extent = {first, end};
    state_t lanes[WARP], strips[WARP], in_order = identity();
    NO_UNROLL
    for (uint warp = 0; warp < max(WARP, WARPS); warp++) {
        NO_UNROLL
        for (uint lane = 0; lane < WARP; lane++) {
            lanes[lane] = identity();
            NO_UNROLL
            for (uint turn = 0; turn < PACKS && warp < WARPS; turn++) {
                uint place = COMMUTATIVE ? turn * WARP + lane : lane * PACKS + turn;
                ulong index = (tile * WARPS + warp) * STRIP_PACKS + place;
                state_t part = pack_total(load_pack(in, extent, index), extent, index);
                lanes[lane] = turn == 0 ? part : combine(lanes[lane], part);
            }
        }
        strips[warp % WARP] = lone_warp_reduce(lanes);
        in_order = combine(in_order, strips[warp % WARP]);
    }
    return WARP > 1 ? lone_warp_reduce(strips) : in_order; // as fold_warps
}

// Finds what lies before each of this lane's packs within the tile. The packs' scans advance together, so
// that their shuffles overlap.
FUNCTION void scan_across_packs(const pack_t *packs, extent_t extent, ulong strip, state_t strips_before, state_t *before)
{
    UNROLL
    for (uint turn = 0; turn < PACKS; turn++)
        before[turn] = pack_total(packs[turn], extent, pack_in_strip(strip, turn));
    UNROLL
    for (uint distance = 1; distance < WARP; distance *= 2) {
        UNROLL
        for (uint turn = 0; turn < PACKS; turn++)
            before[turn] = warp_scan_step(before[turn], distance);
    }
    state_t turns_before = strips_before;
    UNROLL
    for (uint turn = 0; turn < PACKS; turn++) {
        state_t up_to_me = before[turn];
        before[turn] = combine(turns_before, warp_previous(up_to_me));
        turns_before = combine(turns_before, warp_last(up_to_me));
    }
}

FUNCTION void prefetch_for_later(scan_job_t job, ulong tile)
{
    if (LOCAL_ID == 0 && tile + 1 < job.tiles)
        prefetch_line(status_from(job.totals, tile).words);
    if (LOCAL_ID == 0 && tile + WINDOW < job.tiles)
        prefetch_line(status_from(carries_of(job), tile).words);
    if (AHEAD > 0 && tile + AHEAD + 1 < job.tiles) { // the last tile may be short
        UNROLL
        for (uint line = LOCAL_ID; line < TILE / LINE_ELEMENTS; line += WG_SIZE)
            prefetch_line(job.in + (tile + AHEAD) * TILE + line * LINE_ELEMENTS);
    }
}

// Called by warp 0, whose strip is in `packs`.
FUNCTION state_t find_carry(scan_job_t job, ulong tile, pack_t *packs)
{
    state_t carry = identity();
    if (tile > 0 && !try_carry(job, tile, PATIENCE, &carry)) {
        carry = compute_carry_alone(job, tile);
        // Reading the strip again frees its registers for that rare path. Otherwise the common one spills.
        extent_t extent = {job.first, job.end};
        load_strip(job.in, extent, tile * WARPS, packs);
    }
    return carry;
}

KERNEL scan(ARRAY(const in_t, in), ARRAY(out_t, out), ARRAY(ulong, status), ulong n, ulong epoch)
{
    extent_t extent = EXTENT_OF(in, n);
    SEEK_PACKS(in);
    SEEK_OUTPUT(out, extent);
    SEEK(status);
    SHARED state_t strip_totals[WARPS];
    SHARED state_t shared_carry;
    scan_job_t job = {in, extent.first, extent.end, GROUP_COUNT, {status, (uint)epoch}};
    ulong tile = GROUP_ID;

    pack_t packs[PACKS];
    load_strip(in, extent, tile * WARPS + WARP_ID, packs);
    prefetch_for_later(job, tile);
    share_warp_totals(strip_totals, finish_total(start_total(packs, extent, tile * WARPS + WARP_ID)));
    if (WARP_ID == 0 && tile + 1 < job.tiles) { // nobody comes after the last tile
        state_t total = fold_warps(strip_totals, WARPS);
        if (WARP_LANE == 0)
            post_tile_total(job, tile, total);
    }

    state_t before[PACKS];
    scan_across_packs(packs, extent, tile * WARPS + WARP_ID, fold_warps(strip_totals, WARP_ID), before); // while the totals travel
    if (WARP_ID == 0) {
        state_t found = find_carry(job, tile, packs);
        if (WARP_LANE == 0)
            shared_carry = found;
    }
    GROUP_BARRIER();

    state_t carry = shared_carry;
    UNROLL
    for (uint turn = 0; turn < PACKS; turn++) {
        prefix_t prefix = make_prefix(carry, before[turn]);
        packs[turn] = scan_pack(packs[turn], extent, pack_in_strip(tile * WARPS + WARP_ID, turn), &prefix, INCLUSIVE);
    }
    store_strip(out, extent, tile * WARPS + WARP_ID, packs);
}
