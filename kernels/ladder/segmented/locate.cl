// Where a segment's elements lie. The host defines HAS_OFFSETS, HAS_COLUMNS, INDEX_BYTES, PITCHED, REVERSE,
// and REDUCES or INCLUSIVE.
#include "core/accumulator.cl"

#if INDEX_BYTES == 4
typedef uint offset_t;
#else
typedef ulong offset_t;
#endif

// The array is a matrix of `inner` columns; rows have an inner of 1. Its lines are cut at the offsets, or
// else after every `length`. With PITCHED, the input has a gap after every `row` elements.
#define LAYOUT_PARAMETERS \
    ARRAY(const offset_t, offsets), ulong segments, ulong length, ulong inner, ulong row, ulong gap

typedef struct {
    ulong first, count, stride;
    ulong row, gap;
} segment_t;

FUNCTION segment_t find_segment(GLOBAL const offset_t *offsets, ulong number, ulong length, ulong inner,
                                ulong row, ulong gap)
{
    inner = HAS_OFFSETS && !HAS_COLUMNS ? 1 : inner;
    ulong slab = number / inner, top = HAS_OFFSETS ? offsets[slab] : slab * length;
    segment_t segment = {top * inner + number % inner, HAS_OFFSETS ? offsets[slab + 1] - top : length, inner,
                         row, gap};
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
    ulong index = index_at(segment, step);
    index += PITCHED ? index / segment.row * segment.gap : 0;
    return lift(in[index] AND_GATES(gates[index]), REVERSE ? segment.count - 1 - step : step);
}
