// Scan in three launches, whatever the size.
//
// Each work-group owns a run of tiles. The first launch only totals the runs. The second scans those few
// totals in one group. The third scans each run, tile after tile, starting from what lies before it.
// Reading the input twice is cheaper than writing the output twice, as the scans by tiles do.
// Traffic: 3n. Merrill and Grimshaw, Parallel Scan for Stream Architectures (2009).
#include "core/accumulator.cl"
#include "ladder/scan/staged_tile.cl"
#include "ladder/tile.cl"

KERNEL total_runs(ARRAY(const in_t, in), ARRAY(state_t, totals), ulong n, ulong run)
{
    SEEK(in);
    SEEK_STATES(totals);
    SHARED state_t tree[WG_SIZE];
    accumulator_t sum = accumulator_of(identity());
    ulong step = 0;
    do { // as a `for`, which could be skipped, PoCL 6 now and then miscompiles what follows it
        state_t mine = fold_my_items(in, n, 0, GROUP_ID * run + step, LOCAL_ID);
#if COMMUTATIVE
        accumulate(&sum, mine); // so one tree serves the whole run
#else
        accumulate(&sum, tree_reduce(tree, mine));
        GROUP_BARRIER();
#endif
    } while (++step < run);
#if COMMUTATIVE
    sum.total = tree_reduce(tree, sum.total);
#endif
    if (LOCAL_ID == 0)
        totals[GROUP_ID] = sum.total;
}

KERNEL scan_runs(ARRAY(const in_t, in), ARRAY(out_t, out), ARRAY(const state_t, carries), ulong n, ulong run,
                 ulong inclusive, ulong level)
{
    SEEK(in);
    SEEK(out);
    SEEK_STATES(carries);
    SHARED stage_t stage;
    SHARED state_t tile_total;
    accumulator_t carry = accumulator_of(GROUP_ID == 0 ? identity() : carries[GROUP_ID]);
    for (ulong step = 0; step < run; step++) {
        ulong tile = GROUP_ID * run + step;
        stage_tile(&stage, in, n, level, tile);
        if (WARP_ID == 0) {
            state_t total = rake_totals(&stage);
            if (WARP_LANE == 0)
                tile_total = total;
        }
        GROUP_BARRIER();
        state_t before_tile = carry.total;
        accumulate(&carry, tile_total);
        finish_tile(&stage, out, n, level, tile, before_tile, inclusive);
    }
}
