// Scan and reduce down the columns of an outer x length x inner array, for CPUs.
//
// A work-group is one work-item. It takes a panel of up to WIDTH columns and goes down it a line at a time,
// with a total for each column, so that compilers vectorize across the columns.
// When the panels are too few to keep every core busy, each is split into blocks of lines, and a first launch
// totals the blocks.
// Traffic: 2n for a scan, or 3n when it is split; n for a reduction.
#include "lib/accumulator.cl"
#include "lib/cuts.cl"
#include "lib/item.cl"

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

// Starts each column's sum with the totals of the first `blocks` blocks.
FUNCTION void start_sums(matrix_t matrix, panel_t panel, GLOBAL const state_t *totals, ulong blocks,
                         accumulator_t *sums)
{
    for (uint i = 0; i < panel.width; i++)
        sums[i] = accumulator_of(identity());
    for (ulong block = 0; block < blocks; block++)
        for (uint i = 0; i < panel.width; i++)
            accumulate(&sums[i], totals[first_total(matrix, panel, block) + i]);
}

// Adds the panel's block to the sums, ITEMS lines at a time so that a float sum's error stays small.
FUNCTION void go_down(inputs_t in, GLOBAL out_t *out, matrix_t matrix, panel_t panel, bool scans,
                      accumulator_t *sums)
{
    ulong share = divide_up(matrix.length, matrix.blocks),
          end = min(matrix.length, (panel.block + 1) * share);
    for (ulong line = panel.block * share; line < end;) {
        state_t running[WIDTH];
        for (uint i = 0; i < panel.width; i++)
            running[i] = identity();
        for (ulong stop = min(end, line + ITEMS); line < stop; line++) {
            ulong index = MIRROR(line, matrix.length);
            ulong place = (panel.slab * matrix.length + index) * matrix.inner + panel.column;
            for (uint i = 0; i < panel.width; i++) {
                state_t after = combine(running[i], lift_item(item_at(in, place + i), (long)index));
                if (scans)
                    out[place + i] = finish(combine(sums[i].total, INCLUSIVE ? after : running[i]));
                running[i] = after;
            }
        }
        for (uint i = 0; i < panel.width; i++)
            accumulate(&sums[i], running[i]);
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
        start_sums(matrix, panel, totals, 0, sums);
        go_down(inputs, out, matrix, panel, false, sums);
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
    accumulator_t sums[WIDTH];
    bool is_totalled = REDUCES && blocks > 1;
    FOR_OWN_PANELS(number, count_panels(matrix))
    {
        panel_t panel = panel_at(matrix, number);
        if (is_totalled && panel.block > 0)
            continue;
        start_sums(matrix, panel, totals, is_totalled ? blocks : panel.block, sums);
        if (!is_totalled)
            go_down(inputs, out, matrix, panel, !REDUCES, sums);
        for (uint i = 0; REDUCES && i < panel.width; i++)
            out[panel.slab * inner + panel.column + i] = finish(sums[i].total);
    }
}
