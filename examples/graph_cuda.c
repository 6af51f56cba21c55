// Scans an endless stream a piece at a time. One CUDA graph copies a piece in, scans it and copies it out.
// The running total stays on the device, and each replay goes on from it.
#include <cuda_runtime_api.h>
#include <scanbench.h>
#include <stdio.h>
#include <stdlib.h>

enum { PIECE = 100000, BYTES = PIECE * sizeof(uint32_t) };

static void check(scanbench_status status)
{
    if (status != SCANBENCH_OK) {
        fprintf(stderr, "%s\n", scanbench_error());
        exit(1);
    }
}

static void check_cuda(cudaError_t result)
{
    if (result != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(result));
        exit(1);
    }
}

int main(void)
{
    void *piece, *total, *pinned;
    cudaStream_t stream;
    check_cuda(cudaStreamCreate(&stream));
    check_cuda(cudaMalloc(&piece, BYTES));
    check_cuda(cudaMallocHost(&pinned, BYTES));
    check_cuda(cudaMalloc(&total, sizeof(uint32_t)));
    check_cuda(cudaMemsetAsync(total, 0, sizeof(uint32_t), stream));

    scanbench_task task = {.size = sizeof task,
                           .primitive = SCANBENCH_SCAN_INCLUSIVE,
                           .type = SCANBENCH_U32,
                           .out_type = SCANBENCH_U32,
                           .op = SCANBENCH_SUM,
                           .max_n = PIECE};
    scanbench_arrays arrays = {
        .size = sizeof arrays, .in = piece, .out = piece, .n = PIECE, .initial = total, .total = total};
    scanbench_plan *plan;
    check(scanbench_prepare_cuda(stream, &task, &plan));

    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    check_cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    check_cuda(cudaMemcpyAsync(piece, pinned, BYTES, cudaMemcpyHostToDevice, stream));
    check(scanbench_apply(plan, &arrays));
    check_cuda(cudaMemcpyAsync(pinned, piece, BYTES, cudaMemcpyDeviceToHost, stream));
    check_cuda(cudaStreamEndCapture(stream, &graph));
    check_cuda(cudaGraphInstantiate(&runnable, graph, 0));

    uint32_t *values = pinned;
    for (uint32_t replay = 1; replay <= 3; replay++) {
        for (int i = 0; i < PIECE; i++)
            values[i] = replay;
        check_cuda(cudaGraphLaunch(runnable, stream));
        check_cuda(cudaStreamSynchronize(stream));
        printf("%u..%u\n", values[0], values[PIECE - 1]);
    }
    check_cuda(cudaGraphExecDestroy(runnable));
    scanbench_free(plan);
    return 0;
}
