// A panel is up to WIDTH columns of one slab. A work-group is one work-item, which goes down it a line at a
// time with a total for each column, so that compilers vectorize across the columns.
#include "core/accumulator.cl"
#include "segmented/bounds.cl"

// A scan adds a run at a time, and outputs the total followed by the run so far. The run starts from what the
// total lacks. Its last output is then the next total, and a float sum does not fall from run to run.
FUNCTION draft_t start_run(accumulator_t sum)
{
#if FLOAT_SUM
    return 0 - sum.excess;
#else
    return start_draft();
#endif
}

FUNCTION void end_run(accumulator_t *sum, state_t run)
{
    state_t total = combine(sum->total, run);
#if FLOAT_SUM // which is exact only from the larger of the two (Dekker, 1971)
    state_t excess = fabs(sum->total) >= fabs(run) ? (total - sum->total) - run : (total - run) - sum->total;
    sum->excess = isfinite(total) ? excess : 0;
#endif
    sum->total = total;
}

typedef struct {
    bounds_t bounds;
    ulong length, inner, blocks;
} matrix_t;

typedef struct {
    ulong slab, block, column;
    uint width;
} panel_t;

FUNCTION void start_sums(panel_t panel, accumulator_t *sums)
{
    for (uint i = 0; i < panel.width; i++)
        sums[i] = accumulator_of(identity());
}

FUNCTION ulong place_of(matrix_t matrix, panel_t panel, ulong index)
{
    return (panel.slab * matrix.length + index) * matrix.inner + panel.column;
}

FUNCTION state_t column_total(inputs_t in, matrix_t matrix, panel_t panel, uint column, ulong top, uint lines)
{
    ulong index = MIRROR(top, matrix.length);
    return run_total(inputs_from(in, stored_place(matrix.bounds, place_of(matrix, panel, index)) + column),
                     DIRECTION * (long)stored_place(matrix.bounds, matrix.inner), lines, (long)index,
                     DIRECTION);
}

// Totals the panel's block, ITEMS lines at a time so that a float sum's error stays small. With `carries`, it
// also scans it.
FUNCTION void go_down(inputs_t in, GLOBAL out_t *out, matrix_t matrix, panel_t panel, accumulator_t *carries,
                      accumulator_t *sums)
{
    ulong share = divide_up(matrix.length, matrix.blocks),
          end = min(matrix.length, (panel.block + 1) * share);
    start_sums(panel, sums);
    for (ulong line = panel.block * share; line < end;) {
        draft_t running[WIDTH];
        state_t scanned[WIDTH];
        ulong top = line;
        for (uint i = 0; i < panel.width; i++) {
            running[i] = start_run(sums[i]);
            if (carries)
                scanned[i] = combine(carries[i].total, sums[i].total);
        }
        for (ulong stop = min(end, line + ITEMS); line < stop; line++) {
            ulong index = MIRROR(line, matrix.length);
            ulong place = place_of(matrix, panel, index), stored = stored_place(matrix.bounds, place);
            for (uint i = 0; i < panel.width; i++) {
                item_t item = item_at(in, stored + i);
                running[i] = draft_item(running[i], item, (long)index);
                if (!carries)
                    continue;
#if FLOAT_SUM
                state_t after = carries[i].total + (sums[i].total + running[i]);
#else
                state_t after = append_item(scanned[i], item, (long)index);
#endif
                out[place + i] = finish(INCLUSIVE ? after : scanned[i]);
                scanned[i] = after;
            }
        }
        for (uint i = 0; i < panel.width; i++) {
            if (is_sound(running[i])) {
                end_run(&sums[i], state_of_draft(running[i]));
            } else if (carries) { // the input may be overwritten by now, so the scan goes on from where it is
                carries[i] = accumulator_of(scanned[i]);
                sums[i] = accumulator_of(identity());
            } else {
                end_run(&sums[i], column_total(in, matrix, panel, i, top, (uint)(line - top)));
            }
        }
    }
}
