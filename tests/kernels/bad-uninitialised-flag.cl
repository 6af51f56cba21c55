// primitive: reduce
// schedule: per-tile
// types: u32
// ops: sum
// wg: 64
// items: 1
//
// Counts on local memory not holding one value. The sum itself is never made of anything uninitialised.
__kernel void reduce(__global const value_t *in, __global value_t *out, ulong n)
{
    __local uint done[WG_SIZE];
    ulong first = get_group_id(0) * WG_SIZE;
    if (get_local_id(0) == 0) {
        value_t sum = 0;
        for (uint i = 0; i < WG_SIZE && first + i < n; i++) {
            if (((volatile __local uint *)done)[i] != 0x01010101)
                sum += in[first + i];
        }
        out[get_group_id(0)] = sum;
    }
}
