// Scan in three launches, whatever the size.
//
// Each work-group owns a run of tiles. The first launch only totals the runs. The second scans those few
// totals in one group. The third scans each run, tile after tile, starting from what lies before it.
// Reading the input twice is cheaper than writing the output twice, as the scans by tiles do.
// Traffic: 3n. Merrill and Grimshaw, Parallel Scan for Stream Architectures (2009).
#include "lib/staged_tile.cl"
#include "lib/tile.cl"

// A total over a long run. A float sum also keeps what rounding added, and takes it off the next addend
// (Kahan, 1965), so that its error does not grow with the run.
typedef struct {
    value_t total, excess;
} accumulator_t;

FUNCTION void accumulate(accumulator_t *sum, value_t value)
{
#if IS_FLOAT && OP_SUM
    value_t addend = value - sum->excess, total = sum->total + addend;
    sum->excess = isfinite(total) ? (total - sum->total) - addend : 0;
    sum->total = total;
#else
    sum->total = combine(sum->total, value);
#endif
}

KERNEL total_runs(ARRAY(const value_t, in), ARRAY(value_t, totals), ulong n, ulong run)
{
    SEEK(in);
    SEEK(totals);
    SHARED value_t tree[WG_SIZE];
    accumulator_t sum = {IDENTITY, 0};
    for (ulong step = 0; step < run; step++) {
        value_t mine = fold_my_items(in, n, GROUP_ID * run + step, LOCAL_ID);
#if COMMUTATIVE
        accumulate(&sum, mine); // so one tree serves the whole run
#else
        accumulate(&sum, tree_reduce(tree, mine));
        GROUP_BARRIER();
#endif
    }
#if COMMUTATIVE
    sum.total = tree_reduce(tree, sum.total);
#endif
    if (LOCAL_ID == 0)
        totals[GROUP_ID] = sum.total;
}

KERNEL scan_runs(ARRAY(const value_t, in), ARRAY(value_t, out), ARRAY(const value_t, carries), ulong n,
                 ulong run, ulong inclusive)
{
    SEEK(in);
    SEEK(out);
    SEEK(carries);
    SHARED stage_t stage;
    SHARED value_t tile_total;
    accumulator_t carry = {GROUP_ID == 0 ? IDENTITY : carries[GROUP_ID], 0};
    for (ulong step = 0; step < run; step++) {
        ulong tile = GROUP_ID * run + step;
        stage_tile(&stage, in, n, tile);
        if (TEAM_ID == 0) {
            value_t total = rake_totals(&stage);
            if (TEAM_LANE == 0)
                tile_total = total;
        }
        GROUP_BARRIER();
        value_t before_tile = carry.total;
        accumulate(&carry, tile_total);
        finish_tile(&stage, out, n, tile, before_tile, inclusive);
    }
}
