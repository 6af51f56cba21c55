// primitive: reduce
// schedule: per-tile
// types: u32
// ops: sum
// wg: 512
// items: 4
//
// The group adds up each row of its tile on its own.
#include "total.h"

__kernel void reduce(__global const value_t *in, __global value_t *out, ulong n)
{
    __local value_t room[WG_SIZE];
    value_t mine = IDENTITY;
    for (uint item = 0; item < ITEMS; item++) {
        ADD_UP(room, AT(FIRST + item * WG_SIZE + ME)) // planted
        mine = ME == 0 ? combine(mine, room[0]) : IDENTITY;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    ADD_UP(room, mine)
    if (ME == 0)
        out[get_group_id(0)] = room[0];
}
