// primitive: reduce
// schedule: per-tile
// types: u32
// ops: sum
// wg: 64
// items: 16
//
// Each work-item keeps its total in local memory, and all in one bank.
#include "total.h"

__kernel void reduce(__global const value_t *in, __global value_t *out, ulong n)
{
    __local value_t room[WG_SIZE * 32];
    value_t mine = IDENTITY;
    volatile __local value_t *own = room + ME * 32;
    *own = IDENTITY;
    for (uint item = 0; item < ITEMS; item++)
        *own = combine(*own, AT(FIRST + item * WG_SIZE + ME)); // planted
    mine = *own;
    barrier(CLK_LOCAL_MEM_FENCE);
    ADD_UP(room, mine)
    if (ME == 0)
        out[get_group_id(0)] = room[0];
}
