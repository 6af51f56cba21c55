// CUB's calls for rows, ragged segments and reversed scans. Which is fastest depends on the lengths, so the
// host times each.
//
// An operator here has a `state`, a `combine` functor, an `identity`, and `load` and `store`, which take the
// place of an element in memory.
#pragma once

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

// An operator whose state is a number, to which elements convert.
template <typename In, typename Out, typename State, typename Combine> struct on_numbers {
    using state = State;
    using combine = Combine;
    const In *in;
    Out *out;
    State identity;

    on_numbers(const cub_call_t &call)
        : in(static_cast<const In *>(call.in)), out(static_cast<Out *>(call.out))
    {
        std::memcpy(&identity, &call.identity_bits, sizeof identity);
    }
    __host__ __device__ State load(int place) const
    {
        return State(in[place]);
    }
    __host__ __device__ void store(int place, State value) const
    {
        out[place] = Out(value);
    }
};

// Both directions share their kernels, since each of those costs the build about a second.
struct direction {
    int first, step;

    direction(const cub_call_t &call) : first(call.reverse ? int(call.n) - 1 : 0), step(call.reverse ? -1 : 1)
    {
    }
    __host__ __device__ int operator()(int index) const
    {
        return first + step * index;
    }
};

template <typename Op> struct loader {
    Op op;
    direction place;

    __host__ __device__ typename Op::state operator()(int index) const
    {
        return op.load(place(index));
    }
};

// An output iterator, which is its own reference.
template <typename Op> struct storer {
    using value_type = typename Op::state;
    using difference_type = ptrdiff_t;
    using pointer = void;
    using reference = storer;
    using iterator_category = std::random_access_iterator_tag;
    Op op;
    direction place;
    int index = 0;

    __host__ __device__ void operator=(value_type state) const
    {
        op.store(place(index), state);
    }
    __host__ __device__ storer operator+(ptrdiff_t count) const
    {
        return {op, place, index + int(count)};
    }
    __host__ __device__ storer &operator+=(ptrdiff_t count)
    {
        index += int(count);
        return *this;
    }
    __host__ __device__ storer operator[](ptrdiff_t count) const
    {
        return *this + count;
    }
    __host__ __device__ storer operator*() const
    {
        return *this;
    }
};

// Reversed, the segments come last to first.
struct start_of_segment {
    const uint64_t *offsets; // null for rows
    int length, segments, n;
    bool reverse;

    start_of_segment(const cub_call_t &call)
        : offsets(call.is_ragged ? call.offsets : nullptr), length(int(call.length)),
          segments(int(call.segments)), n(int(call.n)), reverse(call.reverse)
    {
    }
    __host__ __device__ int operator()(int segment) const
    {
        return !offsets  ? segment * length
               : reverse ? n - int(offsets[segments - segment])
                         : int(offsets[segment]);
    }
};

struct row_of_element {
    unsigned length;

    __host__ __device__ int operator()(int index) const
    {
        return int(unsigned(index) / length);
    }
};

// The case has no array of keys, and making one would be work outside the timing.
struct segment_of_element {
    start_of_segment layout;
    direction place;

    __host__ __device__ int operator()(int index) const
    {
        if (!layout.offsets)
            return row_of_element{unsigned(layout.length)}(index);
        int low = 0;
        for (int high = layout.segments; high - low > 1;) {
            int middle = low + (high - low) / 2;
            (layout.offsets[middle] <= uint64_t(place(index)) ? low : high) = middle;
        }
        return low;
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

    int scan()
    {
        if (call.is_flat)
            return scan_flat(loads(), stores());
        if (call.way == CUB_BY_KEY)
            return scan_by_key(counted(segment_of_element{call, call}), loads(), stores());
        return call.way == CUB_BY_OFFSETS ? scan_by_offsets(loads(), stores()) : CUB_CALL_ABSENT;
    }

    template <typename In, typename Out> int reduce_flat(In in, Out out)
    {
        return cub::DeviceReduce::Reduce(call.scratch, call.scratch_bytes, in, out, n, combine, op.identity,
                                         stream);
    }

    template <typename In> int reduce_segments(In in)
    {
        auto starts = counted(start_of_segment{call});
        if (call.way == CUB_BY_OFFSETS)
            return cub::DeviceSegmentedReduce::Reduce(call.scratch, call.scratch_bytes, in, stores(),
                                                      segments, starts, starts + 1, combine, op.identity,
                                                      stream);
        if (call.is_ragged || n == 0) // an empty segment has no key, and would get no output
            return CUB_CALL_ABSENT;
        if (call.way == CUB_BY_KEY)
            return cub::DeviceReduce::ReduceByKey(
                call.scratch, call.scratch_bytes, counted(row_of_element{unsigned(length)}), discarded_keys(),
                loads(), stores(), thrust::discard_iterator<>(), combine, n, stream);
#if CUB_VERSION >= 300200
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
