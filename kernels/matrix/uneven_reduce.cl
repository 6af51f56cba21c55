// Single-launch reduction of ragged segments of vectors, for any GPU. It is reduce.cl for a matrix whose
// segments may end at any line.
//
// A work-item writes the totals of the segments that lie wholly in its span. The lanes of a column then scan
// what follows their last tails, which completes each one's first segment. Only the first segment to end in
// the group's tiles can have started before them, and the group looks back for that. Traffic: n.
#include "grid/tree_look_back.cl"
#include "matrix/tile.cl"

typedef struct {
    shared_tile_t shared;
    board_t board;
    uint parts_before;
} stage_t;

// Where a work-item writes its column of each segment. A group that is helping another writes nothing.
typedef struct {
    GLOBAL out_t *out;
    ulong inner;
    uint writes, writes_keys;
} column_t;

FUNCTION void write_segment(column_t column, bounds_t bounds, segment_t segment, state_t total)
{
    if (!column.writes || segment.number == NO_SEGMENT)
        return;
    column.out[output_of(bounds, segment.number) * column.inner] = finish(total);
    if (column.writes_keys)
        write_key(bounds, segment.number, segment.places.end - 1);
}

// No lane meets an empty segment, so the groups share those out. Neighbours write neighbouring columns.
FUNCTION void write_empty_segments(GLOBAL out_t *out, bounds_t bounds, ulong inner)
{
#if RAGGED
    uint bits = 63 - (uint)clz(min(inner, 32UL)); // of the work-items for each
    NO_UNROLL
    for (ulong number = GLOBAL_ID; number >> bits < bounds.segments; number += GROUP_COUNT * WG_SIZE) {
        range_t places = places_of(bounds, number >> bits);
        for (ulong column = number & ((1 << bits) - 1); places.begin == places.end && column < inner;
             column += 1 << bits)
            out[output_of(bounds, number >> bits) * inner + column] = finish(identity());
    }
#endif
}

// What a span whose first line is at `top` has of a segment that reaches into it.
FUNCTION run_t part_of_span(run_t span, ulong top, segment_t segment)
{
    ulong first = max(top, segment.places.begin);
    run_t run = run_after(span, (int)(first - top));
    run.count = (uint)(min(segment.places.end, top + span.count) - first);
    run.index = index_in(segment.places, first);
    return run;
}

// Returns the span's pair, and moves `segment` on to the last that it reaches. The total of the first to end
// lacks what came before the span, so that is left in `leading`.
FUNCTION pair_t total_segments(run_t span, ulong top, bounds_t bounds, column_t column, segment_t *segment,
                               state_t *leading)
{
    NO_UNROLL
    for (bool has_tail = false;; has_tail = true) {
        run_t run = part_of_span(span, top, *segment);
        state_t total = total_of(run, fold_run(run, false));
        if (segment->places.end > top + span.count)
            return make_pair(total, has_tail);
        if (has_tail)
            write_segment(column, bounds, *segment, total);
        else
            *leading = total;
        *segment = next_full_segment(bounds, *segment);
    }
}

KERNEL reduce(MATRIX_PARAMETERS, ARRAY(status_word_t, status), ulong epoch)
{
    SHARED stage_t stage;
    const matrix_t matrix = MATRIX;
    bounds_t bounds = BOUNDS(0);
    status_t totals = {SEEK(status), (uint)epoch};
    ulong inner = geometry.out.line_step / OUT_BYTES;
    column_t column;
    segment_t closed; // by this work-item, if it began before the group's tiles
    state_t closing;
    carry_t carry;
    await_turn(&matrix);

    FOR_OWN_AND_MISSING(chain, totals, geometry)
    {
        tile_t first = find_tile(&matrix, chain.group);
        seat_t seat = find_seat(&matrix, first, LOCAL_ID, false);
        column_t own = {output_for(out, &matrix, first, seat), inner, chain.group == GROUP_ID,
                        KEYED && first.panel == 0 && seat.lane.column == 0};
        segment_t segment = make_segment(NO_SEGMENT, 0, 0);
        column = own, closed = segment, closing = identity();
        pair_t above = make_pair(identity(), false);
        prefetch_own_slot(chain, seat.lane);
        tile_t tile = first;
        NO_UNROLL
        for (uint step = 0; step < count_steps(&matrix, first); step++, tile = tile_below(&matrix, tile)) {
            GROUP_BARRIER();
            load_tile(&stage.shared, &matrix, tile);
            ulong top = top_of_span(&matrix, tile, seat);
            if (top >= segment.places.end)
                segment = segment_at(bounds, top);
            if (step == 0 && LOCAL_ID == 0)
                stage.parts_before = parts_before(&matrix, tile, segment);
            await_boxes();
            segment_t opening = segment;
            state_t leading = identity();
            pair_t pair = total_segments(span_of(&stage.shared, &matrix, tile, seat, false), top, bounds,
                                         column, &segment, &leading);
            scanned_t scanned = scan_by_tree(stage.board.cells, seat.lane, pair);
            leading = combine(combine_pairs(above, scanned.before).state, leading);
            if (pair.has_tail && opening.places.begin < first.top)
                closed = opening, closing = leading;
            else if (pair.has_tail)
                write_segment(column, bounds, opening, leading);
            above = combine_pairs(above, scanned.all);
        }
        chain.before = stage.parts_before;
        chain.group = look_back(&stage.board, chain, seat.lane, above, first.part + 1 < geometry.parts,
                                above.has_tail, &carry);
    }
    write_segment(column, bounds, closed, combine(carry.in, closing));
    write_empty_segments(SEEK(out), bounds, inner);
}
