// Scan by doubling, in local memory.
//
// At each step every element takes in the one `distance` before it, and the distance doubles. That is
// log2(TILE) steps, half of what Blelloch's tree needs, and neighbours read neighbours, so there are no bank
// conflicts. But every element works at every step: n log n operations, where the tree does 2n.
// The host then scans the tiles' totals, and add_carries puts them in front of each tile.
// Traffic: 4n. Hillis and Steele, Data Parallel Algorithms (1986).
#include "ladder/scan/add_carries.cl"

KERNEL scan_tiles(ARRAY(const in_t, in), ARRAY(state_t, out), ARRAY(state_t, totals), ulong n,
                  ulong inclusive, ulong level)
{
    SEEK(in);
    SEEK(out);
    SEEK(totals);
    // Each step reads one copy and writes the other, so it needs one barrier, not two.
    SHARED state_t copies[2][TILE];
    ulong first = GROUP_ID * TILE;
    for (uint place = LOCAL_ID; place < TILE; place += WG_SIZE)
        copies[0][place] = load_state(in, first + place, n, level);

    // The host defines STEPS, which is log2(TILE) rounded up.
    for (uint step = 0; step < STEPS; step++) {
        GROUP_BARRIER();
        LOCAL const state_t *from = copies[step % 2];
        uint distance = 1u << step;
        for (uint place = LOCAL_ID; place < TILE; place += WG_SIZE)
            copies[1 - step % 2][place] =
                place >= distance ? combine(from[place - distance], from[place]) : from[place];
    }
    GROUP_BARRIER();

    LOCAL const state_t *scanned = copies[STEPS % 2];
    for (uint place = LOCAL_ID; place < TILE && first + place < n; place += WG_SIZE)
        out[first + place] = inclusive ? scanned[place] : place > 0 ? scanned[place - 1] : identity();
    if (LOCAL_ID == 0)
        totals[GROUP_ID] = scanned[TILE - 1];
}
