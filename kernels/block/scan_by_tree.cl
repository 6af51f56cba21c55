// block/scan.cl for states that are costly to combine. A rake would take them one after another, and
// Sklansky's scan (warp.cl) takes a few steps in which half of the lanes work.

FUNCTION scanned_t block_scan(LOCAL block_scan_t *block, pair_t mine)
{
    LOCAL pair_t *cells = block->lanes + COLUMN;
    cells[LANE * WIDTH] = mine;
    GROUP_BARRIER();
    NO_UNROLL
    for (uint distance = 1; distance < LANES; distance *= 2) {
        uint in_run = LANE & (distance - 1), upper_run = 2 * (LANE - in_run) + distance;
        if (upper_run + in_run < LANES)
            cells[(upper_run + in_run) * WIDTH] =
                combine_pairs(cells[(upper_run - 1) * WIDTH], cells[(upper_run + in_run) * WIDTH]);
        GROUP_BARRIER();
    }
    scanned_t scanned = {LANE > 0 ? cells[(LANE - 1) * WIDTH] : make_pair(identity(), false),
                         cells[(LANES - 1) * WIDTH]};
    GROUP_BARRIER(); // before the next call writes the cells
    return scanned;
}

// The finished subtrees, one for each bit that is set in the number of lanes so far.
typedef struct {
    pair_t subtrees[10];
} fold_t;

FUNCTION state_t fold_lane(fold_t *fold, uint lane, pair_t pair)
{
    NO_UNROLL
    for (uint level = 0; 1u << level < LANES; level++) {
        if (lane >> level & 1)
            pair = combine_pairs(fold->subtrees[level], pair);
        else if ((lane + 1) % (1u << level) == 0)
            fold->subtrees[level] = pair;
    }
    return pair.state;
}
