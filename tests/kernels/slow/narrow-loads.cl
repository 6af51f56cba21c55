// primitive: reduce
// schedule: per-tile
// types: u8
// ops: sum
// wg: 128
// items: 16
//
// A work-item loads one byte at a time.
#include "total.h"

__kernel void reduce(__global const value_t *in, __global value_t *out, ulong n)
{
    __local value_t room[WG_SIZE];
    value_t mine = IDENTITY;
    for (uint item = 0; item < ITEMS; item++)
        mine = combine(mine, AT(FIRST + item * WG_SIZE + ME)); // planted
    ADD_UP(room, mine)
    if (ME == 0)
        out[get_group_id(0)] = room[0];
}
