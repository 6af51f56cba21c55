// CUB's calls for rows, ragged segments and reversed scans. Which is fastest depends on the lengths, so the
// host times each. Whatever a call needs beyond the case's own arrays is made inside the timing.
#pragma once

#include "cub_iterators.cuh"

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#if CUB_VERSION >= 300300
#include <cub/device/device_segmented_scan.cuh>
#endif

// Takes an array from the start of the call's scratch. Null when the call only asks for the size.
template <typename T> T *take_scratch(cub_call_t &call, size_t count)
{
    size_t bytes = (count * sizeof(T) + 255) / 256 * 256;
    void *taken = call.scratch;
    call.own_bytes += bytes;
    if (taken)
        call.scratch = static_cast<char *>(taken) + bytes;
    return static_cast<T *>(taken);
}

// Lists the segments that are not empty, in the call's scratch.
int list_runs(cub_call_t &call, segment_of_run &runs);

// A reduction's empty segments also get their output here.
template <typename Op>
__global__ void mark_heads(Op op, start_of_segment start, bool reduces, head_flag *heads)
{
    int segment = int(blockIdx.x * blockDim.x + threadIdx.x);
    if (segment >= start.segments)
        return;
    int first = start(segment);
    if (first < start(segment + 1))
        heads[first] = {first > 0}; // CUB compares the first key with itself
    else if (reduces)
        op.store(segment, op.identity);
}

// Where CUB gains from a pointer, the caller gives one as `in` or `out`.
template <typename Op> struct layout_calls {
    cub_call_t &call;
    Op op{call};
    typename Op::combine combine{};
    int n = int(call.n), segments = int(call.segments), length = int(call.length);
    cudaStream_t stream = static_cast<cudaStream_t>(call.stream);

    auto loads()
    {
        return counted(loader<Op>{op, call});
    }

    auto stores()
    {
        return storer<Op>{op, call};
    }

    template <typename In, typename Out> int scan_flat(In in, Out out)
    {
        if (call.exclusive)
            return cub::DeviceScan::ExclusiveScan(call.scratch, call.scratch_bytes, in, out, combine,
                                                  op.identity, n, stream);
        return cub::DeviceScan::InclusiveScan(call.scratch, call.scratch_bytes, in, out, combine, n, stream);
    }

    template <typename Keys, typename In, typename Out> int scan_by_key(Keys keys, In in, Out out)
    {
        if (call.exclusive)
            return cub::DeviceScan::ExclusiveScanByKey(call.scratch, call.scratch_bytes, keys, in, out,
                                                       combine, op.identity, n, same_key{}, stream);
        return cub::DeviceScan::InclusiveScanByKey(call.scratch, call.scratch_bytes, keys, in, out, combine,
                                                   n, same_key{}, stream);
    }

    template <typename In, typename Out> int scan_by_offsets([[maybe_unused]] In in, [[maybe_unused]] Out out)
    {
#if CUB_VERSION >= 300300
        auto starts = counted(start_of_segment{call});
        if (call.exclusive)
            return cub::DeviceSegmentedScan::ExclusiveSegmentedScan(call.scratch, call.scratch_bytes, in, out,
                                                                    starts, starts + 1, segments, combine,
                                                                    op.identity, stream);
        return cub::DeviceSegmentedScan::InclusiveSegmentedScan(
            call.scratch, call.scratch_bytes, in, out, starts, starts + 1, segments, combine, stream);
#else
        return CUB_CALL_ABSENT;
#endif
    }

    template <typename Run> int with_head_flags(Run run)
    {
        constexpr int threads = 256;
        head_flag *heads = take_scratch<head_flag>(call, call.n);
        if (heads) {
            cudaMemsetAsync(heads, 0, call.n, stream);
            mark_heads<<<(segments + threads - 1) / threads, threads, 0, stream>>>(op, start_of_segment{call},
                                                                                   call.reduces, heads);
        }
        return run(static_cast<const head_flag *>(heads));
    }

    template <typename In, typename Out> int scan_by_head_flags(In in, Out out)
    {
        return with_head_flags([&](auto heads) { return scan_by_key(heads, in, out); });
    }

    int scan()
    {
        if (call.is_flat)
            return scan_flat(loads(), stores());
        if (call.way == CUB_BY_KEY)
            return scan_by_key(counted(segment_of_element{call, call}), loads(), stores());
        if (call.way == CUB_BY_HEAD_FLAGS)
            return scan_by_head_flags(loads(), stores());
        return call.way == CUB_BY_OFFSETS ? scan_by_offsets(loads(), stores()) : CUB_CALL_ABSENT;
    }

    template <typename In, typename Out> int reduce_flat(In in, Out out)
    {
        return cub::DeviceReduce::Reduce(call.scratch, call.scratch_bytes, in, out, n, combine, op.identity,
                                         stream);
    }

    // CUB reduces by key in the type of the values, so any that must widen are loaded as states.
    template <typename Key, typename Keys, typename In, typename Out>
    int reduce_by_key(Keys keys, [[maybe_unused]] In in, Out out)
    {
        auto reduce = [&](auto values) {
            return cub::DeviceReduce::ReduceByKey(call.scratch, call.scratch_bytes, keys,
                                                  discarded_keys<Key>(), values, out,
                                                  thrust::discard_iterator<>(), combine, n, stream);
        };
        if constexpr (std::is_same_v<In, const typename Op::state *>)
            return reduce(in);
        else
            return reduce(loads());
    }

    template <typename In> int reduce_by_head_flags(In in)
    {
        storer<Op, segment_of_run> out{op, {}};
        if (int error = list_runs(call, out.place))
            return error;
        return with_head_flags([&](auto heads) { return reduce_by_key<head_flag>(heads, in, out); });
    }

    template <typename In> int reduce_segments(In in)
    {
        auto starts = counted(start_of_segment{call});
        if (call.way == CUB_BY_OFFSETS)
            return cub::DeviceSegmentedReduce::Reduce(call.scratch, call.scratch_bytes, in, stores(),
                                                      segments, starts, starts + 1, combine, op.identity,
                                                      stream);
        if (call.way == CUB_BY_HEAD_FLAGS)
            return reduce_by_head_flags(in);
        if (call.is_ragged || n == 0) // an empty segment has no key, and would get no output
            return CUB_CALL_ABSENT;
        if (call.way == CUB_BY_KEY)
            return reduce_by_key<int>(counted(row_of_element{unsigned(length)}), in, stores());
#if CUB_VERSION >= 300100
        return cub::DeviceSegmentedReduce::Reduce(call.scratch, call.scratch_bytes, in, stores(), segments,
                                                  length, combine, op.identity, stream);
#else
        return CUB_CALL_ABSENT;
#endif
    }
};

// These calls count in ints, and the margin keeps CUB's last tile from overflowing them.
inline bool is_too_long(cub_call_t &call)
{
    call.most_n = INT32_MAX - (1U << 28);
    return call.n > call.most_n || call.segments > call.most_n;
}
