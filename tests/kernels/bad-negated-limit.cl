// primitive: reduce
// schedule: per-tile
// types: i32
// ops: min
// wg: 64
// items: 1
//
// Finds a minimum as the maximum of the negated values, but the lowest int has no negation.
__kernel void reduce(__global const int *in, __global int *out, ulong n)
{
    ulong first = get_group_id(0) * WG_SIZE;
    if (get_local_id(0) == 0) {
        int best = -INT_MAX;
        for (uint i = 0; i < WG_SIZE && first + i < n; i++)
            best = max(best, as_int(0u - as_uint(in[first + i])));
        out[get_group_id(0)] = -best;
    }
}
