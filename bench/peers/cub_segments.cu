// CUB on rows, ragged segments and reversed scans, where the input, the state and the output have one type.
#include "cub_layouts.cuh"

#include <cub/device/device_select.cuh>

namespace
{

struct has_elements {
    start_of_segment start;

    __host__ __device__ bool operator()(int segment) const
    {
        return start(segment) < start(segment + 1);
    }
};

template <typename T, typename Combine> using calls_for = layout_calls<on_numbers<T, T, T, Combine>>;

template <typename T, typename Combine> int run(cub_call_t &call)
{
    calls_for<T, Combine> calls{call};
    return call.reduces ? calls.reduce_segments(calls.op.in) : calls.scan();
}

// The usual cases also have forward scans of their own, with pointers and the cheapest keys.
template <typename T> int run_usual_sum(cub_call_t &call)
{
    calls_for<T, add> calls{call};
    if (call.reduces || call.reverse)
        return run<T, add>(call);
    if (call.way == CUB_BY_KEY && !call.is_ragged)
        return calls.scan_by_key(counted(row_of_element{unsigned(call.length)}), calls.op.in, calls.op.out);
    if (call.way == CUB_BY_HEAD_FLAGS)
        return calls.scan_by_head_flags(calls.op.in, calls.op.out);
    return call.way == CUB_BY_OFFSETS ? calls.scan_by_offsets(calls.op.in, calls.op.out) : calls.scan();
}

} // namespace

int list_runs(cub_call_t &call, segment_of_run &runs)
{
    int *listed = take_scratch<int>(call, call.segments), *count = take_scratch<int>(call, 1);
    size_t bytes = 0;
    auto select = [&](void *scratch) {
        return cub::DeviceSelect::If(scratch, bytes, thrust::counting_iterator<int>(0), listed, count,
                                     int(call.segments), has_elements{call},
                                     static_cast<cudaStream_t>(call.stream));
    };
    runs.segments = listed;
    cudaError_t error = select(nullptr);
    char *scratch = take_scratch<char>(call, bytes);
    return error || !scratch ? error : select(scratch);
}

// Each pair here costs the build several seconds.
int cub_segments(cub_call_t *call)
{
    std::string_view type = call->type, op = call->op;
    if (is_too_long(*call))
        return CUB_CALL_TOO_LONG;
    if (op == "max" && type == "f32")
        return run<float, take_max>(*call);
#ifndef SCANBENCH_PROBE // CMake's test of the compiler
    if (op == "min" && type == "f32")
        return run<float, take_min>(*call);
    if (op == "sum" && type == "f32")
        return run_usual_sum<float>(*call);
    if (op == "sum" && type == "u32")
        return run_usual_sum<uint32_t>(*call);
    if (op == "sum" && type == "f64")
        return run<double, add>(*call);
    if (op == "sum" && type == "u64")
        return run<uint64_t, add>(*call);
#endif
    return CUB_CALL_UNKNOWN;
}
