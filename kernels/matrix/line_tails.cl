// A tail flag for each line of a tile of ragged vectors. A work-item that read the offsets for itself would
// wait for memory at every segment.
#include "matrix/tile.cl"
#include "segmented/tile_tails.cl"
#include "segmented/walk.cl"

#if RAGGED
typedef tile_tails_t line_tails_t;

// The whole group calls this. It waits for the tile too, and returns the segment that is open at its start.
FUNCTION segment_t find_line_tails(LOCAL line_tails_t *tails, bounds_t bounds, partitions_t partitions,
                                   tile_t tile, sample_t sample)
{
    range_t range = mark_tails(tails, bounds, partitions, tile.part, tile.lines, sample);
    await_boxes();
    return open_segment(tails, bounds, range, tile.top);
}

#define tails_of_lines(tails, bounds, tile, place) \
    (uint) marked_tails(tails, (uint)((place) - (tile).top), 32)

#elif KEYED // whose directory has the flags
typedef uchar line_tails_t;

FUNCTION segment_t find_line_tails(LOCAL line_tails_t *tails, bounds_t bounds, partitions_t partitions,
                                   tile_t tile, sample_t sample)
{
    segment_t open = segment_at(bounds, tile.top);
    await_boxes();
    return open;
}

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
        lines = tails ? first + BIT_LENGTH(tails) : lines;
    }
    return lines;
}

// The index that a span's line would have in the segment of another.
FUNCTION long index_beside(span_t span, uint line, uint other)
{
    return IF_INDEXED(
        index_in(segment_from(span.bounds, span.open, span.top + other).places, span.top + line));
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
