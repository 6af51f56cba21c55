// bounds.cl for segments that start at offsets. Whatever those hold, every place that is given here is within
// the array, and a segment that is found holds its place.

typedef struct {
    ulong n, segments;
    uint first; // the place of the array's first element
    GLOBAL const index_t *offsets;
    ulong skipped; // the offset of that element
} bounds_t;

#define BOUNDS_PARAMETERS ulong n, ulong segments, ARRAY(const index_t, offsets)
// clang-format off
#define BOUNDS(first) {n, segments, first, SEEK(offsets), 0}
// clang-format on

FUNCTION ulong count_segments(bounds_t bounds)
{
    return bounds.segments;
}

FUNCTION index_t read_offset(bounds_t bounds, ulong segment)
{
    return bounds.offsets[MIRROR(segment, bounds.segments + 1)];
}

FUNCTION ulong place_of_offset(bounds_t bounds, index_t offset)
{
    ulong inside = min(offset - bounds.skipped, bounds.n);
    return bounds.first + (REVERSE ? bounds.n - inside : inside);
}

// Where a segment starts, and the one before it ends.
FUNCTION ulong segment_start(bounds_t bounds, ulong segment)
{
    return place_of_offset(bounds, read_offset(bounds, segment));
}

FUNCTION range_t places_of(bounds_t bounds, ulong segment)
{
    range_t places = {segment_start(bounds, segment),
                      segment_start(bounds, min(segment + 1, bounds.segments))};
    return places;
}

// The offsets may start above 0 and end below n.
FUNCTION range_t covered_places(bounds_t bounds)
{
    range_t covered = {segment_start(bounds, 0), segment_start(bounds, bounds.segments)};
    return covered;
}

// Makes those places the whole array, and returns how many come before them in memory.
FUNCTION ulong narrow_to_segments(bounds_t *bounds)
{
    ulong end = min((ulong)bounds->offsets[bounds->segments], bounds->n);
    bounds->skipped = min((ulong)bounds->offsets[0], end);
    bounds->n = end - bounds->skipped;
    return bounds->skipped;
}

// The last of the segments in a range that starts at or before a place; the first if none does.
FUNCTION ulong segment_holding(bounds_t bounds, range_t range, ulong place)
{
    NO_UNROLL
    for (ulong left = range.end - range.begin; left > 0; left /= 2) {
        ulong later = range.begin + (left + 1) / 2;
        range.begin = later < range.end && segment_start(bounds, later) <= place ? later : range.begin;
    }
    return range.begin;
}

// The segment of that number, unless the place is before all segments or after them.
FUNCTION segment_t segment_or_none(ulong number, range_t places, ulong place)
{
    return place < places.begin  ? make_segment(NO_SEGMENT, 0, places.begin)
           : place >= places.end ? make_segment(NO_SEGMENT, places.end, NO_END)
                                 : make_segment(number, places.begin, places.end);
}

FUNCTION segment_t segment_among(bounds_t bounds, range_t range, ulong place)
{
    ulong number = segment_holding(bounds, range, place);
    return segment_or_none(number, places_of(bounds, number), place);
}

FUNCTION range_t all_segments(bounds_t bounds)
{
    range_t all = {0, bounds.segments};
    return all;
}

FUNCTION segment_t segment_at(bounds_t bounds, ulong place)
{
    return segment_among(bounds, all_segments(bounds), place);
}

// The steps double, so a segment that is near takes few loads.
FUNCTION segment_t segment_from(bounds_t bounds, segment_t earlier, ulong place)
{
    if (place < earlier.places.end)
        return earlier;
    range_t range = {earlier.number + 1, earlier.number + 2};
    NO_UNROLL
    while (range.end < bounds.segments && segment_start(bounds, range.end) <= place)
        range.end += range.end - range.begin;
    range.end = min(range.end, bounds.segments);
    return segment_among(bounds, range, place);
}

FUNCTION segment_t next_segment(bounds_t bounds, segment_t segment)
{
    ulong number = segment.number + 1, place = segment.places.end;
    return number < bounds.segments
               ? make_segment(number, place, max(place, segment_start(bounds, number + 1)))
               : make_segment(NO_SEGMENT, place, NO_END);
}

FUNCTION segment_t next_full_segment(bounds_t bounds, segment_t segment)
{
    segment_t next = segment_from(bounds, next_segment(bounds, segment), segment.places.end);
    next.places.begin = segment.places.end;
    return next;
}
