// How tiles_scan.cl ends a reduction by key. The tally of the earlier tiles (tile_runs.cl) says where a
// tile's runs go. Neighbouring work-items take neighbouring runs, so that their stores coalesce.

#define LISTED (RUNS_AT_ONCE * WG_SIZE) // a list of all the tails would leave room for fewer tiles

// A work-item's tails that have not been listed, and the rank of the first among the tile's.
typedef struct {
    tails_t tails;
    uint rank;
} unlisted_t;

// Lists the places of the tails from rank `first` on, and loads the keys there. A copy would wait for its
// key, so several are loaded before any is stored. The whole group calls this.
FUNCTION void pick_runs(LOCAL tile_runs_t *runs, bounds_t bounds, unlisted_t *own, uint first, uint count,
                        index_t *keys)
{
    NO_UNROLL
    for (; own->tails && own->rank < first + LISTED; own->tails &= own->tails - 1)
        runs->places[own->rank++ - first] = (ushort)(LOCAL_ID * ITEMS + steps_to_tail(own->tails));
    GROUP_BARRIER();
    UNROLL_ALL
    for (uint i = 0; i < RUNS_AT_ONCE; i++) {
        if (first + i * WG_SIZE >= count) // PoCL 3 takes a branch after a barrier to be the whole group's
            break;
        uint place = (uint)GROUP_ID * TILE + runs->places[min(i * WG_SIZE + LOCAL_ID, count - first - 1)];
        keys[i] = bounds.keys[max(place, bounds.first) - bounds.first];
    }
}

// Writes the key of each tail, and the output that lies there. The first of them have been picked. The
// padding before the array counts as run -1.
FUNCTION void store_runs(LOCAL stage_t *stage, bounds_t bounds, GLOBAL out_t *out, unlisted_t own, uint count,
                         index_t *keys)
{
    int before = (int)stage->runs.before[COUNT] - (bounds.first > 0);
    NO_UNROLL
    for (uint first = 0; true;) {
        int run = before + (int)(first + LOCAL_ID);
        UNROLL_ALL
        for (int i = 0; i < RUNS_AT_ONCE; i++) {
            if (first + i * WG_SIZE + LOCAL_ID >= count)
                break;
            if (i > 0 || run >= 0) {
                (out + run)[i * WG_SIZE] =
                    *shared_output(&stage->shared, stage->runs.places[i * WG_SIZE + LOCAL_ID]);
                (bounds.run_keys + run)[i * WG_SIZE] = keys[i];
            }
        }
        first += LISTED;
        if (first >= count)
            break;
        GROUP_BARRIER();
        pick_runs(&stage->runs, bounds, &own, first, count, keys);
    }
    if (GROUP_ID + 1 == GROUP_COUNT && LOCAL_ID == 0)
        *bounds.run_count = before + count;
}

// Only the first run to end in a tile needs the carry, so all else is done while the earlier tiles post.
FUNCTION void reduce_tile(LOCAL stage_t *stage, tile_t tile, scanned_t scanned, scan_job_t job,
                          bounds_t bounds, partitions_t partitions, GLOBAL out_t *out)
{
    tails_t tails = tile.flags.tails;
    bool closes = tails && !scanned.before.tails;
    state_t leading = identity();
    if (closes)
        FOLD_ITEMS(leading, ITEMS, i <= steps_to_tail(tails), own_item(&stage->shared, i), 0);
    if (closes ? tails & (tails - 1) : tails)
        write_outputs(stage, start_walk(tile.flags, last_carry(identity()), scanned));
    unlisted_t own = {tails, scanned.before.tails};
    index_t keys[RUNS_AT_ONCE] = {0};
    pick_runs(&stage->runs, bounds, &own, 0, scanned.all.tails, keys);
    find_open_segment(stage, bounds, partitions, &tile);
    carry_t carry = find_carry(&stage->block, job, (uint)GROUP_ID, tile.open, scanned.all);
    if (closes)
        *shared_output(&stage->shared, LOCAL_ID * ITEMS + steps_to_tail(tails)) =
            finish(combine(combine(carry.in, scanned.before.state), leading));
    GROUP_BARRIER();
    store_runs(stage, bounds, out, own, scanned.all.tails, keys);
}
