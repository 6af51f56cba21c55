// Kernels with no header, for another file to include. -D FIRST=0 makes add_tile right.
__kernel void clear(__global uint *values)
{
    values[get_global_id(0)] = 0;
}

__kernel void add_tile(__global const uint *in, __global uint *out, int n, __local uint *row)
{
    uint me = get_local_id(0), sum = 0;
    row[me] = get_global_id(0) < n ? in[get_global_id(0)] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me > 0)
        return;

    // The first work-item adds up the row.

    for (uint i = FIRST; i < get_local_size(0); i++)
        sum += row[i];
    out[get_group_id(0)] = sum;
}
