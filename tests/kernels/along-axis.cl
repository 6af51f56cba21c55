// primitive: scan-inclusive
// schedule: single-launch
// types: u32, i8, f16, bf16
// ops: sum, max
// shape: yes
// reverse: yes
__kernel void scan(__global const in_t *in, __global out_t *out, __global uint *scratch, ulong n, ulong length,
                   ulong inner)
{
    for (ulong segment = get_global_id(0); segment < n / length; segment += get_global_size(0)) {
        value_t total = IDENTITY;
        for (ulong step = 0; step < length; step++) {
            ulong place = (segment / inner * length + (REVERSE ? length - 1 - step : step)) * inner + segment % inner;
            total = combine(total, lift(in[place]));
            out[place] = finish(total);
        }
    }
}
