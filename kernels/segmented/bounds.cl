// The bounds of segments that lie one after another: every `length` places, with RAGGED at the offsets, or
// with KEYED where the key changes. A place is an element, or a line where there are columns.
//
// Places and segments are counted in the order of the scan. With REVERSE that is from the end of the array,
// so a reversed scan is a forward one of the array's mirror image.
//
// Each of the three has a file. A kernel takes its BOUNDS_PARAMETERS, BOUNDS(first) makes them a bounds_t,
// and then there are these:
//
//   segment_at(bounds, place)              the segment that holds a place
//   segment_from(bounds, earlier, place)   the same, given a segment that starts no later
//   next_segment(bounds, segment)          the one that follows
//   next_full_segment(bounds, segment)     the same, passing over empty ones
//   count_segments(bounds)
//
// With ONE_PASS, keys have none of those, since each tile finds its own runs.
#include "core/atomics.cl"
#include "core/item.cl"
#include "grid/overlap.cl"
#include "grid/prefetch.cl"

#ifndef REVERSE
#define REVERSE 0
#endif
#ifndef ONE_PASS
#define ONE_PASS 0
#endif
#define DIRECTION (REVERSE ? -1L : 1L)
#define MIRROR(place, count) (REVERSE ? (count)-1 - (place) : (place))

#if INDEX_BYTES == 4
typedef uint index_t;
#else
typedef ulong index_t;
#endif

typedef struct {
    ulong begin, end;
} range_t;

typedef struct {
    ulong number;
    range_t places;
} segment_t;

// The places before the first segment and after the last are taken as segments of this number.
#define NO_SEGMENT (~0UL)
#define NO_END (1UL << 62)

FUNCTION segment_t make_segment(ulong number, ulong begin, ulong end)
{
    segment_t segment = {number, {begin, end}};
    return segment;
}

// The index that lift gets. It counts from the segment's start in memory, whichever way the scan goes.
FUNCTION long index_in(range_t places, ulong place)
{
    return (long)(REVERSE ? places.end - 1 - place : place - places.begin);
}

// An index may take a search for its segment, which NVRTC would keep even if lift ignored the result.
#define IF_INDEXED(index) (USES_INDEX ? (index) : 0)

#if ONE_PASS
#include "segmented/bounds_in_tiles.cl"
#elif KEYED
#include "segmented/bounds_by_keys.cl"
#elif RAGGED
#include "segmented/bounds_by_offsets.cl"
#else
#include "segmented/bounds_by_length.cl"
#endif

#if !ONE_PASS
FUNCTION segment_t first_segment(bounds_t bounds)
{
    return next_segment(bounds, make_segment(NO_SEGMENT, 0, bounds.first));
}

// Where a segment's output lies among the others.
FUNCTION ulong output_of(bounds_t bounds, ulong segment)
{
    return MIRROR(segment, count_segments(bounds));
}
#endif

#if !KEYED
#define write_key(bounds, segment, tail) ((void)0)
#endif

#if !RAGGED // only offsets can leave places out
FUNCTION range_t covered_places(bounds_t bounds)
{
    range_t all = {bounds.first, bounds.first + bounds.n};
    return all;
}

#define narrow_to_segments(bounds) 0UL
#define segment_from(bounds, earlier, place) \
    ((place) < (earlier).places.end ? (earlier) : segment_at(bounds, place))
#endif

// With PITCHED, the input has a gap after every `row` elements. This is where one of them lies.
FUNCTION ulong stored_place(bounds_t bounds, ulong element)
{
#if PITCHED
    return element + element / bounds.row * bounds.gap;
#else
    return element;
#endif
}

// For rows: the inputs, moved past the gaps that precede a segment in memory.
FUNCTION inputs_t inputs_of_row(inputs_t in, bounds_t bounds, ulong segment)
{
#if PITCHED
    return inputs_from(in, (long)(output_of(bounds, segment) * bounds.gap));
#else
    return in;
#endif
}
