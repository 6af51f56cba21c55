// Single-launch reduction of ragged segments of vectors, for any GPU. It is reduce.cl for a matrix whose
// segments may end at any line.
//
// 1. The group lays its tile in local memory, and meanwhile lists the segments that end in it (line_ends.cl).
// 2. It totals the short segments (short_vectors.cl). If some segment is longer than a span, each work-item
//    also totals its span of a column.
// 3. The lanes of a column take the other segments in turn. A long one is made of the spans' totals and a few
//    lines at each end.
// 4. The group goes on down several tiles. Only the first segment to end in those can have started before
//    them, and the group looks back for that (grid/tree_look_back.cl).
// Traffic: n, and the offsets once for each panel.
#include "grid/tree_look_back.cl"
#include "matrix/pacing.cl"
#include "matrix/short_vectors.cl"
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
    run_t first; // the tile's first column
    ulong top;
    segment_t open; // at that line
} column_t;

// `index` is that of the first line.
FUNCTION run_t run_of_lines(column_t column, uint from, uint to, long index)
{
    run_t run = run_after(run_beside(column.first, column.lane.column), (int)from);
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
    if (to - from <= column.span)
        return total_of_lines(column, from, to, index);
    uint low = (from + column.span - 1) / column.span, high = to / column.span, rest = high * column.span;
    state_t total = total_of_lines(column, from, low * column.span, index);
    UNROLL_BY_4
    for (; low < high; low++)
        total = combine(total, CELL_OF(column.cells, column.lane, low).state);
    return combine(total, total_of_lines(column, rest, to, index + DIRECTION * (rest - from)));
}

FUNCTION long index_of_line(column_t column, bounds_t bounds, uint line)
{
    return IF_INDEXED(
        index_in(segment_from(bounds, column.open, column.top + line).places, column.top + line));
}

// Where a group writes each segment. One that is helping another writes nothing.
typedef struct {
    GLOBAL out_t *out; // for the tile's first column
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

FUNCTION void take_long_ones(LOCAL const line_ends_t *ends, column_t column, bounds_t bounds, ulong first,
                             target_t target, kept_t *kept)
{
    uint count = column.lane.is_used ? min(ends->count, target.writes ? ends->long_count : 1u) : 0;
    NO_UNROLL
    for (uint turn = column.lane.number; turn < count; turn += column.lane.count) {
        uint i = ends->long_ones[turn], to = ends->lines[i + 1], from = min((uint)ends->lines[i], to);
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
        output_at_segment(target, bounds, first + i)[column.lane.column] = finish(total);
    }
    if (ends->count > 0)
        kept->above = make_pair(identity(), true);
}

// Steps 2 and 3. Returns the first segment to end below the tile.
FUNCTION ulong take_tile(LOCAL stage_t *stage, column_t column, bounds_t bounds, tile_t tile, next_t next,
                         target_t target, kept_t *kept)
{
    const uint from = min(column.lane.number * column.span, tile.lines), most_short = column.span / 8;
    bool has_spans = false;
    NO_UNROLL
    do {
        list_round(&stage->ends, bounds, tile, next, most_short);
        await_boxes();
        if (!has_spans && stage->ends.longest > column.span) {
            stage->board.cells[LOCAL_ID].state =
                total_of_lines(column, from, column.lane.is_used ? min(from + column.span, tile.lines) : from,
                               index_of_line(column, bounds, from));
            has_spans = true;
        }
        if (target.writes && stage->ends.long_count < stage->ends.count)
            reduce_short_vectors(&stage->ends, column.first, tile.columns, most_short,
                                 output_at_segment(target, bounds, next.segment),
                                 DIRECTION * (long)target.inner);
        if (target.writes_keys)
            write_keys(stage->ends.lines + 1, bounds, next.segment, stage->ends.count, tile.top);
        join_branches();
        GROUP_BARRIER();
        take_long_ones(&stage->ends, column, bounds, next.segment, target, kept);
        next = after_round(&stage->ends, bounds, next);
    } while (stage->ends.count == ROUND);
    long index = REVERSE || next.line == 0 ? index_of_line(column, bounds, next.line) : 0;
    if (column.lane.is_used && column.lane.number == 0)
        kept->above.state = combine(kept->above.state, total_of_range(column, next.line, tile.lines, index));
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
    uint column;
    carry_t carry;

    FOR_OWN_AND_MISSING(chain, totals, geometry)
    {
        sample_t sample = first_sample(bounds, true);
        await_turn(&matrix);
        tile_t tile = find_tile(&matrix, chain.group);
        seat_t seat = find_seat(&matrix, tile, LOCAL_ID, false), whole = {{0, 1}, 0};
        target.out = output_for(out, &matrix, tile, whole), target.writes = chain.group == GROUP_ID;
        column = seat.lane.column;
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
            column_t own = {stage->board.cells, seat.lane,
                            geometry.span,      span_of(&stage->shared, &matrix, tile, whole, false),
                            tile.top,           open};
            next.segment = take_tile(stage, own, bounds, tile, next, target, &kept);
            GROUP_BARRIER();
            if (steps == 1)
                break;
            tile = tile_below(&matrix, tile);
            load_tile(&stage->shared, &matrix, tile);
            if (USES_INDEX && open.places.end <= tile.top)
                open = segment_from(bounds, make_segment(next.segment - 1, 0, 0), tile.top);
        }
        chain.group = look_back(&stage->board, chain, seat.lane, kept.above, tile.part + 1 < geometry.parts,
                                kept.above.tails, &carry);
    }
    if (kept.closed != NO_SEGMENT)
        output_at_segment(target, bounds, kept.closed)[column] = finish(combine(carry.in, kept.closing));
    write_empty_blocks(SEEK(out), bounds, target.inner);
}
