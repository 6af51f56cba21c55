// Which segments each tile must look at.
//
// A search of the offsets for each tile would be some twenty trips to memory, one after another. Instead a
// small launch samples them, in one trip. The segments between two samples are a bracket, and there are about
// four brackets to a tile. Each tile learns the brackets that hold its two ends, and ignores the segments in
// them that lie outside it. A bracket of nothing but empty segments is dealt with here, and tiles skip it.
#include "lib/cuts.cl"
#include "lib/value.cl"

#define BRACKETS_PER_TILE 4

FUNCTION ulong bracket_length(cuts_t cuts, ulong tiles)
{
    return divide_up(cuts.segments, BRACKETS_PER_TILE * tiles);
}

// The launch has at least BRACKETS_PER_TILE work-items for each tile. Those to spare share out the brackets.
FUNCTION void write_ranges(cuts_t cuts, ulong tiles, GLOBAL range_t *ranges, GLOBAL out_t *out)
{
    ulong length = bracket_length(cuts, tiles);
    ulong sharers = BRACKETS_PER_TILE * tiles / divide_up(cuts.segments, length);
    ulong begin = GLOBAL_ID / sharers * length, end = min(begin + length, cuts.segments);
    if (GLOBAL_ID == 0) {
        ranges[0].begin = 0;
        ranges[tiles - 1].end = cuts.segments;
    }
    if (begin >= end)
        return;
    ulong from = cut_at(cuts, begin), to = cut_at(cuts, end), mine = GLOBAL_ID % sharers;
    for (ulong tile = max(divide_up(from, TILE), 1UL) + mine; tile * TILE < to; tile += sharers) {
        ranges[tile].begin = begin;
        ranges[tile - 1].end = end;
    }
    if (REDUCES && from == to)
        for (ulong segment = begin + mine; segment < end; segment += sharers)
            out[MIRROR(segment, cuts.segments)] = finish(identity());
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
