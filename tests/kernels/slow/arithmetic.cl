// primitive: reduce
// schedule: per-tile
// types: u32
// ops: max
// wg: 128
// items: 16
//
// Each element is scrambled, for nothing: the mask is 0, which no compiler knows.
#include "total.h"

__kernel void reduce(__global const value_t *in, __global value_t *out, ulong n)
{
    __local value_t room[WG_SIZE];
    value_t mine = IDENTITY;
    for (uint item = 0; item < ITEMS; item++) {
        value_t value = AT(FIRST + item * WG_SIZE + ME), scramble = value;
        for (uint turn = 0; turn < 40; turn++)
            scramble = (scramble ^ scramble >> 7) * 2654435761U + turn; // planted
        mine = combine(mine, value | (scramble & (uint)(n >> 63)));
    }
    ADD_UP(room, mine)
    if (ME == 0)
        out[get_group_id(0)] = room[0];
}
