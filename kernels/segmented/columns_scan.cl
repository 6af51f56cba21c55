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
    return make_job(inputs_from(in, place_of(matrix, 0, matrix.column)), matrix.lines,
                    DIRECTION * (long)matrix.inner, (uint)tiles, totals);
}

FUNCTION void store_span(LOCAL stage_t *stage, GLOBAL out_t *out, matrix_t matrix, ulong top,
                         const item_t *items, walk_t walk)
{
#if STAGED
    if (LANE < LANES) {
        UNROLL
        for (uint i = 0; i < ITEMS; i++) // reading them again leaves the registers to the look-back
            stage->shared[STAGED_AT(i)].out = finish(take_step(&walk, stage->shared[STAGED_AT(i)].item));
    }
    GROUP_BARRIER();
    uint count = count_staged(matrix, top);
    out += place_of(matrix, top, LOCAL_ID);
    UNROLL
    for (uint i = 0; i < ITEMS; i++)
        if (i < count)
            out[DIRECTION * i * WG_SIZE] = stage->shared[i * WG_SIZE + LOCAL_ID].out;
#else
    ulong line = top + LANE * ITEMS;
    uint count = matrix.has_column ? lines_from(matrix, line, ITEMS) : 0;
    out += place_of(matrix, line, matrix.column);
    UNROLL
    for (uint i = 0; i < ITEMS; i++, out += DIRECTION * (long)matrix.inner) {
        out_t output = finish(take_step(&walk, items[i]));
        if (i < count)
            *out = output;
    }
#endif
}

FUNCTION flags_t own_flags(matrix_t matrix)
{
    return even_flags(matrix.length, (matrix.tile * TILE_LINES + LANE * ITEMS) % matrix.length);
}

// Loads the group's tile and posts its totals.
FUNCTION scanned_t open_tile(LOCAL stage_t *stage, inputs_t in, matrix_t matrix, scan_job_t job,
                             item_t *items)
{
    load_span(stage, in, matrix, matrix.tile * TILE_LINES, items);
    if (AHEAD > 0) { // as in flat/strips_scan.cl
        matrix_t later = make_matrix((uint)GROUP_ID + AHEAD, matrix.lines, matrix.length, matrix.inner);
        prefetch_lines(in, later, later.tile * TILE_LINES);
    }
    scanned_t scanned = scan_pairs(stage, items, own_flags(matrix));
    if (CROSSES_TILES && matrix.has_column && LANE == 0)
        post_tile_total(job, (uint)matrix.tile, scanned.all.state);
    return scanned;
}

KERNEL scan(INPUT_ARRAYS, ARRAY(out_t, out), ulong lines, ulong length, ulong inner,
            ARRAY(status_word_t, status), ulong epoch)
{
    inputs_t inputs = SOUGHT_INPUTS;
    SHARED stage_t stage;
    matrix_t matrix = make_matrix((uint)GROUP_ID, lines, length, inner);
    scan_job_t job = column_job(inputs, matrix, SEEK(status), epoch);
    job.is_apart = ARE_APART(inputs.values, out + out_offset / OUT_BYTES);
    ulong top = matrix.tile * TILE_LINES;

    item_t items[ITEMS];
    scanned_t scanned = open_tile(&stage, inputs, matrix, job, items);
    carry_t carry = last_carry(identity());
#if CROSSES_TILES
    range_t open = {top - top % length, top - top % length + length};
    carry = find_carry(&stage.block, job, (uint)matrix.tile, open, scanned.all, matrix.has_column);
#endif
    store_span(&stage, SEEK(out), matrix, top, items, start_walk(own_flags(matrix), carry, scanned));
}

#if TOTALS_FIRST // as in flat/strips_scan.cl
KERNEL post_totals(INPUT_ARRAYS, ARRAY(out_t, out), ulong lines, ulong length, ulong inner,
                   ARRAY(status_word_t, status), ulong epoch)
{
    inputs_t inputs = SOUGHT_INPUTS;
    SHARED stage_t stage;
    matrix_t matrix = make_matrix((uint)GROUP_ID, lines, length, inner);
    item_t items[ITEMS];
    open_tile(&stage, inputs, matrix, column_job(inputs, matrix, SEEK(status), epoch), items);
}
#endif
