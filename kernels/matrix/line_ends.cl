// Lists the segments that end in a tile of ragged vectors, in rounds. An empty one between two tiles is the
// first tile's.
#include "matrix/run_list.cl"
#include "matrix/tile.cl"

#define ENDS_EACH 4 // for a work-item
#define ROUND (ENDS_EACH * WG_SIZE)

typedef struct {
    uint count, long_count;
    ushort lines[ROUND + 1]; // of the tile, at which each begins and the last one ends
    ushort long_ones[ROUND]; // the first segment, and then in any order those that are not short
    uint longest;            // the most lines of any that is not short, even if it goes on below the tile
} line_ends_t;

// Where a list stands: at the first segment that is not yet in it.
typedef struct {
    ulong segment;
    uint line;
} next_t;

// `open` holds the tile's first line.
FUNCTION ulong first_to_end(bounds_t bounds, tile_t tile, segment_t open)
{
    bool is_before_all = open.number == NO_SEGMENT && open.places.end < NO_END;
    return tile.top == 0 || is_before_all ? 0 : min(open.number, count_segments(bounds));
}

#if RAGGED

// All the groups share out the blocks of so many segments that are all empty, and lists pass over those.
#define EMPTY_BLOCK 1024

// Any place below the tile gives one more than its lines.
FUNCTION uint line_at(tile_t tile, ulong place)
{
    return (uint)min(max(place, tile.top) - tile.top, tile.lines + 1UL);
}

// Some work-item gives the count even if the offsets are out of order.
FUNCTION void find_ends(LOCAL line_ends_t *ends, bounds_t bounds, tile_t tile, next_t next)
{
    const uint own = LOCAL_ID * ENDS_EACH, left = (uint)min(bounds.segments - next.segment, 2UL * ROUND);
    GLOBAL const index_t *offsets = bounds.offsets + MIRROR(next.segment, bounds.segments + 1);
    uint lines[ENDS_EACH + 1], ended = 0;
    UNROLL_ALL
    for (uint i = 0; i <= ENDS_EACH; i++)
        lines[i] = line_at(tile, place_of_offset(bounds, offsets[DIRECTION * min(own + i, left)]));
    // Prefetches of one line wait for each other, so none is of the last offset.
    if (own + ROUND < left)
        prefetch_cache_line(offsets + DIRECTION * (own + ROUND));
    UNROLL_ALL
    for (uint i = 1; i <= ENDS_EACH; i++) {
        ends->lines[own + i] = (ushort)min(lines[i], tile.lines);
        ended += ended + 1 == i && own + i <= left && lines[i] <= tile.lines;
    }
    if (own == 0)
        ends->lines[0] = (ushort)min(lines[0], tile.lines);
    bool is_reached = own == 0 || (own <= left && lines[0] <= tile.lines);
    if (is_reached && (ended < ENDS_EACH || own + ended == ROUND))
        ends->count = own + ended;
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

FUNCTION void find_ends(LOCAL line_ends_t *ends, bounds_t bounds, tile_t tile, next_t next)
{
    range_t lines = {tile.top, tile.top + tile.lines};
    ulong below = run_holding(bounds, lines.end - 1) + (tails_from(bounds, lines.end - 1, 1) & 1);
    range_t runs = {next.segment, min(below, next.segment + ROUND)};
    list_runs(ends->lines + 1, bounds, runs, lines);
    if (LOCAL_ID == 0)
        ends->lines[0] = (ushort)next.line, ends->count = (uint)(runs.end - runs.begin);
}

#define skip_empty_blocks(bounds, segment) (segment)
#define write_empty_blocks(out, bounds, inner) ((void)0)

#endif

// The whole group calls this, and then a barrier. A round is the last unless it is full.
FUNCTION void list_round(LOCAL line_ends_t *ends, bounds_t bounds, tile_t tile, next_t next, uint most_short)
{
    GROUP_BARRIER();
    find_ends(ends, bounds, tile, next);
    if (LOCAL_ID == WG_SIZE - 1)
        ends->long_count = 1, ends->longest = ends->long_ones[0] = 0;
    GROUP_BARRIER();
    const uint count = ends->count;
    NO_UNROLL
    for (uint i = LOCAL_ID; i < min(count + 1, (uint)ROUND); i += WG_SIZE) {
        int length = (i < count ? ends->lines[i + 1] : (int)tile.lines) - ends->lines[i];
        if (length > (int)most_short)
            MAX_32(&ends->longest, (uint)length);
        if (length > (int)most_short && i > 0 && i < count)
            ends->long_ones[ADD_32(&ends->long_count, 1u)] = (ushort)i;
    }
}

FUNCTION next_t after_round(LOCAL const line_ends_t *ends, bounds_t bounds, next_t next)
{
    next.segment += ends->count, next.line = ends->lines[ends->count];
    if (ends->count == ROUND && next.line == ends->lines[0])
        next.segment = skip_empty_blocks(bounds, next.segment);
    return next;
}
