// primitive: scan-inclusive
// schedule: host
// types: f32
// ops: recurrence
// size-min: 1
//
// Sums up each chunk as a gate and a state, carries the states across, and walks each chunk again. This file is
// both the program and its kernels.
#define CHUNK 16
#ifdef __OPENCL_VERSION__
__kernel void sum_up(__global const float *in, __global const float *gates, __global float2 *chunks, ulong n)
{
    ulong chunk = get_global_id(0);
    float product = 1, state = 0;
    for (ulong i = chunk * CHUNK; i < min(n, (chunk + 1) * CHUNK); i++) {
        product *= gates[i];
        state = gates[i] * state + in[i];
    }
    chunks[chunk] = (float2)(product, state);
}

__kernel void carry(__global const float2 *chunks, __global float *carries, ulong count)
{
    float before = 0;
    for (ulong chunk = 0; chunk < count; chunk++) {
        carries[chunk] = before;
        before = chunks[chunk].x * before + chunks[chunk].y;
    }
}

__kernel void walk(__global const float *in, __global const float *gates, __global const float *carries,
                   __global float *out, ulong n)
{
    ulong first = get_global_id(0) * CHUNK;
    float h = carries[get_global_id(0)];
    for (ulong at = first; at < min(n, first + CHUNK); at++)
        out[at] = h = gates[at] * h + in[at];
}
#else
#include <scanbench_program.h>

static void *chunks, *carries;
static uint64_t count;

int scanbench_setup(scanbench_call *call)
{
    count = (call->n + CHUNK - 1) / CHUNK;
    chunks = scanbench_scratch(call, 8 * count);
    carries = scanbench_scratch(call, 4 * count);
    return scanbench_build(call, __FILE__);
}

int scanbench_launch(scanbench_call *call)
{
    scanbench_run(call, "sum_up", count, 1, call->in, call->gates, chunks, call->n);
    scanbench_run(call, "carry", 1, 1, chunks, carries, count);
    return scanbench_run(call, "walk", count, 1, call->in, call->gates, carries, call->out, call->n);
}
#endif
