// Single-pass scan down columns, for any GPU. Each column of a tile (columns.cl) takes the steps of
// tiles_scan.cl on its own: a block scan of its lanes' pairs, a look-back, and a walk. Traffic: 2n.
#include "segmented/columns.cl"
#include "segmented/look_back.cl"

// The slots of a tile's columns lie side by side.
FUNCTION scan_job_t column_job(inputs_t in, matrix_t matrix, GLOBAL status_word_t *status, ulong epoch)
{
    ulong tiles = divide_up(matrix.lines, TILE_LINES);
    status_t all = {status, (uint)epoch},
             totals = skip_slots(all, (matrix.column - COLUMN) * 2 * tiles + COLUMN);
    return make_job(inputs_at(in, matrix, 0, matrix.column), matrix.lines, input_stride(matrix), (uint)tiles,
                    totals);
}

// The lines that lie in no segment keep their outputs.
FUNCTION void store_span(LOCAL stage_t *stage, GLOBAL out_t *out, matrix_t matrix, ulong top,
                         const item_t *items, walk_t walk)
{
    range_t covered = covered_places(matrix.bounds);
#if STAGED
    if (LANE < LANES) {
        UNROLL
        for (uint i = 0; i < ITEMS; i++) // reading them again leaves the registers to the look-back
            stage->shared[STAGED_AT(i)].out = finish(take_step(&walk, stage->shared[STAGED_AT(i)].item));
    }
    GROUP_BARRIER();
    uint skipped = RAGGED ? count_staged(covered.begin, top) : 0, count = count_staged(covered.end, top);
    out += place_of(matrix, top, LOCAL_ID);
    UNROLL
    for (uint i = 0; i < ITEMS; i++)
        if (i >= skipped && i < count)
            out[DIRECTION * i * WG_SIZE] = stage->shared[i * WG_SIZE + LOCAL_ID].out;
#else
    ulong line = top + LANE * ITEMS;
    uint skipped = lines_before(covered.begin, line, ITEMS);
    uint count = matrix.has_column ? lines_before(covered.end, line, ITEMS) : 0;
    out += place_of(matrix, line, matrix.column);
    UNROLL
    for (uint i = 0; i < ITEMS; i++, out += DIRECTION * (long)matrix.inner) {
        out_t output = finish(take_step(&walk, items[i]));
        if (i >= skipped && i < count)
            *out = output;
    }
#endif
}

FUNCTION flags_t own_flags(matrix_t matrix)
{
    ulong line = matrix.tile * TILE_LINES + LANE * ITEMS;
    return span_flags(matrix, segment_at(matrix.bounds, line), line);
}

// Loads the group's tile and posts its totals.
FUNCTION scanned_t open_tile(LOCAL stage_t *stage, inputs_t in, matrix_t matrix, scan_job_t job,
                             item_t *items, flags_t *flags)
{
    load_span(stage, in, matrix, matrix.tile * TILE_LINES, items);
    if (AHEAD > 0) { // as in flat/strips_scan.cl
        matrix_t later = make_matrix((uint)GROUP_ID + AHEAD, matrix.bounds, matrix.inner);
        prefetch_lines(in, later, later.tile * TILE_LINES);
    }
    *flags = own_flags(matrix);
    scanned_t scanned = scan_pairs(stage, items, *flags);
    if (CROSSES_TILES && matrix.has_column && LANE == 0)
        post_tile_total(job, (uint)matrix.tile, scanned.all.state);
    return scanned;
}

KERNEL scan(INPUT_ARRAYS, ARRAY(out_t, out), BOUNDS_PARAMETERS, ulong inner, ARRAY(status_word_t, status),
            ulong epoch)
{
    inputs_t inputs = SOUGHT_INPUTS;
    SHARED stage_t stage;
    bounds_t bounds = BOUNDS(0);
    matrix_t matrix = make_matrix((uint)GROUP_ID, bounds, inner);
    scan_job_t job = column_job(inputs, matrix, SEEK(status), epoch);
    job.is_apart = ARE_APART(inputs.values, out + out_offset / OUT_BYTES);
    ulong top = matrix.tile * TILE_LINES;

    item_t items[ITEMS];
    flags_t flags;
    scanned_t scanned = open_tile(&stage, inputs, matrix, job, items, &flags);
    carry_t carry = last_carry(identity());
#if CROSSES_TILES
    range_t open = segment_at(bounds, top).places;
    carry = find_carry(&stage.block, job, (uint)matrix.tile, open, scanned.all, matrix.has_column);
#endif
    store_span(&stage, SEEK(out), matrix, top, items, start_walk(flags, carry, scanned));
}

#if TOTALS_FIRST // as in flat/strips_scan.cl
KERNEL post_totals(INPUT_ARRAYS, ARRAY(out_t, out), BOUNDS_PARAMETERS, ulong inner,
                   ARRAY(status_word_t, status), ulong epoch)
{
    inputs_t inputs = SOUGHT_INPUTS;
    SHARED stage_t stage;
    bounds_t bounds = BOUNDS(0);
    matrix_t matrix = make_matrix((uint)GROUP_ID, bounds, inner);
    item_t items[ITEMS];
    flags_t flags;
    open_tile(&stage, inputs, matrix, column_job(inputs, matrix, SEEK(status), epoch), items, &flags);
}
#endif
