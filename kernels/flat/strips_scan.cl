// Single-pass scan for any GPU: one work-group a tile, held in registers.
//
// A group posts its tile's total, gathers the totals before it (grid/look_back.cl), and writes its output.
// That is one launch and one trip to memory, which is all that matters at small n. Within the group, only the
// totals of packs move between work-items, by shuffles or through local memory (exchange.cl).
//
// At large n the wait is the cost: a waiting group has no loads in flight, and one slow read from DRAM holds
// up every tile behind it. So where it can, each group prefetches the tile AHEAD places past its own into L2.
// DRAM then streams in order whatever the groups are doing, and their own reads are short and even.
// In reverse, it scans the mirror image of the array (core/pack.cl).
// Traffic: 2n. Merrill and Garland, Single-pass Parallel Prefix Scan with Decoupled Look-back (2016).
#include "core/initial_and_total.cl"
#include "flat/exchange.cl"
#include "grid/look_back.cl"

KERNEL scan(INPUT_ARRAYS, ARRAY(out_t, out), ARRAY(status_word_t, status), ulong n,
            ulong epoch INITIAL_AND_TOTAL_PARAMETERS)
{
    extent_t extent = EXTENT_OF(in, n);
    SEEK_PLACES(in, extent);
    SEEK_PLACES(out, extent);
    SEEK(status);
    SHARED exchange_t exchange;
    SHARED relay_t relay;
    scan_job_t job = {in, extent, ONE_GROUP ? 1 : (uint)GROUP_COUNT, {status, (uint)epoch}};
    job.in_place = !ONE_GROUP && ARE_SAME(in, out);
    initial_and_total_t given = INITIAL_AND_TOTAL;
    uint tile = ONE_GROUP ? 0 : (uint)GROUP_ID;
    ulong strip = (ulong)tile * STRIPS + STRIP_ID;

    prefetch_status(job, tile);
    stagger(tile * STAGGER);
    pack_t packs[PACKS];
    state_t totals[PACKS];
    load_strip(in, extent, strip, packs);
    if (PREFETCHES(tile, job.tiles))
        prefetch_tile(inputs_from(inputs_of(job), IN_MEMORY((long)(tile + AHEAD) * TILE, TILE)), TILE);
    total_packs(packs, extent, strip, totals);
    state_t total = tile_total(&exchange, totals);
    if (LOCAL_ID == 0 && tile + 1 < job.tiles) { // nobody comes after the last tile
        post_tile_total(job, tile, total);
        keep_in_place();
    }
    scan_across_packs(&exchange, totals); // while the totals travel
#if FLOAT_SUM
    state_t least = 0;
    UNROLL
    for (uint turn = 0; turn < PACKS; turn++)
        least = least_with_pack(least, packs[turn]);
    bool rises = warp_all(least >= 0);
#endif

    look_back_t found = nothing_found(tile);
    if (STRIP_ID == 0 && tile > 0 && !try_look_back(job, tile, LANE, &found)) {
        found = fallback_look_back(job, tile, LANE);
        load_strip(in, extent, strip, packs); // reading them again frees their registers for that rare path
    }
    if (overwrites_input(job))
        GLOBAL_BARRIER(); // every work-item's stores follow the first one's fence
    carry_t carry = join_carry(&exchange, found, total);
    if (LOCAL_ID == 0)
        post_carry(job, tile, carry, total);
    carry = carry_after_initial(given, share_carry(&exchange, carry));

    UNROLL
    for (uint turn = 0; turn < PACKS; turn++) {
        prefix_t prefix =
            make_prefix(carry, before_pack(&exchange, totals, turn)
                                   AND_FOR_SUM(limit_if(rises, after_pack(&exchange, totals, turn, total))));
        packs[turn] = scan_pack(packs[turn], extent, pack_in_strip(strip, LANE, turn), &prefix, INCLUSIVE);
        if (turn == PACKS - 1 && LOCAL_ID == WG_SIZE - 1 && tile + 1 == job.tiles)
            write_total(given, prefix_so_far(prefix));
    }
    store_strip(&relay, out, extent, strip, packs);
}

#if TOTALS_FIRST
// In place, a group that totals another's tile needs a fence to know that the owner was not writing it. On a
// device with none, this launch posts every total first, and no group of the scan reads another's tile.
// Traffic: n more.
KERNEL post_totals(INPUT_ARRAYS, ARRAY(status_word_t, status), ulong n, ulong epoch)
{
    extent_t extent = EXTENT_OF(in, n);
    SEEK_PLACES(in, extent);
    SEEK(status);
    SHARED exchange_t exchange;
    status_t tile_totals = {status, (uint)epoch};
    ulong strip = GROUP_ID * STRIPS + STRIP_ID;

    pack_t packs[PACKS];
    state_t totals[PACKS];
    load_strip(in, extent, strip, packs);
    total_packs(packs, extent, strip, totals);
    state_t total = tile_total(&exchange, totals);
    if (LOCAL_ID == 0)
        post(tile_totals, GROUP_ID, total);
}
#endif
