// primitive: scan-inclusive
// schedule: host
// types: u32, f32
// ops: sum
// wg: 48, 256, 1024
// items: 1
// size-min: 1
//
// A scan in three launches: each tile's total, a scan of those, and each tile again behind its carry.
// An #include of your own file can take the kernels' place.
//
// bench-run check --kernel FILE.cu looks for faults, and bench-run --kernel FILE.cu times it.
#include <scanbench_program.h>

// Returns the inclusive scan of the threads' values.
template <typename T> __device__ const T *scan_block(T mine)
{
    __shared__ T row[1024];
    for (unsigned distance = 1;; distance *= 2) {
        __syncthreads();
        row[threadIdx.x] = mine;
        __syncthreads();
        if (distance >= blockDim.x)
            return row;
        if (threadIdx.x >= distance)
            mine = row[threadIdx.x - distance] + mine;
    }
}

template <typename T> __global__ void total_tiles(const T *in, T *totals, size_t n)
{
    size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    const T *row = scan_block<T>(i < n ? in[i] : 0);
    if (threadIdx.x == 0)
        totals[blockIdx.x] = row[blockDim.x - 1];
}

// One block walks through all the totals.
template <typename T> __global__ void scan_totals(T *totals, size_t tiles)
{
    T carry = 0;
    for (size_t i = threadIdx.x; i - threadIdx.x < tiles; i += blockDim.x) {
        const T *row = scan_block<T>(i < tiles ? totals[i] : 0);
        if (i < tiles)
            totals[i] = carry + row[threadIdx.x];
        carry += row[blockDim.x - 1];
    }
}

template <typename T> __global__ void scan_tiles(const T *in, T *out, const T *totals, size_t n)
{
    size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    const T *row = scan_block<T>(i < n ? in[i] : 0);
    int last = threadIdx.x; // of the tile's elements that this output takes in
    if (i < n)
        out[i] = (blockIdx.x > 0 ? totals[blockIdx.x - 1] : 0) + (last >= 0 ? row[last] : 0);
}

template <typename T> static int launch(scanbench_call *call)
{
    auto stream = static_cast<cudaStream_t>(call->queue);
    auto in = static_cast<const T *>(call->in);
    auto out = static_cast<T *>(call->out), totals = static_cast<T *>(call->state);
    size_t tiles = (call->n + call->wg - 1) / call->wg;
    total_tiles<<<tiles, call->wg, 0, stream>>>(in, totals, call->n);
    scan_totals<<<1, call->wg, 0, stream>>>(totals, tiles);
    scan_tiles<<<tiles, call->wg, 0, stream>>>(in, out, totals, call->n);
    return 0;
}

int scanbench_setup(scanbench_call *call)
{
    call->state = scanbench_scratch(call, (call->n + call->wg - 1) / call->wg * call->type_bytes);
    return 0;
}

int scanbench_launch(scanbench_call *call)
{
    return strcmp(call->type, "f32") == 0 ? launch<float>(call) : launch<unsigned>(call);
}
