// Reduce for CPUs: a work-group is one work-item, which totals a contiguous chunk with vector instructions.
// A second launch, of one work-item, combines the chunks' totals. Traffic: n.
#include "lib/chunk.cl"
#include "lib/extras.cl"

KERNEL total_chunks(INPUT_ARRAYS, ARRAY(state_t, totals), ARRAY(out_t, out), ulong n EXTRA_PARAMETERS)
{
    SEEK_STATES(totals);
    SEEK(out);
    state_t total = chunk_total(SOUGHT_INPUTS, n, GROUP_ID);
    if (GROUP_COUNT == 1)
        finish_reduction(EXTRAS, out, total);
    else
        totals[GROUP_ID] = total;
}

// Pairs neighbours level by level, so that the error of a float sum grows only with the tree's height.
KERNEL join_chunks(ARRAY(state_t, totals), ARRAY(out_t, out), ulong count EXTRA_PARAMETERS)
{
    SEEK_STATES(totals);
    SEEK(out);
    for (ulong distance = 1; distance < count; distance *= 2)
        for (ulong left = 0; left + distance < count; left += 2 * distance)
            totals[left] = combine(totals[left], totals[left + distance]);
    finish_reduction(EXTRAS, out, totals[0]);
}
