// What columns_scan.cl and columns_reduce.cl share: the tiles of an array that has columns.
//
// The array is taken as one matrix of `inner` columns, whose lines are the places of bounds.cl. A tile
// is WIDTH columns by LANES spans of ITEMS lines, wherever the segments fall. Each work-item holds one span
// of one column in registers, so neighbours read neighbouring elements. Tiles that lie side by side run at
// the same time, and memory is read in order.
//
// Lines of a few elements would not coalesce. With STAGED a tile has whole lines, which makes it contiguous,
// and it passes through local memory on its way in and out.
#include "grid/prefetch.cl"
#include "segmented/walk.cl"

#define TILE_LINES (LANES * ITEMS)

typedef struct {
    block_scan_t block;
#if STAGED
    union {
        item_t item;
        out_t out;
    } shared[TILE_LINES * WIDTH];
#endif
} stage_t;

typedef struct {
    bounds_t bounds;
    ulong lines, inner;
    ulong column; // this work-item's
    ulong tile;   // the group's, counted down the matrix
    bool has_column;
} matrix_t;

FUNCTION matrix_t make_matrix(uint group, bounds_t bounds, ulong inner)
{
    uint panels = STAGED ? 1 : (uint)divide_up(inner, WIDTH);
    ulong column = (ulong)(group % panels) * WIDTH + COLUMN;
    matrix_t matrix = {bounds, bounds.n,       STAGED ? WIDTH : inner,
                       column, group / panels, LANE < LANES && column < inner};
    return matrix;
}

// How many of `most` lines from `line` on come before `end`.
FUNCTION uint lines_before(ulong end, ulong line, uint most)
{
    return line < end ? (uint)min(end - line, (ulong)most) : 0;
}

// Where an element lies in memory. Lines and columns are counted in the order of the scan.
FUNCTION ulong place_of(matrix_t matrix, ulong line, ulong column)
{
    return MIRROR(line * matrix.inner + column, matrix.lines * matrix.inner);
}

FUNCTION inputs_t inputs_at(inputs_t in, matrix_t matrix, ulong line, ulong column)
{
    return inputs_from(in, stored_place(matrix.bounds, place_of(matrix, line, column)));
}

// From an input to the next in its column.
FUNCTION long input_stride(matrix_t matrix)
{
    return DIRECTION * (long)stored_place(matrix.bounds, matrix.inner);
}

// The flags of a span whose first line is in this segment.
FUNCTION flags_t span_flags(matrix_t matrix, segment_t segment, ulong line)
{
#if RAGGED || KEYED
    return uneven_flags(matrix.bounds, segment, line);
#else
    return even_flags(matrix.bounds.length, line - segment.places.begin);
#endif
}

// Loads ITEMS elements a stride apart, of which only `count` may be touched.
FUNCTION void load_items(inputs_t in, long stride, uint count, item_t *items)
{
    if (count == ITEMS) {
        UNROLL
        for (uint i = 0; i < ITEMS; i++, in = inputs_from(in, stride))
            items[i] = stream_item(in);
        return;
    }
    UNROLL
    for (uint i = 0; i < ITEMS; i++, in = inputs_from(in, stride)) {
        item_t blank = {0 AND_GATES(0)};
        items[i] = i < count ? item_at(in, 0) : blank;
    }
}

#if STAGED
// How many elements of a tile this work-item has before line `end`, when the group takes them in memory's
// order.
FUNCTION uint count_staged(ulong end, ulong top)
{
    return (lines_before(end, top, TILE_LINES) * WIDTH + WG_SIZE - 1 - LOCAL_ID) / WG_SIZE;
}

#define STAGED_AT(i) ((LANE * ITEMS + (i)) * WIDTH + COLUMN) // an odd ITEMS spreads the lanes over the banks
#endif

// Loads this work-item's span of the tile whose first line is `top`.
FUNCTION void load_span(LOCAL stage_t *stage, inputs_t in, matrix_t matrix, ulong top, item_t *items)
{
#if STAGED
    load_items(inputs_from(in, place_of(matrix, top, LOCAL_ID)), DIRECTION * WG_SIZE,
               count_staged(matrix.lines, top), items);
    UNROLL
    for (uint i = 0; i < ITEMS; i++)
        if (i * WG_SIZE + LOCAL_ID < TILE_LINES * WIDTH)
            stage->shared[i * WG_SIZE + LOCAL_ID].item = items[i];
    GROUP_BARRIER();
    if (LANE < LANES) {
        UNROLL
        for (uint i = 0; i < ITEMS; i++)
            items[i] = stage->shared[STAGED_AT(i)].item;
    }
#else
    ulong line = top + LANE * ITEMS;
    load_items(inputs_at(in, matrix, line, matrix.column), input_stride(matrix),
               matrix.has_column ? lines_before(matrix.lines, line, ITEMS) : 0, items);
#endif
}

// Asks for the tile whose first line is `top` to be brought into L2, unless it is the last.
FUNCTION void prefetch_lines(inputs_t in, matrix_t matrix, ulong top)
{
    if (top + TILE_LINES >= matrix.lines)
        return;
    if (STAGED) {
        prefetch_tile(inputs_from(in, place_of(matrix, top, REVERSE ? TILE_LINES * WIDTH : 0)),
                      TILE_LINES * WIDTH);
        return;
    }
    const uint across = (WIDTH + PER_CACHE_LINE - 1) / PER_CACHE_LINE;
    UNROLL
    for (uint i = LOCAL_ID; i < TILE_LINES * across; i += WG_SIZE)
        prefetch_inputs(
            inputs_at(in, matrix, top + i / across, matrix.column - COLUMN + i % across * PER_CACHE_LINE), 0);
}

FUNCTION scanned_t scan_pairs(LOCAL stage_t *stage, const item_t *items, flags_t flags)
{
    state_t total;
    FOLD_ITEMS(total, after_last_tail(flags), ITEMS, items[i], index_after_last_tail(flags, i));
    scanned_t scanned = block_scan(&stage->block, make_pair(total, flags.tails != 0));
#if FLOAT_SUM
    state_t least = 0;
    UNROLL
    for (uint i = 0; i < ITEMS; i++)
        least = least_with(least, items[i]);
    scanned.after = limit_if(!REDUCES && least >= 0, scanned.after);
#endif
    return scanned;
}
