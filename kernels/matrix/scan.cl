// Single-pass scan of rows and columns, for any GPU. Tiles are cut to fit the segments (geometry.h).
//
// 1. The group lays its tile in local memory (box.cl).
// 2. Each work-item totals its span of a column (run_total.cl), and its lanes scan those (block/tree.cl).
// 3. If the tile is part of longer segments, each column looks back for its carry (grid/tree_look_back.cl).
// 4. Each work-item scans its span from what lies before it, and the group stores the tile.
// Traffic: 2n.
#include "core/initial_and_total.cl"
#include "grid/tree_look_back.cl"
#include "matrix/box_store.cl"
#include "matrix/line_tails.cl"
#include "matrix/pacing.cl"

// clang-format off
#if RAGGED
#define AND_PARTITIONS , PARTITIONS_PARAMETERS
#define LINE_PARTITIONS PARTITIONS(geometry.down.count, geometry.down.size)
#else
#define AND_PARTITIONS
#define LINE_PARTITIONS {0}
#endif
// clang-format on

typedef struct {
    shared_tile_t shared;
    board_t board;
#if UNEVEN
    line_tails_t tails;
#endif
} stage_t;

FUNCTION scanned_t scan_lanes(LOCAL block_cell_t *cells, lane_t lane, run_t run, bool by_packs, bool has_tail)
{
    folded_t folded = fold_run(run, by_packs);
    pair_t own = make_pair(total_of(run, folded), has_tail);
    join_branches();
    scanned_t scanned = scan_by_tree(cells, lane, own);
#if FLOAT_SUM
    scanned.after = limit_if(folded.least >= 0, scanned.after);
#endif
    return scanned;
}

// What the first three steps find for a work-item.
typedef struct {
    tile_t tile;
    segment_t open; // at its first line, if segments are uneven
    run_t span;
    ulong top; // of the span
    scanned_t scanned;
    carry_t carry;
} found_t;

// Takes those steps for a group's tile, and returns what look_back does.
FUNCTION uint open_tile(LOCAL stage_t *stage, const matrix_t *matrix, bounds_t bounds,
                        partitions_t partitions, chain_t chain, bool wants_carry, found_t *found)
{
    const geometry_t *geometry = &matrix->geometry;
    sample_t sample = first_sample(bounds, partitions.rounds > 0);
    tile_t tile = found->tile = find_tile(matrix, chain.group);
    load_tile(&stage->shared, matrix, tile);
    prefetch_ahead(matrix);
    seat_t seat = find_seat(matrix, tile, LOCAL_ID, false);
    prefetch_own_slot(chain, seat.lane);
    run_t run = found->span = span_of(&stage->shared, matrix, tile, seat, false);
    ulong top = found->top = top_of_span(matrix, tile, seat);
    bool has_tail = false;
#if UNEVEN
    await_earlier_launch();
    segment_t open = found->open = find_line_tails(&stage->tails, bounds, partitions, tile, sample);
    chain.before = parts_before(matrix, tile, open);
    span_t span = {&stage->tails, bounds, tile, open, top, run};
    uint ended = lines_to_last_tail(span);
    run = lines_from(span, ended), has_tail = ended > 0;
#else
    chain.before = tile.part;
    await_boxes();
#endif
    found->scanned = scan_lanes(stage->board.cells, seat.lane, run, geometry->by_packs, has_tail);
    return look_back(&stage->board, chain, seat.lane, found->scanned.all, tile.part + 1 < geometry->parts,
                     wants_carry, &found->carry);
}

FUNCTION found_t open_own_tile(LOCAL stage_t *stage, const matrix_t *matrix, bounds_t bounds,
                               partitions_t partitions, status_t status, bool wants_carry)
{
    found_t found;
    FOR_OWN_AND_MISSING(chain, status, matrix->geometry)
    chain.group = open_tile(stage, matrix, bounds, partitions, chain, wants_carry, &found);
    return found;
}

// Only the lines from `above` to `end` are stored.
FUNCTION void store_lines(LOCAL shared_tile_t *shared, GLOBAL out_t *out, const matrix_t *matrix, tile_t tile,
                          uint above, uint end)
{
    const geometry_t *geometry = &matrix->geometry;
    join_branches();
    if (!TARGET_CUDA)
        GLOBAL_BARRIER(); // in place, the stores follow other work-items' loads, and the look-back's fence
    GROUP_BARRIER();
    uint local_start = output_box(matrix, tile).local_start;
    local_start += (REVERSE ? tile.lines - end : above) * geometry->out.line_bytes;
    tile.top += above, tile.lines = end - above;
    box_t box = output_box(matrix, tile);
    box.local_start = local_start;
    bool overlaps = HAS_COLUMNS && geometry->halo > 0;
    store_t store = {(GLOBAL uchar *)out, (LOCAL const uchar *)shared + OUTPUTS_AT,
                     overlaps && tile.panel > 0 ? 0 : -SECTOR,
                     (int)(overlaps && tile.panel + 1 < geometry->panels.count
                               ? geometry->panels.size * OUT_BYTES
                               : box.size)};
    store_box(store, box);
    join_branches();
}

#if HAS_KERNEL(scan)
KERNEL scan(MATRIX_PARAMETERS AND_PARTITIONS, ARRAY(status_word_t, status),
            ulong epoch INITIAL_AND_TOTAL_PARAMETERS)
{
    SHARED_AT(stage_t, stage);
    const matrix_t matrix = MATRIX;
    bounds_t bounds = BOUNDS(0);
    partitions_t partitions = LINE_PARTITIONS;
    status_t totals = {SEEK(status), (uint)epoch};
    initial_and_total_t given = INITIAL_AND_TOTAL;
    await_turn(&matrix);
    found_t found = open_own_tile(stage, &matrix, bounds, partitions, totals, true);

    carry_t carry = found.scanned.before.tails ? last_carry(identity()) : found.carry;
    prefix_t prefix = make_prefix(carry_after_initial(given, carry),
                                  found.scanned.before.state AND_FOR_SUM(found.scanned.after));
#if UNEVEN
    span_t span = {&stage->tails, bounds, found.tile, found.open, found.top, found.span};
    scan_span(span, prefix);
#else
    prefix = scan_run(found.span, geometry.by_packs, prefix);
    if (found.span.count > 0 && found.top + found.span.count == length)
        write_total(given, prefix_so_far(prefix));
#endif
#if RAGGED // the lines that lie in no segment keep their outputs
    uint above = stage->tails.covered[0], end = max(above, stage->tails.covered[1]);
#else
    uint above = 0, end = found.tile.lines;
#endif
    store_lines(&stage->shared, out, &matrix, found.tile, above, end);
}
#endif

#if HAS_KERNEL(scan_whole) && !UNEVEN
// Takes SEATS_AT_ONCE from `first` on.
FUNCTION void scan_few_lines(LOCAL shared_tile_t *shared, const matrix_t *matrix, tile_t tile, uint first)
{
    seat_t seats[SEATS_AT_ONCE];
    run_t runs[SEATS_AT_ONCE];
    prefix_t prefixes[SEATS_AT_ONCE];
    UNROLL_ALL
    for (uint i = 0; i < SEATS_AT_ONCE; i++) {
        seats[i] = find_seat(matrix, tile, first + i * WG_SIZE, true);
        runs[i] = whole_run(shared, matrix, tile, seats[i]);
        prefixes[i] = prefix_from(identity());
    }
    NO_UNROLL
    for (uint line = 0; line < tile.lines; line++) {
        item_t items[SEATS_AT_ONCE] = {{0}};
        UNROLL_ALL
        for (uint i = 0; i < SEATS_AT_ONCE; i++)
            if (seats[i].lane.is_used)
                items[i] = run_item(runs[i], line);
        UNROLL_ALL
        for (uint i = 0; i < SEATS_AT_ONCE; i++) {
            out_t output = scan_item(&prefixes[i], items[i], MIRROR(line, tile.lines));
            if (seats[i].lane.is_used)
                write_output(runs[i], line, output);
        }
    }
}

// For tiles of whole segments, which leave out step 3. If there are enough, each work-item takes some alone,
// and step 2 goes too.
UNRATIONED_KERNEL scan_whole(MATRIX_PARAMETERS)
{
    SHARED_AT(shared_tile_t, shared);
    SHARED block_cell_t cells[WG_SIZE];
    const matrix_t matrix = MATRIX;
    tile_t tile = find_whole_tile(&matrix);
    await_turn(&matrix);
    load_tile(shared, &matrix, tile);
    seat_t seat = find_seat(&matrix, tile, LOCAL_ID, false);
    run_t span = span_of(shared, &matrix, tile, seat, false);
    await_boxes();
    bool is_alone = geometry.lanes.value == 1;
    run_t folded = span;
    folded.count = is_alone ? 0 : span.count;
    scanned_t scanned = scan_lanes(cells, seat.lane, folded, geometry.by_packs, false);
    prefix_t prefix = prefix_from(scanned.before.state);
#if FLOAT_SUM
    prefix.limit = limit_if(!is_alone, scanned.after);
#endif
    uint seats = tile.slabs * WIDTH_OF(&matrix);
    NO_UNROLL
    for (uint first = LOCAL_ID; geometry.has_few_lines && first < seats; first += SEATS_AT_ONCE * WG_SIZE)
        scan_few_lines(shared, &matrix, tile, first);
    NO_UNROLL
    for (uint number = LOCAL_ID + WG_SIZE; !geometry.has_few_lines; number += WG_SIZE) {
        span.tile = (LOCAL uchar *)shared; // so that CUDA sees that it does not move
        scan_run(span, geometry.by_packs, prefix);
        if (number >= seats)
            break;
        span = whole_run(shared, &matrix, tile, find_seat(&matrix, tile, number, true));
    }
    store_lines(shared, out, &matrix, tile, 0, tile.lines);
}
#endif

#if HAS_KERNEL(scan_down) && !UNEVEN
// For so many panels that each group can take one from top to bottom. It then keeps its own carry for step 3.
UNRATIONED_KERNEL scan_down(MATRIX_PARAMETERS)
{
    SHARED_AT(shared_tile_t, shared);
    SHARED block_cell_t cells[WG_SIZE];
    const matrix_t matrix = MATRIX;
    tile_t tile = find_tile(&matrix, (uint)GROUP_ID);
    seat_t seat = find_seat(&matrix, tile, LOCAL_ID, false);
    state_t above = identity();
    await_turn(&matrix);
    NO_UNROLL
    for (uint step = 0; step < geometry.steps; step++, tile = tile_below(&matrix, tile)) {
        GROUP_BARRIER();
        load_tile(shared, &matrix, tile);
        run_t span = span_of(shared, &matrix, tile, seat, false);
        await_boxes();
        scanned_t scanned = scan_lanes(cells, seat.lane, span, geometry.by_packs, false);
        state_t below = combine(above, scanned.all.state);
        carry_t carry = {above AND_FOR_SUM(scanned.all.state) AND_FOR_SUM(below)};
        scan_run(span, geometry.by_packs,
                 make_prefix(carry, scanned.before.state AND_FOR_SUM(scanned.after)));
        store_lines(shared, out, &matrix, tile, 0, tile.lines);
        above = below;
    }
}
#endif

#if HAS_KERNEL(scan) && TOTALS_FIRST // as in flat/strips_scan.cl
KERNEL post_totals(MATRIX_PARAMETERS AND_PARTITIONS, ARRAY(status_word_t, status), ulong epoch)
{
    SHARED_AT(stage_t, stage);
    const matrix_t matrix = MATRIX;
    bounds_t bounds = BOUNDS(0);
    partitions_t partitions = LINE_PARTITIONS;
    status_t totals = {SEEK(status), (uint)epoch};
    open_own_tile(stage, &matrix, bounds, partitions, totals, false);
}
#endif
