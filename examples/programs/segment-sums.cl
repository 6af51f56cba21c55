// primitive: reduce
// schedule: single-launch
// types: u32, i64
// ops: sum
// segments: yes
// in-place: no
//
// The work-items take the segments in turn. This is a single kernel too, since it has a header.
__kernel void sum_segments(__global const value_t *in, __global value_t *out, __global uint *scratch, ulong n,
                           __global const ulong *offsets, ulong segments)
{
    for (ulong segment = get_global_id(0); segment < segments; segment += get_global_size(0)) {
        value_t sum = 0;
        for (ulong i = offsets[segment]; i < offsets[segment + 1]; i++)
            sum += in[i];
        out[segment] = sum;
    }
}
