// bounds.cl for segments of one length.

typedef struct {
    ulong n, segments;
    uint first; // the place of the array's first element
    ulong length;
#if PITCHED
    ulong row, gap;
#endif
} bounds_t;

// clang-format off
#if PITCHED
#define BOUNDS_PARAMETERS ulong n, ulong segments, ulong length, ulong row, ulong gap
#define BOUNDS(first) {n, segments, first, length, row, gap}
#else
#define BOUNDS_PARAMETERS ulong n, ulong segments, ulong length
#define BOUNDS(first) {n, segments, first, length}
#endif
// clang-format on

FUNCTION ulong count_segments(bounds_t bounds)
{
    return bounds.segments;
}

FUNCTION ulong segment_start(bounds_t bounds, ulong segment)
{
    return bounds.first + segment * bounds.length;
}

FUNCTION ulong segment_holding(bounds_t bounds, ulong place)
{
    return place > bounds.first ? (place - bounds.first) / bounds.length : 0;
}

FUNCTION segment_t segment_at(bounds_t bounds, ulong place)
{
    ulong number = (place - bounds.first) / bounds.length;
    return make_segment(number, segment_start(bounds, number), segment_start(bounds, number + 1));
}

FUNCTION segment_t next_segment(bounds_t bounds, segment_t segment)
{
    return make_segment(segment.number + 1, segment.places.end, segment.places.end + bounds.length);
}

#define next_full_segment next_segment
