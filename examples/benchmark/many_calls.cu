// Times what a program pays for the library: preparing a plan, each call on the host, and 1,000 scans of
// random sizes back to back, plain and in a graph. CUB does the same scans, and the outputs must agree.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cub/device/device_scan.cuh>
#include <random>
#include <scanbench.h>
#include <vector>

constexpr unsigned calls = 1000, rounds = 21, most_n = 1 << 20;
static cudaStream_t stream;
static std::vector<unsigned> sizes;

static void require(bool holds, const char *otherwise)
{
    if (!holds) {
        fprintf(stderr, "%s\n", otherwise);
        exit(1);
    }
}

static void check(cudaError_t result)
{
    require(result == cudaSuccess, cudaGetErrorString(result));
}

static void check(scanbench_status status)
{
    require(status == SCANBENCH_OK, scanbench_error());
}

template <typename Work> static double microseconds(Work work)
{
    auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
}

// The median of several rounds, each on an idle stream.
template <typename Work> static double median_microseconds(Work work)
{
    std::vector<double> times;
    for (unsigned round = 0; round < rounds; round++) {
        times.push_back(microseconds(work));
        check(cudaStreamSynchronize(stream));
    }
    std::sort(times.begin(), times.end());
    return times[rounds / 2];
}

// The host's cost is that of the first 200 calls, which the stream takes without making it wait.
template <typename Scan> static void report(const char *name, Scan scan)
{
    auto queue = [&](unsigned count) { std::for_each(sizes.begin(), sizes.begin() + count, scan); };
    double host = median_microseconds([&] { queue(200); }) / 200;
    double plain = median_microseconds([&] { queue(calls), check(cudaStreamSynchronize(stream)); });

    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    queue(calls);
    check(cudaStreamEndCapture(stream, &graph));
    check(cudaGraphInstantiate(&runnable, graph, 0));
    double replayed = median_microseconds(
        [&] { check(cudaGraphLaunch(runnable, stream)), check(cudaStreamSynchronize(stream)); });
    printf("%-9s %.2f us a call on the host; %u calls in %.2f ms, and %.2f ms in a graph\n", name, host,
           calls, plain / 1000, replayed / 1000);
}

static std::vector<unsigned> download(const unsigned *array)
{
    std::vector<unsigned> values(*std::max_element(sizes.begin(), sizes.end()));
    check(cudaMemcpy(values.data(), array, values.size() * sizeof(unsigned), cudaMemcpyDeviceToHost));
    return values;
}

int main()
{
    std::mt19937 random(1);
    std::vector<unsigned> values(most_n);
    std::generate(values.begin(), values.end(), std::ref(random));
    for (unsigned call = 0; call < calls; call++)
        sizes.push_back(1 + random() % most_n);
    unsigned *in, *ours, *theirs;
    check(cudaStreamCreate(&stream));
    for (unsigned **array : {&in, &ours, &theirs})
        check(cudaMalloc(array, most_n * sizeof(unsigned)));
    check(cudaMemcpy(in, values.data(), most_n * sizeof(unsigned), cudaMemcpyHostToDevice));

    scanbench_task task = {sizeof task, SCANBENCH_SCAN_INCLUSIVE, SCANBENCH_U32, SCANBENCH_U32,
                           SCANBENCH_SUM};
    task.max_n = 1 << 28;
    scanbench_plan *plan;
    printf("prepared in %.1f ms\n",
           microseconds([&] { check(scanbench_prepare_cuda(stream, &task, &plan)); }) / 1000);
    report("scanbench", [&](unsigned n) {
        scanbench_arrays arrays = {sizeof arrays, in, ours, n};
        check(scanbench_apply(plan, &arrays));
    });
    scanbench_free(plan);

    void *scratch;
    size_t scratch_bytes = 0;
    check(cub::DeviceScan::InclusiveSum(nullptr, scratch_bytes, in, theirs, most_n, stream));
    check(cudaMalloc(&scratch, scratch_bytes));
    report("CUB", [&](unsigned n) {
        size_t bytes = scratch_bytes;
        check(cub::DeviceScan::InclusiveSum(scratch, bytes, in, theirs, n, stream));
    });
    require(download(ours) == download(theirs), "the library's sums differ from CUB's");
}
