// Which segments each tile must look at.
//
// A search of the offsets for each tile would be some twenty trips to memory, one after another. Instead a
// small launch samples them, in one trip. The segments between two samples are a bracket, and there are about
// four brackets to a tile. Each tile learns the brackets that hold its two ends, and ignores the segments in
// them that lie outside it. A bracket of nothing but empty segments is dealt with here, and tiles skip it.
#include "lib/atomics.cl"
#include "lib/cuts.cl"
#include "lib/value.cl"

#define BRACKETS_PER_TILE 4

FUNCTION ulong bracket_length(cuts_t cuts, ulong tiles)
{
    return divide_up(cuts.segments, BRACKETS_PER_TILE * tiles);
}

typedef struct {
    range_t segments, places;
} bracket_t;

// The brackets with too much to write for one work-item, which its whole group then shares.
typedef struct {
    bracket_t brackets[WG_SIZE];
    uint count;
} large_brackets_t;

// `sharers` work-items call this, and this one is number `mine`.
FUNCTION void write_bracket(cuts_t cuts, bracket_t bracket, uint mine, uint sharers, GLOBAL range_t *ranges,
                            GLOBAL out_t *out)
{
    ulong first = max(divide_up(bracket.places.begin, TILE), 1UL);
    NO_UNROLL
    for (ulong tile = first + mine; tile * TILE < bracket.places.end; tile += sharers) {
        ranges[tile].begin = bracket.segments.begin;
        ranges[tile - 1].end = bracket.segments.end;
    }
    if (!REDUCES || bracket.places.begin != bracket.places.end)
        return;
    NO_UNROLL
    for (ulong segment = bracket.segments.begin + mine; segment < bracket.segments.end; segment += sharers)
        out[MIRROR(segment, cuts.segments)] = finish(identity());
}

// The launch has a work-item for each bracket.
FUNCTION void write_ranges(LOCAL large_brackets_t *large, cuts_t cuts, ulong tiles, GLOBAL range_t *ranges,
                           GLOBAL out_t *out)
{
    enum { FEW = 16 };
    ulong length = bracket_length(cuts, tiles), begin = min(GLOBAL_ID * length, cuts.segments);
    ulong end = min(begin + length, cuts.segments);
    bracket_t mine = {{begin, end}, {cut_at(cuts, begin), cut_at(cuts, end)}};
    if (GLOBAL_ID == 0) {
        ranges[0].begin = 0;
        ranges[tiles - 1].end = cuts.segments;
    }
    if (LOCAL_ID == 0)
        large->count = 0;
    GROUP_BARRIER();
    ulong elements = mine.places.end - mine.places.begin;
    if (elements > FEW * TILE || (REDUCES && elements == 0 && end - begin > FEW))
        large->brackets[ADD_32(&large->count, 1u)] = mine;
    else
        write_bracket(cuts, mine, 0, 1, ranges, out);
    GROUP_BARRIER();
    NO_UNROLL
    for (uint i = 0; i < large->count; i++)
        write_bracket(cuts, large->brackets[i], LOCAL_ID, WG_SIZE, ranges, out);
}

// Offsets that are out of order leave a range unwritten, and then it may hold anything.
FUNCTION range_t read_range(cuts_t cuts, GLOBAL const range_t *ranges, ulong tile)
{
    range_t range = ranges[tile];
    range.end = min(range.end, cuts.segments);
    range.begin = min(range.begin, range.end);
    return range;
}

// The first segment from the start of the range that is not in an empty bracket.
FUNCTION ulong skip_empty_brackets(cuts_t cuts, ulong tiles, range_t range)
{
    ulong length = bracket_length(cuts, tiles), start = range.begin / length * length;
    ulong place = cut_at(cuts, start);
    if (cut_at(cuts, min(start + length, cuts.segments)) != place)
        return range.begin;
    return max(range.begin, segment_holding(cuts, range, place) / length * length);
}
