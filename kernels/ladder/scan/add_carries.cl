// The last pass of a scan by tiles. Each tile has been scanned alone, and `carries` holds the exclusive
// scan of the tiles' totals: what lies before each of them.
// The output holds unfinished states until then, so the two must be of one type.
#include "ladder/level.cl"

KERNEL add_carries(ARRAY(state_t, out), ARRAY(const state_t, carries), ulong n)
{
    SEEK(out);
    SEEK(carries);
    state_t carry = carries[GROUP_ID];
    UNROLL
    for (uint item = 0; item < ITEMS; item++) {
        ulong index = GROUP_ID * TILE + item * WG_SIZE + LOCAL_ID;
        if (index < n)
            out[index] = combine(carry, out[index]);
    }
}
