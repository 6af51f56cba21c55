// Lists the segments that end in a tile of ragged vectors, in rounds of up to one for each work-item. An
// empty one between two tiles is the first tile's.
#include "matrix/tile.cl"

typedef struct {
    uint lines[WG_SIZE + 1]; // of the tile, at which each begins and the last one ends
    uint count;
} line_ends_t;

// Where a list stands: at the first segment that is not yet in it.
typedef struct {
    ulong segment;
    uint line;
} next_t;

// What a work-item finds of its segment. If that has ended, so has the one before it.
typedef struct {
    uint begin, end;
    bool is_reached, has_ended;
} entry_t;

// `open` holds the tile's first line.
FUNCTION ulong first_to_end(bounds_t bounds, tile_t tile, segment_t open)
{
    bool is_before_all = open.number == NO_SEGMENT && open.places.end < NO_END;
    return tile.top == 0 || is_before_all ? 0 : min(open.number, count_segments(bounds));
}

#if RAGGED

// All the groups share out the blocks of so many segments that are all empty, and lists pass over those.
#define EMPTY_BLOCK 1024

FUNCTION uint line_at(tile_t tile, ulong place)
{
    return (uint)min(max(place, tile.top) - tile.top, (ulong)tile.lines);
}

FUNCTION entry_t find_entry(bounds_t bounds, tile_t tile, next_t next)
{
    ulong number = next.segment + LOCAL_ID, bottom = tile.top + tile.lines;
    range_t places = places_of(bounds, min(number, bounds.segments));
    // Prefetches of one line wait for each other, so none is of the last offset.
    if (number + 2 * WG_SIZE < bounds.segments)
        prefetch_cache_line(bounds.offsets + MIRROR(number + 2 * WG_SIZE, bounds.segments + 1));
    entry_t entry = {line_at(tile, places.begin), line_at(tile, places.end),
                     LOCAL_ID == 0 || (number <= bounds.segments && places.begin <= bottom),
                     number < bounds.segments && places.end <= bottom};
    return entry;
}

// For a list that has just had a round of empty segments.
FUNCTION ulong skip_empty_blocks(bounds_t bounds, ulong segment)
{
    range_t rest = {segment, bounds.segments + 1};
    ulong block = segment / EMPTY_BLOCK * EMPTY_BLOCK, place = segment_start(bounds, segment);
    if (segment_start(bounds, block) != place ||
        segment_start(bounds, min(block + EMPTY_BLOCK, bounds.segments)) != place)
        return segment;
    return max(segment, segment_holding(bounds, rest, place) / EMPTY_BLOCK * EMPTY_BLOCK);
}

FUNCTION void write_empty_blocks(GLOBAL out_t *out, bounds_t bounds, ulong inner)
{
    NO_UNROLL
    for (ulong first = GROUP_ID * EMPTY_BLOCK; first + EMPTY_BLOCK <= bounds.segments;
         first += GROUP_COUNT * EMPTY_BLOCK) {
        bool is_empty = segment_start(bounds, first) == segment_start(bounds, first + EMPTY_BLOCK);
        for (ulong i = LOCAL_ID; is_empty && i < EMPTY_BLOCK * inner; i += WG_SIZE)
            out[output_of(bounds, first + (REVERSE ? EMPTY_BLOCK - 1 : 0)) * inner + i] = finish(identity());
    }
}

#else

// Where the flag lies that has `rank` others before it. It bisects them, with no branch.
FUNCTION uint place_of_flag(ulong flags, uint rank)
{
    uint word = (uint)flags, in_word = (uint)popcount(word), place = 0;
    if (rank >= in_word)
        word = (uint)(flags >> 32), rank -= in_word, place = 32;
    UNROLL_ALL
    for (uint bits = 16; bits > 0; bits /= 2) {
        uint lower = (uint)popcount(word & ((1u << bits) - 1)), passed = rank >= lower ? bits : 0;
        rank -= passed ? lower : 0, word >>= passed, place += passed;
    }
    return place;
}

// All the work-items take the same path here, for the reason that GROUP_BARRIER gives.
FUNCTION entry_t find_entry(bounds_t bounds, tile_t tile, next_t next)
{
    uint passed = 0, top = 0, rank = 0; // `top` is the first of the 64 lines that have this work-item's tail
    ulong own = 0;
    NO_UNROLL
    for (uint line = next.line; line < tile.lines && passed < WG_SIZE; line += 64) {
        ulong tails = tails_within(bounds, tile.top + line, tile.lines - line);
        bool is_reached = passed <= LOCAL_ID;
        own = is_reached ? tails : own, top = is_reached ? line : top,
        rank = is_reached ? LOCAL_ID - passed : rank;
        passed += (uint)popcount(tails);
    }
    entry_t entry = {next.line, LOCAL_ID < passed ? top + place_of_flag(own, rank) + 1 : tile.lines,
                     LOCAL_ID <= passed, LOCAL_ID < passed};
    return entry;
}

#define skip_empty_blocks(bounds, segment) (segment)
#define write_empty_blocks(out, bounds, inner) ((void)0)

#endif

// The whole group calls this. A round is the last unless it is full. Some work-item gives the count even if
// the offsets are out of order.
FUNCTION void list_round(LOCAL line_ends_t *ends, bounds_t bounds, tile_t tile, next_t next)
{
    entry_t entry = find_entry(bounds, tile, next);
    GROUP_BARRIER();
    ends->lines[LOCAL_ID + 1] = entry.end;
    if (LOCAL_ID == 0)
        ends->lines[0] = entry.begin;
    if (entry.is_reached && (!entry.has_ended || LOCAL_ID == WG_SIZE - 1))
        ends->count = LOCAL_ID + entry.has_ended;
    GROUP_BARRIER();
}

FUNCTION next_t after_round(LOCAL const line_ends_t *ends, bounds_t bounds, next_t next)
{
    next.segment += ends->count, next.line = ends->lines[ends->count];
    if (ends->count == WG_SIZE && next.line == ends->lines[0])
        next.segment = skip_empty_blocks(bounds, next.segment);
    return next;
}
