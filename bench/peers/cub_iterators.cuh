// The values, keys and outputs of a layout, as iterators for CUB.
//
// An operator here has a `state`, a `combine` functor, an `identity`, and `load` and `store`, which take the
// place of an element in memory.
#pragma once

#include "cub_dispatch.cuh"

#include <cub/util_type.cuh>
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
template <typename Op, typename Place = direction> struct storer {
    using value_type = typename Op::state;
    using difference_type = ptrdiff_t;
    using pointer = void;
    using reference = storer;
    using iterator_category = std::random_access_iterator_tag;
    Op op;
    Place place;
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
    const void *offsets; // null for rows
    int length, segments, n;
    bool reverse, is_narrow;

    start_of_segment(const cub_call_t &call)
        : offsets(call.is_ragged ? call.offsets : nullptr), length(int(call.length)),
          segments(int(call.segments)), n(int(call.n)), reverse(call.reverse),
          is_narrow(call.has_narrow_index)
    {
    }
    // A wide offset fits an int too, and its low half comes first.
    __host__ __device__ int offset(int number) const
    {
        return static_cast<const int *>(offsets)[size_t(number) << !is_narrow];
    }
    __host__ __device__ int operator()(int segment) const
    {
        return !offsets ? segment * length : reverse ? n - offset(segments - segment) : offset(segment);
    }
};

struct row_of_element {
    unsigned length;

    __host__ __device__ int operator()(int index) const
    {
        return int(unsigned(index) / length);
    }
};

// Needs no launch of its own, and so beats head flags where the array is small or the segments are few.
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
            (layout.offset(middle) <= int(place(index)) ? low : high) = middle;
        }
        return low;
    }
};

// A key that equals the one before it unless its element starts a segment.
struct head_flag {
    uint8_t is_head;

    __host__ __device__ bool operator==(head_flag later) const
    {
        return !later.is_head;
    }
};

// CUB's tunings for keys of one byte are only for primitive types.
CUB_NAMESPACE_BEGIN
template <> struct NumericTraits<head_flag> : NumericTraits<uint8_t> {
};
CUB_NAMESPACE_END

struct same_key {
    template <typename Key> __host__ __device__ bool operator()(Key earlier, Key later) const
    {
        return earlier == later;
    }
};

#if CUB_VERSION < 300000
// CUB 2 takes the keys' type from where they go.
template <typename Key> struct discarded_keys : thrust::discard_iterator<> {
    using value_type = Key;
};
#else
template <typename Key> using discarded_keys = thrust::discard_iterator<>;
#endif

// An empty segment has no key, so a reduction by key numbers only the others.
struct segment_of_run {
    const int *segments;

    __host__ __device__ int operator()(int run) const
    {
        return segments[run];
    }
};

template <typename Function> auto counted(Function function)
{
    return thrust::make_transform_iterator(thrust::counting_iterator<int>(0), function);
}
