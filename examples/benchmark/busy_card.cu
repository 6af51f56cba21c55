// Times a scan of 2^26 u32 on an idle card, and then beside a kernel that spins on another stream.
#include <algorithm>
#include <cstdio>
#include <scanbench.h>

constexpr unsigned n = 1 << 26, rounds = 21;

static void require(bool holds, const char *otherwise)
{
    if (!holds) {
        fprintf(stderr, "%s\n", otherwise);
        exit(1);
    }
}

#define CHECK(call) require((call) == cudaSuccess, #call " failed")

enum { SPINS = 1, TOLD_TO_STOP };

// It gives up after some seconds, which a scan that waited for it would show as its time.
__global__ void spin(volatile int *state)
{
    *state = SPINS;
    __threadfence_system();
    for (long long start = clock64(); *state == SPINS && clock64() - start < 5000000000;)
        __nanosleep(1000);
}

static void time_scans(const char *name, cudaStream_t stream, scanbench_plan *plan,
                       const scanbench_arrays &arrays)
{
    float ms[rounds];
    cudaEvent_t start, stop;
    CHECK(cudaEventCreate(&start));
    CHECK(cudaEventCreate(&stop));
    for (float &time : ms) {
        CHECK(cudaEventRecord(start, stream));
        require(scanbench_apply(plan, &arrays) == SCANBENCH_OK, scanbench_error());
        CHECK(cudaEventRecord(stop, stream));
        CHECK(cudaEventSynchronize(stop));
        CHECK(cudaEventElapsedTime(&time, start, stop));
    }
    std::sort(ms, ms + rounds);
    printf("%s: median %.1f us, slowest %.1f us\n", name, ms[rounds / 2] * 1e3, ms[rounds - 1] * 1e3);
}

int main()
{
    cudaStream_t stream, other;
    unsigned *in, *out, last;
    volatile int *state;
    CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    CHECK(cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking));
    CHECK(cudaMalloc(&in, n * sizeof *in));
    CHECK(cudaMalloc(&out, n * sizeof *out));
    CHECK(cudaMallocHost((void **)&state, sizeof *state));
    CHECK(cudaMemsetAsync(in, 1, n * sizeof *in, stream));

    scanbench_task task = {sizeof task, SCANBENCH_SCAN_INCLUSIVE, SCANBENCH_U32, SCANBENCH_U32};
    task.max_n = n;
    scanbench_arrays arrays = {sizeof arrays, in, out, n};
    scanbench_plan *plan;
    require(scanbench_prepare_cuda(stream, &task, &plan) == SCANBENCH_OK, scanbench_error());
    time_scans("alone", stream, plan, arrays);

    CHECK(cudaMemsetAsync(out, 0, n * sizeof *out, stream));
    *state = 0;
    spin<<<1, 1, 0, other>>>(state);
    CHECK(cudaGetLastError());
    while (*state != SPINS)
        continue;
    time_scans("beside a spinning kernel", stream, plan, arrays);
    *state = TOLD_TO_STOP;

    scanbench_free(plan);
    CHECK(cudaMemcpy(&last, out + n - 1, sizeof last, cudaMemcpyDeviceToHost));
    require(last == 0x01010101U * n, "the scan is wrong");
}
