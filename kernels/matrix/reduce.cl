// Single-launch reduction of rows and columns, for any GPU. Tiles are cut to fit the segments (geometry.h).
//
// 1. The group lays its tile in local memory (box.cl), and each work-item totals its span of a column
//    (run_total.cl). Along long segments it goes on down several tiles.
// 2. The lanes of each column combine their totals (block/tree.cl).
// 3. If that is only part of a segment, the group posts it. The last part's group looks back for the others
//    (grid/tree_look_back.cl).
// Traffic: n.
#include "core/accumulator.cl"
#include "core/initial_and_total.cl"
#include "grid/tree_look_back.cl"
#include "matrix/pacing.cl"

typedef struct {
    shared_tile_t shared;
    board_t board;
} stage_t;

// The first lane of each column gets the total of a group's tiles.
FUNCTION state_t total_of_part(LOCAL stage_t *stage, const matrix_t *matrix, tile_t tile, seat_t seat,
                               uint steps)
{
    accumulator_t sum = accumulator_of(identity());
    NO_UNROLL
    for (; steps > 0; steps--, tile = tile_below(matrix, tile)) {
        GROUP_BARRIER();
        load_tile(&stage->shared, matrix, tile);
        run_t run = span_of(&stage->shared, matrix, tile, seat, HAS_COLUMNS && COMMUTATIVE);
        await_boxes();
        state_t total = total_of(run, fold_run(run, matrix->geometry.by_packs));
        accumulate(&sum, COMMUTATIVE ? total : reduce_by_tree(stage->board.cells, seat.lane, total));
    }
    return COMMUTATIVE ? reduce_by_tree(stage->board.cells, seat.lane, sum.total) : sum.total;
}

#if HAS_KERNEL(reduce)
KERNEL reduce(MATRIX_PARAMETERS, ARRAY(status_word_t, status), ulong epoch INITIAL_AND_TOTAL_PARAMETERS)
{
    SHARED_AT(stage_t, stage);
    const matrix_t matrix = MATRIX;
    status_t totals = {SEEK(status), (uint)epoch};
    GLOBAL out_t *output; // null unless this work-item ends a segment
    state_t total;
    carry_t carry;
    await_turn(&matrix);
    FOR_OWN_AND_MISSING(chain, totals, geometry)
    {
        tile_t tile = find_tile(&matrix, chain.group);
        seat_t seat = find_seat(&matrix, tile, LOCAL_ID, false);
        if (geometry.parts > 1)
            prefetch_own_slot(chain, seat.lane);
        total = total_of_part(stage, &matrix, tile, seat, count_steps(&matrix, tile));
        bool is_last = tile.part + 1 == geometry.parts;
        output =
            is_last && seat.lane.is_used && seat.lane.number == 0 ? output_for(out, &matrix, tile, seat) : 0;
        chain.before = tile.part;
        chain.group =
            look_back(&stage->board, chain, seat.lane, make_pair(total, false), !is_last, is_last, &carry);
    }
    if (output)
        finish_reduction(INITIAL_AND_TOTAL, output, combine(carry.in, total));
}
#endif

// These two go down SEATS_AT_ONCE runs together.
FUNCTION void total_by_lines(const run_t *runs, uint lines, state_t *totals)
{
    UNROLL_ALL
    for (uint i = 0; i < SEATS_AT_ONCE; i++)
        totals[i] = append_item(identity(), run_item(runs[i], 0), MIRROR(0, lines));
    NO_UNROLL
    for (uint line = 1; line < lines; line++) {
        UNROLL_ALL
        for (uint i = 0; i < SEATS_AT_ONCE; i++)
            totals[i] = append_item(totals[i], run_item(runs[i], line), MIRROR(line, lines));
    }
}

// Rows this short are taken by packs only if those are whole.
FUNCTION void total_by_packs(const run_t *runs, uint lines, state_t *totals)
{
    folded_t folded[SEATS_AT_ONCE];
    UNROLL_ALL
    for (uint i = 0; i < SEATS_AT_ONCE; i++)
        folded[i] = nothing_folded(runs[i], 0);
    NO_UNROLL
    for (uint line = 0; line < lines; line += PACK) {
        UNROLL_ALL
        for (uint i = 0; i < SEATS_AT_ONCE; i++)
            fold_batch(run_after(runs[i], (int)line), whole_batch(PACK, true), &folded[i]);
    }
    UNROLL_ALL
    for (uint i = 0; i < SEATS_AT_ONCE; i++)
        totals[i] = state_of_draft(draft_of(runs[i], folded[i]));
}

// Takes SEATS_AT_ONCE from `first` on. Those that are not used repeat the tile's first, so that no store
// needs a branch.
FUNCTION void reduce_few_lines(LOCAL shared_tile_t *shared, GLOBAL out_t *out, const matrix_t *matrix,
                               tile_t tile, uint first)
{
    seat_t seats[SEATS_AT_ONCE];
    run_t runs[SEATS_AT_ONCE];
    state_t totals[SEATS_AT_ONCE];
    UNROLL_ALL
    for (uint i = 0; i < SEATS_AT_ONCE; i++) {
        seats[i] = find_seat(matrix, tile, first + i * WG_SIZE, true);
        if (!seats[i].lane.is_used)
            seats[i].slab = seats[i].lane.column = 0;
        runs[i] = whole_run(shared, matrix, tile, seats[i]);
    }
    if (!HAS_COLUMNS && !SKEWED && matrix->geometry.by_packs)
        total_by_packs(runs, tile.lines, totals);
    else
        total_by_lines(runs, tile.lines, totals);
    UNROLL_ALL
    for (uint i = 0; i < SEATS_AT_ONCE; i++)
        *output_for(out, matrix, tile, seats[i]) = finish(totals[i]);
}

#if HAS_KERNEL(reduce_whole)
// For tiles of whole segments, which leave out step 3. If there are enough, each work-item takes some alone,
// and step 2 goes too.
UNRATIONED_KERNEL reduce_whole(MATRIX_PARAMETERS)
{
    SHARED_AT(shared_tile_t, shared);
    SHARED block_cell_t cells[WG_SIZE];
    const matrix_t matrix = MATRIX;
    tile_t tile = find_whole_tile(&matrix);
    await_turn(&matrix);
    load_tile(shared, &matrix, tile);
    seat_t seat = find_seat(&matrix, tile, LOCAL_ID, false);
    run_t run = span_of(shared, &matrix, tile, seat, HAS_COLUMNS && COMMUTATIVE);
    await_boxes();
    bool is_alone = geometry.lanes.value == 1;
    run.count = is_alone ? 0 : run.count;
    state_t total = reduce_by_tree(cells, seat.lane, total_of(run, fold_run(run, geometry.by_packs)));
    if (!is_alone && seat.lane.is_used && seat.lane.number == 0)
        *output_for(out, &matrix, tile, seat) = finish(total);
    uint seats = is_alone ? tile.slabs * WIDTH_OF(&matrix) : 0;
    NO_UNROLL
    for (uint first = LOCAL_ID; geometry.has_few_lines && first < seats; first += SEATS_AT_ONCE * WG_SIZE)
        reduce_few_lines(shared, out, &matrix, tile, first);
    NO_UNROLL
    for (uint number = LOCAL_ID; !geometry.has_few_lines && number < seats; number += WG_SIZE) {
        seat = find_seat(&matrix, tile, number, true);
        if (!HAS_COLUMNS || seat.lane.is_used)
            *output_for(out, &matrix, tile, seat) =
                output_of_run(whole_run(shared, &matrix, tile, seat), geometry.by_packs);
    }
}
#endif
