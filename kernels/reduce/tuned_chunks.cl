// Reduce for CPUs: a work-group is one work-item, which totals a contiguous chunk with vector instructions.
// The host launches it again on the totals. Traffic: n.
#include "lib/vector.cl"

KERNEL reduce_tiles(ARRAY(const value_t, in), ARRAY(value_t, totals), ulong n)
{
    SEEK(in);
    SEEK(totals);
    totals[GROUP_ID] = chunk_total(in + GROUP_ID * ITEMS, chunk_length(GROUP_ID, n));
}
