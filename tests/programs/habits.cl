// A reduction in two launches, which is right unless -D asks for a fault.
#ifndef OVERRUN
#define OVERRUN 0
#endif

__kernel void add_tiles(__global const uint *in, __global uint *sums, int n, __local uint *row)
{
    uint me = get_local_id(0), sum = 0;
    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        sum += in[i];
    row[me] = sum;
#ifndef RACE
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    if (me == get_local_size(0) - 1) {
        for (uint other = 0; other < me; other++)
            sum += row[other];
        sums[get_group_id(0)] = sums[get_group_id(0) + OVERRUN] = sum;
    }
}

__kernel void add_sums(__global const uint *sums, __global uint *out, int count)
{
    uint sum = 0;
    for (int i = 0; i < count; i++)
        sum += sums[i];
    *out = sum;
}
