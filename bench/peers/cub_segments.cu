// CUB's calls for rows and ragged segments. Which is fastest depends on the lengths, so the host times each.
#include "cub_dispatch.cuh"

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#if CUB_VERSION >= 300300
#include <cub/device/device_segmented_scan.cuh>
#endif
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/transform_iterator.h>

namespace
{

struct start_of_segment {
    const uint64_t *offsets; // null for rows
    int length;
    __host__ __device__ int operator()(int segment) const
    {
        return offsets ? int(offsets[segment]) : segment * length;
    }
};

struct row_of_element {
    unsigned length;
    __host__ __device__ int operator()(int index) const
    {
        return int(unsigned(index) / length);
    }
};

#if CUB_VERSION < 300000
// CUB 2 takes the keys' type from where they go.
struct discarded_keys : thrust::discard_iterator<> {
    using value_type = int;
};
#else
using discarded_keys = thrust::discard_iterator<>;
#endif

// The case has no array of keys, and making one would be work outside the timing.
struct segment_of_element {
    const uint64_t *offsets;
    int segments;
    __host__ __device__ int operator()(int index) const
    {
        int low = 0;
        for (int high = segments; high - low > 1;) {
            int middle = low + (high - low) / 2;
            (offsets[middle] <= uint64_t(index) ? low : high) = middle;
        }
        return low;
    }
};

struct same_key {
    __host__ __device__ bool operator()(int a, int b) const
    {
        return a == b;
    }
};

template <typename Function> auto counted(Function function)
{
    return thrust::make_transform_iterator(thrust::counting_iterator<int>(0), function);
}

template <typename T, typename Op> struct segmented_call {
    cub_call_t &call;
    const T *in;
    T *out;
    Op op;
    T identity;
    int n;
    cudaStream_t stream = static_cast<cudaStream_t>(call.stream);
    int segments = int(call.segments), length = int(call.length);

    int by_offsets()
    {
        auto starts = counted(start_of_segment{call.is_ragged ? call.offsets : nullptr, length});
        if (call.reduces)
            return cub::DeviceSegmentedReduce::Reduce(call.scratch, call.scratch_bytes, in, out, segments,
                                                      starts, starts + 1, op, identity, stream);
#if CUB_VERSION >= 300300
        if (call.exclusive)
            return cub::DeviceSegmentedScan::ExclusiveSegmentedScan(call.scratch, call.scratch_bytes, in, out,
                                                                    starts, starts + 1, segments, op,
                                                                    identity, stream);
        return cub::DeviceSegmentedScan::InclusiveSegmentedScan(call.scratch, call.scratch_bytes, in, out,
                                                                starts, starts + 1, segments, op, stream);
#else
        return CUB_CALL_ABSENT;
#endif
    }

    template <typename Keys> int scan_by_key(Keys keys)
    {
        if (call.exclusive)
            return cub::DeviceScan::ExclusiveScanByKey(call.scratch, call.scratch_bytes, keys, in, out, op,
                                                       identity, n, same_key{}, stream);
        return cub::DeviceScan::InclusiveScanByKey(call.scratch, call.scratch_bytes, keys, in, out, op, n,
                                                   same_key{}, stream);
    }

    int by_key()
    {
        auto rows = counted(row_of_element{unsigned(length)});
        if (!call.reduces)
            return call.is_ragged ? scan_by_key(counted(segment_of_element{call.offsets, segments}))
                                  : scan_by_key(rows);
        if (call.is_ragged || n == 0) // an empty segment has no key, and would get no output
            return CUB_CALL_ABSENT;
        return cub::DeviceReduce::ReduceByKey(call.scratch, call.scratch_bytes, rows, discarded_keys(), in,
                                              out, thrust::discard_iterator<>(), op, n, stream);
    }

    int of_fixed_size()
    {
#if CUB_VERSION >= 300200
        if (call.reduces && !call.is_ragged && n > 0)
            return cub::DeviceSegmentedReduce::Reduce(call.scratch, call.scratch_bytes, in, out, segments,
                                                      length, op, identity, stream);
#endif
        return CUB_CALL_ABSENT;
    }
};

template <typename T, typename Op> int run_segments(cub_call_t &call, Op op)
{
    return with_count<T, int>(call, op, [&call](auto in, auto out, auto, auto identity, auto n) -> int {
        if (call.segments > call.most_n)
            return CUB_CALL_TOO_LONG;
        segmented_call<T, Op> segmented{call, in, out, Op{}, identity, n};
        return call.way == CUB_BY_OFFSETS ? segmented.by_offsets()
               : call.way == CUB_BY_KEY   ? segmented.by_key()
                                          : segmented.of_fixed_size();
    });
}

} // namespace

// Each pair here costs the build several seconds.
int cub_segments(cub_call_t *call)
{
    std::string_view type = call->type, op = call->op;
    if (op == "sum" && type == "f32")
        return run_segments<float>(*call, add{});
#ifndef SCANBENCH_PROBE
    if (op == "sum" && type == "u32")
        return run_segments<uint32_t>(*call, add{});
    if (op == "sum" && type == "f64")
        return run_segments<double>(*call, add{});
    if (op == "sum" && type == "u64")
        return run_segments<uint64_t>(*call, add{});
    if (op == "min" && type == "f32")
        return run_segments<float>(*call, take_min{});
    if (op == "max" && type == "f32")
        return run_segments<float>(*call, take_max{});
#endif
    return CUB_CALL_UNKNOWN;
}
