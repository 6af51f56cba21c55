// Scan and reduce down the columns of an outer x length x inner array, for CPUs, a panel at a time
// (panel.cl).
//
// When the panels are too few to keep every core busy, each is split into blocks of lines, and a first launch
// totals the blocks.
// Traffic: 2n for a scan, or 3n when it is split; n for a reduction.
#include "cpu/panel.cl"

// The columns that lie together in memory. No panel has a gap in it.
FUNCTION ulong count_together(matrix_t matrix)
{
#if PITCHED
    return matrix.bounds.row;
#else
    return matrix.inner;
#endif
}

FUNCTION ulong count_across(matrix_t matrix)
{
    return matrix.inner / count_together(matrix) * divide_up(count_together(matrix), WIDTH);
}

FUNCTION ulong count_panels(matrix_t matrix)
{
    return matrix.bounds.segments * matrix.blocks * count_across(matrix);
}

// The slabs come in the order of the scan too, so that what is prefetched past one's end is the next.
FUNCTION panel_t panel_at(matrix_t matrix, ulong number)
{
    ulong across = count_across(matrix), together = count_together(matrix), each = divide_up(together, WIDTH);
    ulong indent = number % across % each * WIDTH;
    panel_t panel = {MIRROR(number / across / matrix.blocks, matrix.bounds.segments),
                     number / across % matrix.blocks, number % across / each * together + indent,
                     (uint)min(together - indent, (ulong)WIDTH)};
    return panel;
}

FUNCTION ulong first_total(matrix_t matrix, panel_t panel, ulong block)
{
    return (panel.slab * matrix.blocks + block) * matrix.inner + panel.column;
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

// Each group takes a run of the panels.
#define FOR_OWN_PANELS(number, count)                                            \
    for (ulong share = divide_up(count, GROUP_COUNT), number = GROUP_ID * share; \
         number < min(count, (GROUP_ID + 1) * share); number++)

#define PARAMETERS \
    INPUT_ARRAYS, ARRAY(out_t, out), BOUNDS_PARAMETERS, ulong inner, ulong blocks, ARRAY(state_t, totals)

KERNEL total_blocks(PARAMETERS)
{
    inputs_t inputs = SOUGHT_INPUTS;
    SEEK_STATES(totals);
    matrix_t matrix = {BOUNDS(0), length, inner, blocks};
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
    matrix_t matrix = {BOUNDS(0), length, inner, blocks};
    accumulator_t carries[WIDTH], sums[WIDTH];
    FOR_OWN_PANELS(number, count_panels(matrix))
    {
        panel_t panel = panel_at(matrix, number);
        GLOBAL out_t *outputs = out + panel.slab * inner + panel.column;
        if (!REDUCES) {
            join_blocks(matrix, panel, totals, panel.block, carries);
            go_down(inputs, out, matrix, panel, carries, sums);
        } else if (blocks == 1) {
            reduce_panel(inputs, outputs, matrix, panel, sums);
        } else if (panel.block == 0) {
            join_blocks(matrix, panel, totals, blocks, sums);
            for (uint i = 0; i < panel.width; i++)
                outputs[i] = finish(sums[i].total);
        }
    }
}
