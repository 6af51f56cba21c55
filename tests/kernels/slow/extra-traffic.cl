// primitive: scan-inclusive
// schedule: per-tile
// types: u32
// ops: sum
// wg: 128
// items: 15
//
// Nothing is wrong with the kernel, but its schedule reads and writes the output again.
#include "total.h"

__kernel void scan(__global const value_t *in, __global value_t *out, __global value_t *totals, ulong n)
{
    __local value_t tile[WG_SIZE * ITEMS], sums[2][WG_SIZE];
    for (uint item = 0; item < ITEMS; item++)
        tile[item * WG_SIZE + ME] = AT(FIRST + item * WG_SIZE + ME);
    barrier(CLK_LOCAL_MEM_FENCE);
    value_t mine = IDENTITY;
    for (uint item = 0; item < ITEMS; item++)
        mine = combine(mine, tile[ME * ITEMS + item]);
    uint side = 0;
    sums[side][ME] = mine;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint distance = 1; distance < WG_SIZE; distance *= 2) {
        mine = combine(ME >= distance ? sums[side][ME - distance] : IDENTITY, mine);
        sums[side ^= 1][ME] = mine;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (ME == WG_SIZE - 1)
        totals[get_group_id(0)] = mine;
    value_t running = ME > 0 ? sums[side][ME - 1] : IDENTITY;
    for (uint item = 0; item < ITEMS; item++)
        tile[ME * ITEMS + item] = running = combine(running, tile[ME * ITEMS + item]);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint item = 0; item < ITEMS; item++)
        if (FIRST + item * WG_SIZE + ME < n)
            out[FIRST + item * WG_SIZE + ME] = tile[item * WG_SIZE + ME];
}
