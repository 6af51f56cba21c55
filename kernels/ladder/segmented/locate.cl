// Where a segment's elements lie. The host defines HAS_OFFSETS, REVERSE, and REDUCES or INCLUSIVE.
#include "core/accumulator.cl"

typedef struct {
    ulong first, count, stride;
} segment_t;

// With no offsets the array is outer x length x inner, and a segment runs along the middle axis. Rows have an
// inner of 1.
FUNCTION segment_t find_segment(GLOBAL const ulong *offsets, ulong number, ulong length, ulong inner)
{
    segment_t segment;
    segment.first = HAS_OFFSETS ? offsets[number] : number / inner * length * inner + number % inner;
    segment.count = HAS_OFFSETS ? offsets[number + 1] - segment.first : length;
    segment.stride = HAS_OFFSETS ? 1 : inner;
    return segment;
}

// The index in the array of the element that is taken at this step.
FUNCTION ulong index_at(segment_t segment, ulong step)
{
    return segment.first + (REVERSE ? segment.count - 1 - step : step) * segment.stride;
}

// Past the end lies the identity.
FUNCTION state_t state_at(GLOBAL const in_t *in AND_GATES(GLOBAL const in_t *gates), segment_t segment,
                          ulong step)
{
    if (step >= segment.count)
        return identity();
    return lift(in[index_at(segment, step)] AND_GATES(gates[index_at(segment, step)]),
                REVERSE ? segment.count - 1 - step : step);
}
