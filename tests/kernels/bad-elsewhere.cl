// primitive: reduce
// schedule: per-tile
// types: u32
// ops: sum
// wg: 64
// items: 1
//
// Stands for a kernel that is right on one runtime only. Oclgrind has nothing to report but the wrong result.
__kernel void reduce(__global const value_t *in, __global value_t *out, ulong n)
{
    ulong first = get_group_id(0) * WG_SIZE;
    if (get_local_id(0) == 0) {
        value_t sum = SCANBENCH_ON_OCLGRIND;
        for (uint i = 0; i < WG_SIZE && first + i < n; i++)
            sum += in[first + i];
        out[get_group_id(0)] = sum;
    }
}
