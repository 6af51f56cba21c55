// primitive: scan-inclusive
// schedule: single-launch
// types: u32
// ops: sum
// wg: 32
// items: 2
// shape: yes
// reverse: yes
//
// The work-groups take the matrices in turn, and their work-items the columns.
__kernel void scan(__global const value_t *in, __global value_t *out, __global uint *scratch, ulong n,
                   ulong length, ulong inner)
{
    ulong matrices = n / (length * inner);
    for (ulong matrix = get_group_id(0); matrix < matrices; matrix += get_num_groups(0)) {
        ulong start = matrix * length * inner;
        value_t total = IDENTITY;
        for (ulong column = get_local_id(0); column < inner; column += WG_SIZE) {
            total = IDENTITY; // of this column
            for (ulong step = 0; step < length; step++) {
                ulong line = REVERSE ? length - 1 - step : step;
                ulong place = start + line * inner + column;
                out[place] = total = combine(total, in[place]);
            }
        }
    }
}
