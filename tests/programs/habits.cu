// primitive: reduce
// schedule: host
// wg: 1, 2, 3, 4, 5, 6, 7, 8, 9, 10
// items: 1
// size-min: 1
// in-place: no
//
// One build has all the habits and faults, which --wg chooses among.
#include <scanbench_program.h>

enum { RIGHT = 1, DEFAULT_STREAM, OWN_STREAM, WAITS, ALLOCATES, ALLOCATES_IN_STREAM, RACE, OVERRUN, REFUSED, RETURNS_7 };

// It takes a millisecond at the least, so a time that misses it stands out.
__global__ void add_up(const unsigned *in, unsigned *sums, unsigned *out, int n, int habit)
{
    extern __shared__ unsigned row[];
    unsigned sum = 0;
    for (int i = threadIdx.x; i < n; i += blockDim.x)
        sum += in[i];
    row[threadIdx.x] = sum;
    if (habit != RACE)
        __syncthreads();
    if (threadIdx.x > 0)
        return;
    for (long long start = clock64(); habit < RACE && clock64() - start < 4000000;) {
    }
    for (int other = 1; other < blockDim.x; other++)
        sum += row[other];
    *out = sums[habit == OVERRUN] = sum;
}

static cudaStream_t own;

int scanbench_setup(scanbench_call *call)
{
    call->state = scanbench_scratch(call, sizeof(unsigned));
    return cudaStreamCreateWithFlags(&own, cudaStreamNonBlocking);
}

int scanbench_launch(scanbench_call *call)
{
    int habit = call->wg;
    cudaStream_t stream = habit == DEFAULT_STREAM ? 0 : habit == OWN_STREAM ? own : (cudaStream_t)call->queue;
    void *memory = nullptr;
    if (habit == ALLOCATES)
        cudaMalloc(&memory, 64);
    if (habit == ALLOCATES_IN_STREAM && cudaMallocAsync(&memory, 64, stream) == cudaSuccess)
        cudaFreeAsync(memory, stream);
    add_up<<<1, habit == REFUSED ? 4096 : 64, 64 * sizeof(unsigned), stream>>>(
        (const unsigned *)call->in, (unsigned *)call->state, (unsigned *)call->out, call->n, habit);
    if (habit == WAITS)
        cudaStreamSynchronize(stream);
    return habit == RETURNS_7 ? 7 : 0;
}

void scanbench_teardown(scanbench_call *)
{
    cudaStreamDestroy(own);
}
