// CUB's sums by key, on the caller's own keys.
#include "cub_layouts.cuh"

namespace
{

template <typename T, typename Key> int run(cub_call_t &call)
{
    auto keys = static_cast<const Key *>(call.keys);
    auto in = static_cast<const T *>(call.in);
    auto out = static_cast<T *>(call.out);
    auto stream = static_cast<cudaStream_t>(call.stream);
    int n = int(call.n);
    if (call.reduces)
        return cub::DeviceReduce::ReduceByKey(call.scratch, call.scratch_bytes, keys,
                                              static_cast<Key *>(call.run_keys), in, out, call.run_count,
                                              add{}, n, stream);
    if (call.exclusive)
        return cub::DeviceScan::ExclusiveSumByKey(call.scratch, call.scratch_bytes, keys, in, out, n, {},
                                                  stream);
    return cub::DeviceScan::InclusiveSumByKey(call.scratch, call.scratch_bytes, keys, in, out, n, {}, stream);
}

template <typename T> int with_keys(cub_call_t &call)
{
    return call.has_narrow_index ? run<T, int32_t>(call) : run<T, int64_t>(call);
}

} // namespace

int cub_keys(cub_call_t *call)
{
    std::string_view type = call->type, op = call->op;
    if (is_too_long(*call))
        return CUB_CALL_TOO_LONG;
    if (call->n == 0) // for which it need not write the count
        return CUB_CALL_ABSENT;
    if (op == "sum" && type == "f32")
        return with_keys<float>(*call);
    return op == "sum" && type == "u32" ? with_keys<uint32_t>(*call) : CUB_CALL_UNKNOWN;
}
