// Reduce with global memory alone.
//
// Each work-item combines RADIX neighbours into one. The host launches this again on the results until one
// is left, so the end of a launch is the only synchronisation, and no local memory is used.
// Traffic: n (RADIX + 1) / (RADIX - 1), which is 3n at radix 2. The lanes of a warp read RADIX elements
// apart. This is the up-sweep of Blelloch, Prefix Sums and Their Applications (1990).
#include "ladder/level.cl"

KERNEL reduce_tiles(ARRAY(const in_t, in), ARRAY(out_t, totals), ulong n, ulong level)
{
    SEEK(in);
    SEEK(totals);
    ulong first = GLOBAL_ID * RADIX;
    if (first >= n && first > 0) // an empty input still has a total
        return;
    state_t total = identity();
    UNROLL
    for (uint i = 0; i < RADIX; i++)
        total = combine(total, load_state(in, first + i, n, level));
    store_state(totals, GLOBAL_ID, total, n <= RADIX);
}
