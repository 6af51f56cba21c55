// CUB's sums of rows that have gaps between them. A reduction can name each row's two ends. The calls by key
// step over the gaps as they load.
#include "cub_layouts.cuh"

namespace
{

struct start_of_row {
    int pitch, indent;

    __host__ __device__ int operator()(int row) const
    {
        return row * pitch + indent;
    }
};

struct past_gaps {
    const float *in;
    unsigned length, gap;

    __host__ __device__ float operator()(int index) const
    {
        return in[index + unsigned(index) / length * gap];
    }
};

} // namespace

int cub_pitched(cub_call_t *call)
{
    if (std::string_view(call->type) != "f32" || std::string_view(call->op) != "sum")
        return CUB_CALL_UNKNOWN;
    if (is_too_long(*call) || call->pitch > call->most_n / call->segments)
        return CUB_CALL_TOO_LONG;
    layout_calls<on_numbers<float, float, float, add>> calls{*call};
    int pitch = int(call->pitch), length = calls.length;
    auto rows = counted(row_of_element{unsigned(length)});
    auto in = counted(past_gaps{calls.op.in, unsigned(length), unsigned(pitch - length)});
    if (!call->reduces)
        return calls.scan_by_key(rows, in, calls.op.out);
    if (call->way == CUB_BY_KEY)
        return cub::DeviceReduce::ReduceByKey(call->scratch, call->scratch_bytes, rows, discarded_keys<int>(),
                                              in, calls.op.out, thrust::discard_iterator<>(), add{}, calls.n,
                                              calls.stream);
    return cub::DeviceSegmentedReduce::Sum(call->scratch, call->scratch_bytes, calls.op.in, calls.op.out,
                                           calls.segments, counted(start_of_row{pitch, 0}),
                                           counted(start_of_row{pitch, length}), calls.stream);
}
