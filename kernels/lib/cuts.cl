// Where segments that lie one after another are cut: every `length` elements, or with RAGGED at the offsets.
//
// Places and segments are counted in the order of the scan. With REVERSE that is from the end of the array,
// so a reversed scan is a forward one of the array's mirror image.
#include "lib/portability.cl"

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
} cuts_t;

#if RAGGED
#define CUTS_PARAMETERS ulong n, ulong segments, ARRAY(const ulong, offsets)
#define CUTS_FROM(first)                  \
    {                                     \
        n, segments, first, SEEK(offsets) \
    }
#else
#define CUTS_PARAMETERS ulong n, ulong segments, ulong length
#define CUTS_FROM(first)           \
    {                              \
        n, segments, first, length \
    }
#endif

// Where a segment starts, and the one before it ends. Whatever an offset holds, this is within the array.
FUNCTION ulong cut_at(cuts_t cuts, ulong segment)
{
#if RAGGED
    ulong offset = min(cuts.offsets[MIRROR(segment, cuts.segments + 1)], cuts.n);
    return cuts.first + (REVERSE ? cuts.n - offset : offset);
#else
    return cuts.first + segment * cuts.length;
#endif
}

typedef struct {
    ulong begin, end;
} range_t;

FUNCTION range_t places_of(cuts_t cuts, ulong segment)
{
    range_t places = {cut_at(cuts, segment), cut_at(cuts, min(segment + 1, cuts.segments))};
    return places;
}

// The index that lift gets. It counts from the segment's start in memory, whichever way the scan goes.
FUNCTION long index_in(range_t places, ulong place)
{
    return (long)(REVERSE ? places.end - 1 - place : place - places.begin);
}

// The last of the segments in a range that starts at or before a place; the first if none does.
FUNCTION ulong segment_holding(cuts_t cuts, range_t range, ulong place)
{
#if RAGGED
    NO_UNROLL
    for (ulong left = range.end - range.begin; left > 0; left /= 2) {
        ulong later = range.begin + (left + 1) / 2;
        range.begin = later < range.end && cut_at(cuts, later) <= place ? later : range.begin;
    }
    return range.begin;
#else
    return place > cuts.first ? (place - cuts.first) / cuts.length : 0;
#endif
}
