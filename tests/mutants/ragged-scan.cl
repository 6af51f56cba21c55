// primitive: scan-exclusive
// schedule: single-launch
// types: u64
// ops: affine
// wg: 8
// items: 2
// segments: yes
//
// The work-groups take the segments in turn, and walk each a row of work-items at a time.
__kernel void scan(__global const value_t *in, __global value_t *out, __global uint *scratch, ulong n,
                   __global const ulong *offsets, ulong segments)
{
    __local value_t row[WG_SIZE];
    uint me = get_local_id(0);
    value_t carry = IDENTITY;
    for (ulong segment = get_group_id(0); segment < segments; segment += get_num_groups(0)) {
        ulong begin = offsets[segment], end = offsets[segment + 1];
        carry = IDENTITY; // of this segment
        for (ulong first = begin; first < end; first += WG_SIZE) {
            row[me] = first + me < end ? in[first + me] : IDENTITY;
            barrier(CLK_LOCAL_MEM_FENCE); // after the loads
            value_t before = carry;
            for (uint other = 0; other < WG_SIZE; other++) {
                before = other == me ? carry : before;
                carry = combine(carry, row[other]);
            }
            if (first + me < end)
                out[first + me] = before;
            barrier(CLK_LOCAL_MEM_FENCE); // before the next row
        }
    }
}
