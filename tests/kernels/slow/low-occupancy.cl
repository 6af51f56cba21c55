// primitive: reduce
// schedule: per-tile
// types: u32
// ops: sum
// wg: 32
// items: 8
//
// A small group takes so much local memory that few fit.
#include "total.h"

__kernel void reduce(__global const value_t *in, __global value_t *out, ulong n)
{
    __local value_t room[10000]; // planted
    value_t mine = IDENTITY;
    for (uint item = 0; item < ITEMS; item++)
        mine = combine(mine, AT(FIRST + item * WG_SIZE + ME));
    room[9999 - ME] = mine;
    barrier(CLK_LOCAL_MEM_FENCE);
    mine = room[9999 - (ME ^ 1)];
    ADD_UP(room, mine)
    if (ME == 0)
        out[get_group_id(0)] = room[0];
}
