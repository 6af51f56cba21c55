// The bounds of segments that lie one after another: every `length` elements, or with RAGGED at the offsets.
//
// Places and segments are counted in the order of the scan. With REVERSE that is from the end of the array,
// so a reversed scan is a forward one of the array's mirror image.
#include "core/portability.cl"

#ifndef REVERSE
#define REVERSE 0
#endif
#define DIRECTION (REVERSE ? -1L : 1L)
#define MIRROR(place, count) (REVERSE ? (count)-1 - (place) : (place))

typedef struct {
    ulong n, segments;
    uint first; // the place of the array's first element
#if RAGGED
    GLOBAL const ulong *offsets;
#else
    ulong length;
#endif
} bounds_t;

// A kernel takes BOUNDS_PARAMETERS, and `{n, segments, first, OFFSETS_OR_LENGTH}` are then its bounds.
#if RAGGED
#define BOUNDS_PARAMETERS ulong n, ulong segments, ARRAY(const ulong, offsets)
#define OFFSETS_OR_LENGTH SEEK(offsets)
#else
#define BOUNDS_PARAMETERS ulong n, ulong segments, ulong length
#define OFFSETS_OR_LENGTH length
#endif

// Where a segment starts, and the one before it ends. Whatever an offset holds, this is within the array.
FUNCTION ulong segment_start(bounds_t bounds, ulong segment)
{
#if RAGGED
    ulong offset = min(bounds.offsets[MIRROR(segment, bounds.segments + 1)], bounds.n);
    return bounds.first + (REVERSE ? bounds.n - offset : offset);
#else
    return bounds.first + segment * bounds.length;
#endif
}

typedef struct {
    ulong begin, end;
} range_t;

FUNCTION range_t places_of(bounds_t bounds, ulong segment)
{
    range_t places = {segment_start(bounds, segment),
                      segment_start(bounds, min(segment + 1, bounds.segments))};
    return places;
}

// The index that lift gets. It counts from the segment's start in memory, whichever way the scan goes.
FUNCTION long index_in(range_t places, ulong place)
{
    return (long)(REVERSE ? places.end - 1 - place : place - places.begin);
}

// The last of the segments in a range that starts at or before a place; the first if none does.
FUNCTION ulong segment_holding(bounds_t bounds, range_t range, ulong place)
{
#if RAGGED
    NO_UNROLL
    for (ulong left = range.end - range.begin; left > 0; left /= 2) {
        ulong later = range.begin + (left + 1) / 2;
        range.begin = later < range.end && segment_start(bounds, later) <= place ? later : range.begin;
    }
    return range.begin;
#else
    return place > bounds.first ? (place - bounds.first) / bounds.length : 0;
#endif
}
