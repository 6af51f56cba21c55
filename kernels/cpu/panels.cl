// Scan and reduce down the columns of an outer x length x inner array, for CPUs.
//
// A work-group is one work-item. It takes a panel of up to WIDTH columns and goes down it a line at a time,
// with a total for each column, so that compilers vectorize across the columns.
// When the panels are too few to keep every core busy, each is split into blocks of lines, and a first launch
// totals the blocks.
// Traffic: 2n for a scan, or 3n when it is split; n for a reduction.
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
    ulong outer, length, inner, blocks;
} matrix_t;

typedef struct {
    ulong slab, block, column;
    uint width;
} panel_t;

FUNCTION ulong count_panels(matrix_t matrix)
{
    return matrix.outer * matrix.blocks * divide_up(matrix.inner, WIDTH);
}

FUNCTION panel_t panel_at(matrix_t matrix, ulong number)
{
    ulong across = divide_up(matrix.inner, WIDTH), column = number % across * WIDTH;
    panel_t panel = {number / across / matrix.blocks, number / across % matrix.blocks, column,
                     (uint)min(matrix.inner - column, (ulong)WIDTH)};
    return panel;
}

FUNCTION ulong first_total(matrix_t matrix, panel_t panel, ulong block)
{
    return (panel.slab * matrix.blocks + block) * matrix.inner + panel.column;
}

FUNCTION void start_sums(panel_t panel, accumulator_t *sums)
{
    for (uint i = 0; i < panel.width; i++)
        sums[i] = accumulator_of(identity());
}

// Each column's total of the first `blocks` blocks. A scan takes them as a plain chain, so that each block
// starts where the one before it ends.
FUNCTION void join_blocks(matrix_t matrix, panel_t panel, GLOBAL const state_t *totals, ulong blocks,
                          accumulator_t *sums)
{
    start_sums(panel, sums);
    for (ulong block = 0; block < blocks; block++) {
        for (uint i = 0; i < panel.width; i++) {
            state_t total = totals[first_total(matrix, panel, block) + i];
            if (REDUCES)
                accumulate(&sums[i], total);
            else
                sums[i].total = combine(sums[i].total, total);
        }
    }
}

FUNCTION ulong place_of(matrix_t matrix, panel_t panel, ulong index)
{
    return (panel.slab * matrix.length + index) * matrix.inner + panel.column;
}

FUNCTION state_t column_total(inputs_t in, matrix_t matrix, panel_t panel, uint column, ulong top, uint lines)
{
    ulong index = MIRROR(top, matrix.length);
    return run_total(inputs_from(in, place_of(matrix, panel, index) + column), DIRECTION * (long)matrix.inner,
                     lines, (long)index, DIRECTION);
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
            ulong place = place_of(matrix, panel, index);
            for (uint i = 0; i < panel.width; i++) {
                item_t item = item_at(in, place + i);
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

// Each group takes a run of the panels.
#define FOR_OWN_PANELS(number, count)                                            \
    for (ulong share = divide_up(count, GROUP_COUNT), number = GROUP_ID * share; \
         number < min(count, (GROUP_ID + 1) * share); number++)

#define PARAMETERS                                                                         \
    INPUT_ARRAYS, ARRAY(out_t, out), ulong outer, ulong length, ulong inner, ulong blocks, \
        ARRAY(state_t, totals)

KERNEL total_blocks(PARAMETERS)
{
    inputs_t inputs = SOUGHT_INPUTS;
    SEEK_STATES(totals);
    matrix_t matrix = {outer, length, inner, blocks};
    accumulator_t sums[WIDTH];
    FOR_OWN_PANELS(number, count_panels(matrix))
    {
        panel_t panel = panel_at(matrix, number);
        if (!REDUCES && panel.block + 1 == blocks) // nothing comes after it
            continue;
        go_down(inputs, out, matrix, panel, 0, sums);
        for (uint i = 0; i < panel.width; i++)
            totals[first_total(matrix, panel, panel.block) + i] = sums[i].total;
    }
}

KERNEL finish_panels(PARAMETERS)
{
    inputs_t inputs = SOUGHT_INPUTS;
    SEEK(out);
    SEEK_STATES(totals);
    matrix_t matrix = {outer, length, inner, blocks};
    accumulator_t carries[WIDTH], sums[WIDTH];
    bool is_totalled = REDUCES && blocks > 1;
    FOR_OWN_PANELS(number, count_panels(matrix))
    {
        panel_t panel = panel_at(matrix, number);
        if (is_totalled && panel.block > 0)
            continue;
        join_blocks(matrix, panel, totals, is_totalled ? blocks : panel.block, REDUCES ? sums : carries);
        if (!is_totalled)
            go_down(inputs, out, matrix, panel, REDUCES ? 0 : carries, sums);
        for (uint i = 0; REDUCES && i < panel.width; i++)
            out[panel.slab * inner + panel.column + i] = finish(sums[i].total);
    }
}
