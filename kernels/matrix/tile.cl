// Finds a group's tile (geometry.h), lays it in local memory, and gives each work-item its span of it.
//
// Segments at offsets or keys are UNEVEN. Their matrix is one slab, whose tiles fall wherever they may.
// The host defines HAS_COLUMNS, and the bytes IN_ROOM and OUT_ROOM. With no OUT_ROOM, a scan's
// outputs replace their inputs.
#include "block/shared_at.cl"
#include "block/tree.cl"
#include "matrix/box_load.cl"
#include "matrix/run_total.cl"

#define UNEVEN (RAGGED || KEYED)
// The host may leave kernels out, since each takes long to compile.
#define HAS_KERNEL(name) (!WITHOUT_KERNEL_##name)

// The values, then any gates, then any room for outputs.
#define GATES_AT IN_ROOM
#define INPUTS_ROOM ((1 + TAKES_GATES) * IN_ROOM)
#define OUTPUTS_AT (OUT_ROOM ? INPUTS_ROOM : 0)

typedef struct {
    uint4 packs[(INPUTS_ROOM + OUT_ROOM) / 16];
} shared_tile_t;

typedef struct {
    GLOBAL const in_t *values;
    ulong values_offset;
#if TAKES_GATES
    GLOBAL const in_t *gates;
    ulong gates_offset;
#endif
    ulong output_offset, length;
    geometry_t geometry;
} matrix_t;

#define MATRIX_PARAMETERS INPUT_ARRAYS, ARRAY(out_t, out), BOUNDS_PARAMETERS, geometry_t geometry
#if UNEVEN
#define LENGTH n
#else
#define LENGTH length
#endif
// clang-format off
#define MATRIX {in, in_offset AND_GATES(gates) AND_GATES(gates_offset), out_offset, LENGTH, geometry}
// clang-format on

#define WIDTH_OF(matrix) (HAS_COLUMNS ? (matrix)->geometry.width.value : 1)

// Lines are counted in the order of the scan.
typedef struct {
    uint part, down, stack, row, panel;
    uint slabs, lines, columns;
    uint has_chain; // of tiles above or below it
    ulong top;
} tile_t;

FUNCTION uint size_of(split_t split, uint number)
{
    return number + 1 < split.count ? split.size : split.last;
}

// Finds all but the lines.
FUNCTION tile_t find_in_part(const matrix_t *matrix, uint chain)
{
    const geometry_t *geometry = &matrix->geometry;
    tile_t tile = {0, 0, chain};
    if (HAS_COLUMNS) {
        uint row = quotient(chain, geometry->across);
        tile.panel = chain - row * geometry->across.value;
        tile.stack = PITCHED ? quotient(row, geometry->rows) : row;
        tile.row = PITCHED ? row - tile.stack * geometry->rows.value : 0;
    }
    tile.stack = UNEVEN ? 0 : tile.stack;
    tile.slabs = UNEVEN ? 1 : size_of(geometry->stacks, tile.stack);
    tile.columns = HAS_COLUMNS ? size_of(geometry->panels, tile.panel) + geometry->halo : 1;
    return tile;
}

// The first tile of a group's part.
FUNCTION tile_t find_tile(const matrix_t *matrix, uint group)
{
    const geometry_t *geometry = &matrix->geometry;
    uint part = UNEVEN && !HAS_COLUMNS ? group : quotient(group, geometry->chains);
    tile_t tile = find_in_part(matrix, group - part * geometry->chains.value);
    tile.part = part, tile.down = REDUCES ? part * geometry->steps : part;
    tile.slabs = 1;
    tile.lines = size_of(geometry->down, tile.down);
    tile.top = (ulong)tile.down * geometry->down.size;
    tile.has_chain = true;
    return tile;
}

// The same, where the segments are whole. Much of it is then known to the compiler.
FUNCTION tile_t find_whole_tile(const matrix_t *matrix)
{
    tile_t tile = find_in_part(matrix, (uint)GROUP_ID);
    tile.lines = matrix->geometry.down.last;
    return tile;
}

FUNCTION uint count_steps(const matrix_t *matrix, tile_t first)
{
    return min(matrix->geometry.steps, matrix->geometry.down.count - first.down);
}

FUNCTION tile_t tile_below(const matrix_t *matrix, tile_t tile)
{
    tile.top += tile.lines;
    tile.lines = size_of(matrix->geometry.down, ++tile.down);
    return tile;
}

// Where the tile's first column is in the first line of its stack, in bytes.
FUNCTION ulong corner_of(const matrix_t *matrix, tile_t tile, placement_t placement, uint bytes)
{
    return tile.stack * placement.stack_step + tile.row * placement.row_step +
           (ulong)tile.panel * (matrix->geometry.panels.size * bytes);
}

FUNCTION box_t box_of(const matrix_t *matrix, tile_t tile, placement_t placement, ulong offset, uint bytes)
{
    ulong line = REVERSE && tile.has_chain ? matrix->length - tile.top - tile.lines : tile.top;
    ulong start = offset + corner_of(matrix, tile, placement, bytes) +
                  line * (HAS_COLUMNS ? placement.line_step : bytes);
    uint lines = HAS_COLUMNS && placement.cut == PIECE_PER_LINE ? 1 : tile.lines; // of a piece
    uint slabs = placement.cut == ONE_PIECE ? tile.slabs : 1;
    uint size = slabs * lines * tile.columns * bytes;
#if PITCHED // a piece may have gaps
    size = (slabs - 1) * placement.slab_bytes + (lines - 1) * placement.line_bytes + tile.columns * bytes;
#endif
    box_t box = {start, (uint)start % 16,
                 (placement.cut == ONE_PIECE ? 1 : tile.slabs) *
                     (HAS_COLUMNS && placement.cut == PIECE_PER_LINE ? tile.lines : 1),
                 size, placement};
    return box;
}

FUNCTION box_t input_box(const matrix_t *matrix, tile_t tile, ulong offset)
{
    return box_of(matrix, tile, matrix->geometry.in, offset, IN_BYTES);
}

FUNCTION box_t output_box(const matrix_t *matrix, tile_t tile)
{
    box_t box = box_of(matrix, tile, matrix->geometry.out, matrix->output_offset, OUT_BYTES);
    if (SHIFTS)
        box.local_start =
            input_box(matrix, tile, matrix->values_offset).local_start / IN_BYTES % PACK * OUT_BYTES;
    return box;
}

FUNCTION void load_input(LOCAL uchar *to, const matrix_t *matrix, tile_t tile, GLOBAL const in_t *buffer,
                         ulong offset)
{
    const geometry_t *geometry = &matrix->geometry;
    // Oclgrind takes the bytes too many for a race, if a scan in place is writing them.
    load_t load = {to, (GLOBAL const uchar *)buffer, (offset + 15) & ~15UL,
                   (offset + geometry->input_bytes) & ~15UL, ON_OCLGRIND && geometry->in_place};
    load_box(load, input_box(matrix, tile, offset));
}

// The tile is there after await_boxes.
FUNCTION void load_tile(LOCAL shared_tile_t *shared, const matrix_t *matrix, tile_t tile)
{
    load_input((LOCAL uchar *)shared, matrix, tile, matrix->values, matrix->values_offset);
#if TAKES_GATES
    load_input((LOCAL uchar *)shared + GATES_AT, matrix, tile, matrix->gates, matrix->gates_offset);
#endif
}

// A work-item's place in a tile. Neighbours take neighbouring columns, then lanes, then slabs. Where a column
// has one lane, a tile may have more seats than the group has work-items.
typedef struct {
    lane_t lane;
    uint slab;
} seat_t;

FUNCTION seat_t find_seat(const matrix_t *matrix, tile_t tile, uint number, bool has_one_lane)
{
    const geometry_t *geometry = &matrix->geometry;
    uint lane = HAS_COLUMNS ? quotient(number, geometry->width) : number;
    uint column = number - lane * WIDTH_OF(matrix),
         slab = has_one_lane ? lane : quotient(lane, geometry->lanes);
    uint lanes = has_one_lane ? 1 : geometry->lanes.value;
    seat_t seat = {{lane - slab * lanes, lanes, column, WIDTH_OF(matrix),
                    slab < tile.slabs && column < tile.columns, geometry->shuffled_lanes},
                   slab};
    return seat;
}

FUNCTION uint local_place(box_t box, placement_t placement, seat_t seat, uint line, uint bytes)
{
    return box.local_start + seat.slab * placement.slab_bytes +
           (HAS_COLUMNS ? line * placement.line_bytes + seat.lane.column * bytes : line * bytes);
}

// A seat's span of the tile. Where order does not matter, lanes may take the lines `in_turn` instead, which
// keeps them in different banks at any width.
FUNCTION run_t span_of(LOCAL shared_tile_t *shared, const matrix_t *matrix, tile_t tile, seat_t seat,
                       bool in_turn)
{
    const geometry_t *geometry = &matrix->geometry;
    uint first = seat.lane.number * (in_turn ? 1 : geometry->span),
         left = tile.lines - min(first, tile.lines);
    uint line = MIRROR(first, tile.lines), stride = in_turn ? seat.lane.count : 1;
    uint place =
        local_place(input_box(matrix, tile, matrix->values_offset), geometry->in, seat, line, IN_BYTES);
    run_t run = {(LOCAL uchar *)shared,
                 (long)MIRROR(tile.top + first, matrix->length),
                 place AND_GATES(GATES_AT + local_place(input_box(matrix, tile, matrix->gates_offset),
                                                        geometry->in, seat, line, IN_BYTES)),
                 OUTPUTS_AT + local_place(output_box(matrix, tile), geometry->out, seat, line, OUT_BYTES),
                 (int)DIRECTION * (int)(HAS_COLUMNS ? stride * geometry->in.line_bytes : IN_BYTES),
                 (int)DIRECTION * (int)(HAS_COLUMNS ? geometry->out.line_bytes : OUT_BYTES),
                 stride,
                 MIRROR(place / IN_BYTES % PACK, PACK),
                 in_turn ? quotient(left + stride - 1, geometry->lanes) : min(left, geometry->span)};
    run.count = seat.lane.is_used ? run.count : 0;
    return run;
}

// Where segments are very short, finding a seat costs more than its elements do. So a work-item takes several
// at once, and goes down them together.
#define SEATS_AT_ONCE 4

// The span of a seat that is its column's only lane.
FUNCTION run_t whole_run(LOCAL shared_tile_t *shared, const matrix_t *matrix, tile_t tile, seat_t seat)
{
    run_t run = span_of(shared, matrix, tile, seat, false);
    run.count = !HAS_COLUMNS || seat.lane.is_used ? tile.lines : 0;
    return run;
}

// The place of a span's first line.
FUNCTION ulong top_of_span(const matrix_t *matrix, tile_t tile, seat_t seat)
{
    return tile.top + seat.lane.number * matrix->geometry.span;
}

// Where a seat's total goes, if its segment is its slab's column.
FUNCTION GLOBAL out_t *output_for(GLOBAL out_t *out, const matrix_t *matrix, tile_t tile, seat_t seat)
{
    placement_t placement = matrix->geometry.out;
    ulong place = corner_of(matrix, tile, placement, OUT_BYTES) + seat.lane.column * OUT_BYTES +
                  seat.slab * (HAS_COLUMNS ? placement.line_step : OUT_BYTES);
    return (GLOBAL out_t *)((GLOBAL uchar *)out + matrix->output_offset + place);
}

#if UNEVEN
// The parts of a chain that come before this one in the segment that is open at its start. `tile` is
// the part's first.
FUNCTION uint parts_before(const matrix_t *matrix, tile_t tile, segment_t open)
{
    ulong above = open.number == NO_SEGMENT ? 0 : tile.top - min(open.places.begin, tile.top);
    uint lines = matrix->geometry.steps * matrix->geometry.down.size;
    return above <= lines ? above > 0 : (uint)divide_up(above, lines);
}
#endif
