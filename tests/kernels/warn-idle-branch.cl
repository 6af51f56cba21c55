// primitive: scan-inclusive
// schedule: per-tile
// types: i32
// ops: max
// wg: 64
// items: 1
//
// Work-items past n branch on uninitialised values, and store nothing.
__kernel void scan(__global const int *in, __global int *out, __global int *totals, ulong n)
{
    __local int tile[WG_SIZE];
    size_t index = get_global_id(0), me = get_local_id(0);
    if (index < n)
        tile[me] = in[index];
    barrier(CLK_LOCAL_MEM_FENCE);
    int best = tile[0];
    for (size_t i = 1; i <= me; i++)
        if (tile[i] > best)
            best = tile[i];
    if (index < n)
        out[index] = best;
    if (index == n - 1 || (index < n && me == WG_SIZE - 1))
        totals[get_group_id(0)] = best;
}
