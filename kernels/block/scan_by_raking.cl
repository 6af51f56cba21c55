// block/scan.cl by raking. A few lanes each scan RAKE of the pairs, and everybody then combines those few
// totals (Merrill and Grimshaw, Parallel Scan for Stream Architectures, 2009).

#define LANE_CELL(lane) ((lane) + (lane) / RAKE) // a gap keeps rakes in their own banks

// Leaves in each lane's cell what lies before it in its rake.
FUNCTION scanned_t block_scan(LOCAL block_scan_t *block, pair_t mine)
{
    WRITE_CELL(block->lanes[LANE_CELL(LANE)], mine);
    GROUP_BARRIER();
    if (LANE < RAKES) {
        LOCAL block_cell_t *cells = block->lanes + LANE_CELL(LANE * RAKE);
        pair_t running = make_pair(identity(), false);
        UNROLL
        for (uint i = 0; i < RAKE && i < LANES; i++) {
            if (LANES % RAKE == 0 || LANE * RAKE + i < LANES) {
                pair_t next = READ_CELL(cells[i]);
                WRITE_CELL(cells[i], running);
                running = combine_pairs(running, next);
            }
        }
        WRITE_CELL(block->rakes[LOCAL_ID], running);
    }
    GROUP_BARRIER();
    scanned_t scanned;
    scanned.before = scanned.all = make_pair(identity(), false);
    UNROLL
    for (uint rake = 0; rake < RAKES; rake++) {
        if (rake == LANE / RAKE)
            scanned.before = scanned.all;
        scanned.all = combine_pairs(scanned.all, READ_CELL(block->rakes[rake]));
    }
    pair_t in_rake = READ_CELL(block->lanes[LANE_CELL(LANE)]);
#if FLOAT_SUM
    scanned.after = mine.tails ? NO_LIMIT : combine_pairs(scanned.before, combine_pairs(in_rake, mine)).state;
#endif
    scanned.before = combine_pairs(scanned.before, in_rake);
    return scanned;
}

// These two read what a block_scan with no tails has left. This is the total of the rakes before a lane's.
FUNCTION state_t before_rake(LOCAL const block_scan_t *block, uint lane)
{
    state_t total = identity();
    UNROLL
    for (uint rake = 0; rake < RAKES; rake++)
        total = rake < lane / RAKE ? combine(total, block->rakes[rake].state) : total;
    return total;
}

// What `all` would have been if a lane had brought `state`, and the later ones nothing.
FUNCTION state_t total_up_to(LOCAL const block_scan_t *block, uint lane, state_t state)
{
    return combine(before_rake(block, lane), combine(block->lanes[LANE_CELL(lane)].state, state));
}

typedef struct {
    pair_t rakes_before, rake;
} fold_t;

FUNCTION state_t fold_lane(fold_t *fold, uint lane, pair_t pair)
{
    if (lane % RAKE == 0) {
        pair_t none = make_pair(identity(), false);
        fold->rakes_before = lane == 0 ? none : combine_pairs(fold->rakes_before, fold->rake);
        fold->rake = none;
    }
    fold->rake = combine_pairs(fold->rake, pair);
    return combine_pairs(fold->rakes_before, fold->rake).state;
}
