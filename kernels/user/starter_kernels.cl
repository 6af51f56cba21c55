// A scan in three launches: each tile's total, a scan of those, and each tile again behind its carry.
// The program beside this file defines T and launches them. Any OpenCL file can take this one's place.

// Leaves the inclusive scan of the work-items' values in `row`.
void scan_group(T mine, __local T *row)
{
    uint me = get_local_id(0);
    row[me] = mine;
    for (uint distance = 1; distance < get_local_size(0); distance *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me >= distance)
            mine = row[me - distance] + mine;
        barrier(CLK_LOCAL_MEM_FENCE);
        row[me] = mine;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

__kernel void total_tiles(__global const T *in, __global T *totals, ulong n, __local T *row)
{
    scan_group(get_global_id(0) < n ? in[get_global_id(0)] : 0, row);
    if (get_local_id(0) == 0)
        totals[get_group_id(0)] = row[get_local_size(0) - 1];
}

// One work-group walks through all the totals.
__kernel void scan_totals(__global T *totals, ulong tiles, __local T *row)
{
    T carry = 0;
    for (ulong first = 0; first < tiles; first += get_local_size(0)) {
        ulong i = first + get_local_id(0);
        scan_group(i < tiles ? totals[i] : 0, row);
        if (i < tiles)
            totals[i] = carry + row[get_local_id(0)];
        carry += row[get_local_size(0) - 1];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

__kernel void scan_tiles(__global const T *in, __global T *out, __global const T *totals, ulong n,
                         __local T *row)
{
    ulong i = get_global_id(0), tile = get_group_id(0);
    scan_group(i < n ? in[i] : 0, row);
    int last = get_local_id(0); // of the tile's elements that this output takes in
    if (i < n)
        out[i] = (tile > 0 ? totals[tile - 1] : 0) + (last >= 0 ? row[last] : 0);
}

// A reduction ends with this instead.
__kernel void take_total(__global T *out, __global const T *totals, ulong tiles)
{
    *out = totals[tiles - 1];
}
