// primitive: reduce
// schedule: per-tile
// types: u32
// ops: max
// wg: 512
// items: 8
//
// Each warp reads the whole tile.
#include "total.h"

__kernel void reduce(__global const value_t *in, __global value_t *out, ulong n)
{
    __local value_t room[WG_SIZE];
    value_t mine = IDENTITY;
    for (uint item = 0; item < ITEMS * WG_SIZE / 32; item++)
        mine = combine(mine, AT(FIRST + item * 32 + ME % 32)); // planted
    ADD_UP(room, mine)
    if (ME == 0)
        out[get_group_id(0)] = room[0];
}
