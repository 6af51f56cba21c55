// Totals the short segments of a round of ragged vectors (line_ends.cl). Finding such a segment costs more
// than its elements do, so a work-item goes down several of its columns at once.
#include "matrix/line_ends.cl"

#define COLUMNS_AT_ONCE 4

// Segment number `i` of a round, in a column. Its index holds unless it began above the tile.
FUNCTION run_t run_of_listed(LOCAL const line_ends_t *ends, run_t column, uint i)
{
    uint to = ends->lines[i + 1], from = min((uint)ends->lines[i], to);
    run_t run = run_after(column, (int)from);
    run.count = to - from, run.index = REVERSE ? (long)run.count - 1 : 0;
    return run;
}

FUNCTION void fold_columns(run_t run, uint lines, const uint *columns, folded_t *folded)
{
    UNROLL_ALL
    for (uint k = 0; k < COLUMNS_AT_ONCE; k++)
        fold_batch(run_beside(run, columns[k]), whole_batch(lines, false), &folded[k]);
}

FUNCTION void reduce_columns(run_t run, const uint *columns, GLOBAL out_t *out)
{
    folded_t folded[COLUMNS_AT_ONCE];
    UNROLL_ALL
    for (uint k = 0; k < COLUMNS_AT_ONCE; k++)
        folded[k] = nothing_folded(run, 0);
    run_t rest = run;
    NO_UNROLL
    for (uint left = run.count / 2; left > 0; left--, rest = run_after(rest, 2))
        fold_columns(rest, 2, columns, folded);
    if (run.count % 2)
        fold_columns(rest, 1, columns, folded);
    UNROLL_ALL
    for (uint k = 0; k < COLUMNS_AT_ONCE; k++)
        out[columns[k]] = finish(state_of_draft(draft_of(run, folded[k])));
}

// Takes the segments of up to `most` lines, but for the first. `lines` is the tile's first column, and `out`
// is that column's output for the round's first segment. The next segment's lies `step` further on.
FUNCTION void reduce_short_vectors(LOCAL const line_ends_t *ends, run_t lines, uint width, uint most,
                                   GLOBAL out_t *out, long step)
{
    // Neighbours take neighbouring columns. The last few may be taken twice, so that no store needs a branch.
    uint apart = (width + COLUMNS_AT_ONCE - 1) / COLUMNS_AT_ONCE, columns[COLUMNS_AT_ONCE];
    UNROLL_ALL
    for (uint k = 0; k < COLUMNS_AT_ONCE; k++)
        columns[k] = min(k * apart, width - apart);
    uint lanes = WG_SIZE / apart, lane = LOCAL_ID / apart, column = LOCAL_ID % apart;
    uint count = lane < lanes ? ends->count : 0;
    lines = run_beside(lines, column), out += column + (lane + 1) * step;
    NO_UNROLL
    for (uint i = lane + 1; i < count; i += lanes, out += lanes * step) {
        run_t run = run_of_listed(ends, lines, i);
        if (run.count <= most)
            reduce_columns(run, columns, out);
    }
}
