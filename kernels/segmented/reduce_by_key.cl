// How tiles_scan.cl ends a reduction by key. The tally of the earlier tiles (tile_runs.cl) says where a
// tile's runs go. Neighbouring work-items take neighbouring runs, so that their stores coalesce.

// A barrier must follow.
FUNCTION void rank_tails(LOCAL tile_runs_t *runs)
{
    uint rake = LOCAL_ID / RAKE, rank = 0;
    for (uint earlier = 0; earlier < rake; earlier++)
        rank += runs->rakes[earlier];
    for (uint earlier = rake * RAKE; earlier < LOCAL_ID; earlier++)
        rank += runs->counts[earlier];
    runs->ranks[LOCAL_ID] = (ushort)rank;
}

// Bisects the work-items, and then the flags of one. A list of the tails would take half as much room as the
// tile, and fewer tiles would be in flight.
FUNCTION uint place_of_tail(LOCAL const tile_runs_t *runs, uint rank)
{
    uint item = 0;
    UNROLL_ALL
    for (uint left = WG_SIZE; left > 1; left -= left / 2)
        item += runs->ranks[item + left / 2] <= rank ? left / 2 : 0;
    rank -= runs->ranks[item];
    return item * ITEMS + place_of_flag(tails_of(runs, item), ITEMS, rank);
}

// Some of a work-item's tails, WG_SIZE apart. A copy would wait for its key, so several are loaded before any
// is stored.
#define RUNS_AT_ONCE 4

typedef struct {
    uint places[RUNS_AT_ONCE];
    index_t keys[RUNS_AT_ONCE];
} picked_t;

// The padding before the array counts as run -1, which has no key.
FUNCTION bool is_stored(LOCAL const tile_runs_t *runs, bounds_t bounds, uint base, uint rank)
{
    return rank < runs->own[COUNT] && (rank > 0 || base >= bounds.first);
}

FUNCTION picked_t pick_runs(LOCAL const tile_runs_t *runs, bounds_t bounds, uint base, uint first)
{
    picked_t picked = {{0}, {0}};
    UNROLL_ALL
    for (uint i = 0; i < RUNS_AT_ONCE; i++) {
        if (is_stored(runs, bounds, base, first + i * WG_SIZE + LOCAL_ID)) {
            picked.places[i] = place_of_tail(runs, first + i * WG_SIZE + LOCAL_ID);
            picked.keys[i] = bounds.keys[base + picked.places[i] - bounds.first];
        }
    }
    return picked;
}

// Writes the key of each tail, and the output that lies there. The first of them have been picked.
FUNCTION void store_runs(LOCAL const tile_runs_t *runs, LOCAL shared_tile_t *shared, bounds_t bounds,
                         GLOBAL out_t *out, uint base, picked_t picked)
{
    uint count = runs->own[COUNT], before = runs->before[COUNT] - (bounds.first > 0);
    NO_UNROLL
    for (uint first = 0; first < count; first += RUNS_AT_ONCE * WG_SIZE) {
        if (first > 0)
            picked = pick_runs(runs, bounds, base, first);
        UNROLL_ALL
        for (uint i = 0; i < RUNS_AT_ONCE; i++) {
            uint rank = first + i * WG_SIZE + LOCAL_ID;
            if (is_stored(runs, bounds, base, rank)) {
                out[before + rank] = *shared_output(shared, picked.places[i]);
                bounds.run_keys[before + rank] = picked.keys[i];
            }
        }
    }
    if (GROUP_ID + 1 == GROUP_COUNT && LOCAL_ID == 0)
        *bounds.run_count = before + count;
}

// Only the first run to end in a tile needs the carry, so all else is done while the earlier tiles post.
FUNCTION void reduce_tile(LOCAL stage_t *stage, tile_t tile, scanned_t scanned, scan_job_t job,
                          bounds_t bounds, partitions_t partitions, GLOBAL out_t *out)
{
    tails_t tails = tile.flags.tails;
    bool closes = tails && !scanned.before.has_tail;
    state_t leading = identity();
    if (closes)
        FOLD_ITEMS(leading, ITEMS, i <= steps_to_tail(tails), own_item(&stage->shared, i), 0);
    if (closes ? tails & (tails - 1) : tails)
        write_outputs(stage, start_walk(tile.flags, last_carry(identity()), scanned));
    rank_tails(&stage->runs);
    GROUP_BARRIER();
    picked_t picked = pick_runs(&stage->runs, bounds, (uint)tile.base, 0);
    find_open_segment(stage, bounds, partitions, &tile);
    carry_t carry = find_carry(&stage->block, job, (uint)GROUP_ID, tile.open, scanned.all);
    if (closes)
        *shared_output(&stage->shared, LOCAL_ID * ITEMS + steps_to_tail(tails)) =
            finish(combine(combine(carry.in, scanned.before.state), leading));
    GROUP_BARRIER();
    store_runs(&stage->runs, &stage->shared, bounds, out, (uint)tile.base, picked);
}
