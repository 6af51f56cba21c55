// A tail flag for each line of a tile of ragged vectors. A work-item that read the offsets for itself would
// wait for memory at every segment.
#include "matrix/tile.cl"
#include "matrix/top_segment.cl"
#include "segmented/walk.cl"

#if RAGGED

// The host gives a tile at most TILE / 2 lines.
#define LINE_WORDS (TILE / 64 + 2)

typedef struct {
    uint words[LINE_WORDS];
} line_tails_t;

// The whole group calls this, before the tile's loads.
FUNCTION void clear_line_tails(LOCAL line_tails_t *tails)
{
    for (uint word = LOCAL_ID; word < LINE_WORDS; word += WG_SIZE)
        tails->words[word] = 0;
    GROUP_BARRIER();
}

// `open` holds the tile's first line. A barrier must follow.
FUNCTION void mark_line_tails(LOCAL line_tails_t *tails, bounds_t bounds, tile_t tile, segment_t open)
{
    enum { AT_ONCE = 4 };
    bool is_inside = open.places.end <= tile.top + tile.lines;
    NO_UNROLL
    for (ulong next = open.number + 1 + LOCAL_ID; is_inside; next += AT_ONCE * WG_SIZE) {
        ulong lines[AT_ONCE];
        UNROLL_ALL
        for (uint i = 0; i < AT_ONCE; i++)
            lines[i] = segment_start(bounds, min(next + i * WG_SIZE, bounds.segments)) - 1 - tile.top;
        UNROLL_ALL
        for (uint i = 0; i < AT_ONCE; i++) {
            is_inside &= lines[i] < tile.lines && next + i * WG_SIZE <= bounds.segments;
            if (is_inside)
                OR_32(&tails->words[(uint)lines[i] / 32], 1u << (uint)lines[i] % 32);
        }
    }
}

// Those of 32 lines, from this one on.
FUNCTION uint tails_of_lines(LOCAL const line_tails_t *tails, bounds_t bounds, tile_t tile, ulong place)
{
    uint line = (uint)(place - tile.top);
    return (uint)((tails->words[line / 32] | (ulong)tails->words[line / 32 + 1] << 32) >> line % 32);
}

#elif KEYED // whose directory has the flags

typedef uchar line_tails_t;
#define clear_line_tails(tails) ((void)0)
#define mark_line_tails(tails, bounds, tile, open) ((void)0)
#define tails_of_lines(tails, bounds, tile, place) (uint) tails_from(bounds, place, 32)

#endif

#if UNEVEN
typedef struct {
    LOCAL const line_tails_t *tails;
    bounds_t bounds;
    tile_t tile;
    segment_t open; // at the tile's first line
    ulong top;      // the place of its first line
    run_t run;
} span_t;

FUNCTION uint tails_in_span(span_t span, uint first)
{
    return tails_of_lines(span.tails, span.bounds, span.tile, span.top + first) &
           ~0u >> (32 - min(span.run.count - first, 32u));
}

// The lines of a span up to its last tail.
FUNCTION uint lines_to_last_tail(span_t span)
{
    uint lines = 0;
    NO_UNROLL
    for (uint first = 0; first < span.run.count; first += 32) {
        uint tails = tails_in_span(span, first);
        lines = tails ? first + 64 - (uint)clz((ulong)tails) : lines;
    }
    return lines;
}

// The index that a span's line would have in the segment of another. Compilers drop this search for an
// operator that ignores the index.
FUNCTION long index_beside(span_t span, uint line, uint other)
{
    return index_in(segment_from(span.bounds, span.open, span.top + other).places, span.top + line);
}

FUNCTION run_t lines_from(span_t span, uint first)
{
    run_t run = run_after(span.run, (int)first);
    run.count -= first;
    run.index = index_beside(span, first, first);
    return run;
}

FUNCTION void walk_batch(run_t run, batch_t batch, walk_t *walk)
{
    item_t items[MOST_IN_BATCH];
    load_batch(run, batch, items);
    UNROLL_ALL
    for (uint i = 0; i < batch.count; i++)
        write_output(run, i, finish(take_step(walk, items[i])));
}

// As scan_run, but it starts anew after each tail.
FUNCTION void scan_span(span_t span, prefix_t prefix)
{
    walk_t walk = {prefix};
    NO_UNROLL
    for (uint first = 0; first < span.run.count; first += 32) {
        run_t run = run_after(span.run, (int)first);
        run.count = min(span.run.count - first, 32u);
        walk.ahead.tails = tails_in_span(span, first);
        if (REVERSE || first == 0)
            walk.ahead.index = index_beside(span, first, first + (REVERSE ? run.count - 1 : 0));
        BY_ELEMENTS(walk_batch, run, &walk);
    }
}
#endif
