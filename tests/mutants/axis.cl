// primitive: reduce
// schedule: single-launch
// types: i32
// ops: max
// wg: 32
// items: 2
// shape: yes
// in-place: no
//
// The work-groups take the segments in turn, and reduce each by a tree.
__kernel void reduce(__global const value_t *in, __global value_t *out, __global uint *scratch, ulong n,
                     ulong length, ulong inner)
{
    __local value_t tree[WG_SIZE];
    uint me = get_local_id(0);
    for (ulong segment = get_group_id(0); segment < n / length; segment += get_num_groups(0)) {
        ulong start = segment / inner * length * inner + segment % inner;
        value_t mine = IDENTITY;
        for (ulong step = me; step < length; step += WG_SIZE)
            mine = combine(mine, in[start + step * inner]);
        tree[me] = mine;
        for (uint distance = WG_SIZE / 2; distance > 0; distance /= 2) {
            barrier(CLK_LOCAL_MEM_FENCE); // before each level
            if (me < distance)
                tree[me] = combine(tree[me], tree[me + distance]);
        }
        if (me == 0)
            out[segment] = tree[0];
        barrier(CLK_LOCAL_MEM_FENCE); // before the next segment
    }
}
