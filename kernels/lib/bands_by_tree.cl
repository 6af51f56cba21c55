// scan_bands and fold_band of bands.cl, for states that are costly to combine. A rake would take them one
// after another, and Sklansky's scan (warp.cl) takes a few steps in which half of the bands work.

FUNCTION scanned_t scan_bands(LOCAL bands_t *exchange, part_t mine)
{
    LOCAL part_t *cells = exchange->bands + COLUMN;
    cells[BAND * WIDTH] = mine;
    GROUP_BARRIER();
    NO_UNROLL
    for (uint distance = 1; distance < BANDS; distance *= 2) {
        uint in_run = BAND & (distance - 1), upper_run = 2 * (BAND - in_run) + distance;
        if (upper_run + in_run < BANDS)
            cells[(upper_run + in_run) * WIDTH] =
                join_parts(cells[(upper_run - 1) * WIDTH], cells[(upper_run + in_run) * WIDTH]);
        GROUP_BARRIER();
    }
    scanned_t scanned = {BAND > 0 ? cells[(BAND - 1) * WIDTH] : make_part(identity(), false),
                         cells[(BANDS - 1) * WIDTH]};
    GROUP_BARRIER(); // before the next call writes the cells
    return scanned;
}

// The finished subtrees, one for each bit that is set in the number of bands so far.
typedef struct {
    part_t subtrees[10];
} band_fold_t;

FUNCTION state_t fold_band(band_fold_t *fold, uint band, part_t part)
{
    NO_UNROLL
    for (uint level = 0; 1u << level < BANDS; level++) {
        if (band >> level & 1)
            part = join_parts(fold->subtrees[level], part);
        else if ((band + 1) % (1u << level) == 0)
            fold->subtrees[level] = part;
    }
    return part.state;
}
