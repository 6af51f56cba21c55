// Single-launch reduction of ragged segments of vectors, for any GPU. It is reduce.cl for a matrix whose
// segments may end at any line.
//
// 1. The group lays its tile in local memory, and meanwhile lists the segments that end in it (line_ends.cl).
// 2. Each work-item totals its span of a column, whatever segments that has.
// 3. The lanes of a column take the segments in turn, so that outputs coalesce. A long one is made of the
//    spans' totals and a few lines at each end.
// 4. The group goes on down several tiles. Only the first segment to end in those can have started before
//    them, and the group looks back for that (grid/tree_look_back.cl).
// Traffic: n, and the offsets once for each panel.
#include "grid/tree_look_back.cl"
#include "matrix/line_ends.cl"
#include "matrix/pacing.cl"
#include "matrix/top_segment.cl"

typedef struct {
    shared_tile_t shared;
    board_t board;
    line_ends_t ends;
    segment_t top_segment;
} stage_t;

// A work-item's column of a tile.
typedef struct {
    LOCAL const block_cell_t *cells; // of the spans
    lane_t lane;
    uint span;
    run_t run;
    ulong top;
    segment_t open; // at that line
} column_t;

// `index` is that of the first line.
FUNCTION run_t run_of_lines(column_t column, uint from, uint to, long index)
{
    run_t run = run_after(column.run, (int)from);
    run.count = to - from, run.index = index;
    return run;
}

FUNCTION state_t total_of_lines(column_t column, uint from, uint to, long index)
{
    run_t run = run_of_lines(column, from, to, index);
    return total_of(run, fold_run(run, false));
}

FUNCTION state_t total_of_range(column_t column, uint from, uint to, long index)
{
    if (to - from <= SHORT_RUN)
        return total_of_short_run(run_of_lines(column, from, to, index));
    if (to - from <= column.span)
        return total_of_lines(column, from, to, index);
    uint low = (from + column.span - 1) / column.span, high = to / column.span, rest = high * column.span;
    state_t total = total_of_lines(column, from, low * column.span, index);
    for (; low < high; low++)
        total = combine(total, CELL_OF(column.cells, column.lane, low).state);
    return combine(total, total_of_lines(column, rest, to, index + DIRECTION * (rest - from)));
}

FUNCTION long index_of_line(column_t column, bounds_t bounds, uint line)
{
    return IF_INDEXED(
        index_in(segment_from(bounds, column.open, column.top + line).places, column.top + line));
}

// Where a work-item writes its column of each segment. A group that is helping another writes nothing.
typedef struct {
    GLOBAL out_t *out;
    ulong inner;
    uint writes, writes_keys;
} target_t;

FUNCTION GLOBAL out_t *output_at_segment(target_t target, bounds_t bounds, ulong segment)
{
    return target.out + output_of(bounds, segment) * target.inner;
}

// What a column's first lane keeps from tile to tile.
typedef struct {
    pair_t above;
    ulong closed;    // the first segment to end, if any has
    state_t closing; // the group's share of that
} kept_t;

FUNCTION void take_round(LOCAL const line_ends_t *ends, column_t column, bounds_t bounds, ulong first,
                         target_t target, kept_t *kept)
{
    uint count = !column.lane.is_used ? 0 : target.writes ? ends->count : min(ends->count, 1u);
    GLOBAL out_t *output = output_at_segment(target, bounds, first + column.lane.number);
    long step = DIRECTION * (long)(column.lane.count * target.inner);
    NO_UNROLL
    for (uint i = column.lane.number; i < count; i += column.lane.count, output += step) {
        uint to = ends->lines[i + 1], from = min(ends->lines[i], to);
        long index = REVERSE    ? (long)(to - from) - 1
                     : from > 0 ? 0
                                : index_in(column.open.places, column.top);
        state_t total = total_of_range(column, from, to, index);
        if (i == 0) {
            total = combine(kept->above.state, total);
            if (!kept->above.tails)
                kept->closed = first, kept->closing = total;
            if (!kept->above.tails || !target.writes)
                continue;
        }
        *output = finish(total);
    }
    if (target.writes_keys && LOCAL_ID < ends->count)
        write_key(bounds, first + LOCAL_ID, column.top + ends->lines[LOCAL_ID + 1] - 1);
    if (ends->count > 0)
        kept->above = make_pair(identity(), true);
}

// Steps 2 and 3, once the first round is listed. Returns the first segment to end below the tile.
FUNCTION ulong take_tile(LOCAL stage_t *stage, column_t column, bounds_t bounds, tile_t tile, next_t next,
                         target_t target, kept_t *kept)
{
    uint from = min(column.lane.number * column.span, tile.lines);
    bool has_span = column.lane.is_used && column.lane.count > 1;
    stage->board.cells[LOCAL_ID].state =
        total_of_lines(column, from, has_span ? min(from + column.span, tile.lines) : from,
                       index_of_line(column, bounds, from));
    GROUP_BARRIER();
    NO_UNROLL
    while (true) {
        take_round(&stage->ends, column, bounds, next.segment, target, kept);
        next = after_round(&stage->ends, bounds, next);
        if (stage->ends.count < WG_SIZE)
            break;
        list_round(&stage->ends, bounds, tile, next);
    }
    if (column.lane.is_used && column.lane.number == 0)
        kept->above.state =
            combine(kept->above.state,
                    total_of_range(column, next.line, tile.lines, index_of_line(column, bounds, next.line)));
    return next.segment;
}

KERNEL reduce(MATRIX_PARAMETERS, ARRAY(status_word_t, status), ulong epoch)
{
    SHARED_AT(stage_t, stage);
    const matrix_t matrix = MATRIX;
    bounds_t bounds = BOUNDS(0);
    status_t totals = {SEEK(status), (uint)epoch};
    target_t target = {0, geometry.out.line_step / OUT_BYTES};
    kept_t kept;
    carry_t carry;

    FOR_OWN_AND_MISSING(chain, totals, geometry)
    {
        sample_t sample = first_sample(bounds, true);
        await_turn(&matrix);
        tile_t tile = find_tile(&matrix, chain.group);
        seat_t seat = find_seat(&matrix, tile, LOCAL_ID, false), whole = {{0, 1, seat.lane.column}, 0};
        target.out = output_for(out, &matrix, tile, seat), target.writes = chain.group == GROUP_ID;
        target.writes_keys = KEYED && tile.panel == 0 && target.writes;
        kept.above = make_pair(identity(), false), kept.closed = NO_SEGMENT;
        prefetch_own_slot(chain, seat.lane);
        load_tile(&stage->shared, &matrix, tile);
        await_earlier_launch();
        segment_t open = find_top_segment(&stage->top_segment, bounds, tile.top, sample);
        chain.before = parts_before(&matrix, tile, open);
        next_t next = {first_to_end(bounds, tile, open), 0};
        NO_UNROLL
        for (uint steps = count_steps(&matrix, tile); true; steps--) {
            list_round(&stage->ends, bounds, tile, next);
            if (USES_INDEX)
                open = segment_from(bounds, open, tile.top);
            column_t column = {stage->board.cells, seat.lane,
                               geometry.span,      span_of(&stage->shared, &matrix, tile, whole, false),
                               tile.top,           open};
            await_boxes();
            next.segment = take_tile(stage, column, bounds, tile, next, target, &kept);
            GROUP_BARRIER();
            if (steps == 1)
                break;
            tile = tile_below(&matrix, tile);
            load_tile(&stage->shared, &matrix, tile);
        }
        chain.group = look_back(&stage->board, chain, seat.lane, kept.above, tile.part + 1 < geometry.parts,
                                kept.above.tails, &carry);
    }
    if (kept.closed != NO_SEGMENT)
        *output_at_segment(target, bounds, kept.closed) = finish(combine(carry.in, kept.closing));
    write_empty_blocks(SEEK(out), bounds, target.inner);
}
