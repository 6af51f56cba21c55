// Reduce with global memory alone.
//
// Each work-item combines RADIX neighbours into one. The host launches this again on the results until one
// is left, so the end of a launch is the only synchronisation, and no local memory is used.
// Traffic: n (RADIX + 1) / (RADIX - 1), which is 3n at radix 2. The lanes of a warp read RADIX elements
// apart. This is the up-sweep of Blelloch, Prefix Sums and Their Applications (1990).
#include "lib/value.cl"

KERNEL reduce_tiles(ARRAY(const value_t, in), ARRAY(value_t, totals), ulong n)
{
    SEEK(in);
    SEEK(totals);
    ulong first = GLOBAL_ID * RADIX;
    if (first >= n && first > 0) // an empty input still has a total
        return;
    value_t total = IDENTITY;
    UNROLL
    for (uint i = 0; i < RADIX; i++)
        total = combine(total, element_or_identity(in, first + i, n));
    totals[GLOBAL_ID] = total;
}
