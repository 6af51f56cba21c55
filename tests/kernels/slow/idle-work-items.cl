// primitive: reduce
// schedule: per-tile
// types: u32
// ops: sum
// wg: 128
// items: 16
//
// One work-item in 32 does all the loading.
#include "total.h"

__kernel void reduce(__global const value_t *in, __global value_t *out, ulong n)
{
    __local value_t room[WG_SIZE];
    value_t mine = IDENTITY;
    for (uint item = 0; item < ITEMS * 32 && ME % 32 == 0; item++)
        mine = combine(mine, AT(FIRST + ME * ITEMS + item)); // planted
    ADD_UP(room, mine)
    if (ME == 0)
        out[get_group_id(0)] = room[0];
}
