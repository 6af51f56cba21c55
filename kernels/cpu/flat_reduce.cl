// Reduce for CPUs: a work-group is one work-item, which totals a contiguous chunk with vector instructions.
// A second launch, of one work-item, combines the chunks' totals. Traffic: n.
#include "core/initial_and_total.cl"
#include "cpu/chunk.cl"

KERNEL total_chunks(INPUT_ARRAYS, ARRAY(state_t, totals), ARRAY(out_t, out),
                    ulong n INITIAL_AND_TOTAL_PARAMETERS)
{
    SEEK_STATES(totals);
    SEEK(out);
    range_t array = {0, n};
    ulong base = GROUP_ID * ITEMS;
    state_t total = span_total(SOUGHT_INPUTS, array, base, base + chunk_length(GROUP_ID, n));
    if (GROUP_COUNT == 1)
        finish_reduction(INITIAL_AND_TOTAL, out, total);
    else
        totals[GROUP_ID] = total;
}

// Pairs neighbours level by level, so that the error of a float sum grows only with the tree's height.
KERNEL join_chunks(ARRAY(state_t, totals), ARRAY(out_t, out), ulong count INITIAL_AND_TOTAL_PARAMETERS)
{
    SEEK_STATES(totals);
    SEEK(out);
    for (ulong distance = 1; distance < count; distance *= 2)
        for (ulong left = 0; left + distance < count; left += 2 * distance)
            totals[left] = combine(totals[left], totals[left + distance]);
    finish_reduction(INITIAL_AND_TOTAL, out, totals[0]);
}
