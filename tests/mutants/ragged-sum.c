// primitive: reduce
// schedule: host
// segments: yes
// in-place: no
//
// One work-item sums each segment. This file is both the program and its kernel.
#ifdef __OPENCL_VERSION__
__kernel void sum(__global const uint *in, __global uint *out, __global const ulong *offsets, ulong segments, ulong n)
{
    ulong segment = get_global_id(0);
    if (segment >= segments)
        return;
    ulong begin = offsets[segment];
    ulong length = offsets[segment + 1] - begin;
    uint total = 0;
    for (ulong step = 0; step < length; step++)
        total += in[begin + step];
    out[segment] = total;
}
#else
#include <scanbench_program.h>

int scanbench_setup(scanbench_call *call)
{
    return scanbench_build(call, __FILE__);
}

int scanbench_launch(scanbench_call *call)
{
    uint64_t groups = (call->segments + 31) / 32;
    return scanbench_run(call, "sum", groups, 32, call->in, call->out, call->offsets, call->segments, call->n);
}
#endif
