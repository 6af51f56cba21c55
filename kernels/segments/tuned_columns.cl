// Scan and reduce down the columns of an outer x length x inner array, for any GPU.
//
// The array is taken as one matrix of `inner` columns, with a cut after every `length` lines, and is tiled
// wherever those fall. A tile is WIDTH columns by BANDS bands of ITEMS lines. Each work-item holds one band
// of one column in registers, so neighbours read neighbouring elements. The rest is as in tuned_tiles.cl, for
// each column on its own. Tiles that lie side by side run at the same time, and memory is read in order.
//
// Lines of a few elements would not coalesce. With STAGED a tile has whole lines, which makes it contiguous,
// and it passes through local memory on its way in and out.
// Traffic: 2n for a scan, n for a reduction.
#undef WARP_WIDTH
#define WARP_WIDTH 1 // a warp's lanes are in different columns, and have nothing to exchange
#include "lib/pacing.cl"
#include "lib/walk.cl"
#if REDUCES
#include "lib/edges.cl"
#else
#include "lib/segment_carry.cl"
#endif

#define TILE_LINES (BANDS * ITEMS)

typedef struct {
    bands_t exchange;
#if STAGED
    union {
        item_t item;
        out_t out;
    } cells[TILE_LINES * WIDTH];
#endif
} stage_t;

typedef struct {
    ulong lines, length, inner;
    ulong column; // this work-item's
    ulong tile;   // the group's, counted down the matrix
    bool has_column;
} matrix_t;

FUNCTION matrix_t make_matrix(uint group, ulong lines, ulong length, ulong inner)
{
    uint panels = STAGED ? 1 : (uint)divide_up(inner, WIDTH);
    ulong column = (ulong)(group % panels) * WIDTH + COLUMN;
    matrix_t matrix = {lines,  length,         STAGED ? WIDTH : inner,
                       column, group / panels, BAND < BANDS && column < inner};
    return matrix;
}

// How many of `most` lines from `line` on are in the matrix.
FUNCTION uint lines_from(matrix_t matrix, ulong line, uint most)
{
    return line < matrix.lines ? (uint)min(matrix.lines - line, (ulong)most) : 0;
}

// The place in memory of the start of a line, or of this work-item's element in it.
FUNCTION ulong place_of(matrix_t matrix, ulong line, ulong column)
{
    return MIRROR(line * matrix.inner + column, matrix.lines * matrix.inner);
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
// How many elements of a tile this work-item moves, when the group takes them in memory's order.
FUNCTION uint count_staged(matrix_t matrix, ulong top)
{
    return (lines_from(matrix, top, TILE_LINES) * WIDTH + WG_SIZE - 1 - LOCAL_ID) / WG_SIZE;
}

#define OWN_CELL(i) ((BAND * ITEMS + (i)) * WIDTH + COLUMN) // an odd ITEMS spreads the bands over the banks
#endif

// Loads this work-item's band of the tile whose first line is `top`.
FUNCTION void load_band(LOCAL stage_t *stage, inputs_t in, matrix_t matrix, ulong top, item_t *items)
{
#if STAGED
    load_items(inputs_from(in, place_of(matrix, top, LOCAL_ID)), DIRECTION * WG_SIZE,
               count_staged(matrix, top), items);
    UNROLL
    for (uint i = 0; i < ITEMS; i++)
        if (i * WG_SIZE + LOCAL_ID < TILE_LINES * WIDTH)
            stage->cells[i * WG_SIZE + LOCAL_ID].item = items[i];
    GROUP_BARRIER();
    if (BAND < BANDS) {
        UNROLL
        for (uint i = 0; i < ITEMS; i++)
            items[i] = stage->cells[OWN_CELL(i)].item;
    }
#else
    ulong line = top + BAND * ITEMS;
    load_items(inputs_from(in, place_of(matrix, line, matrix.column)), DIRECTION * (long)matrix.inner,
               matrix.has_column ? lines_from(matrix, line, ITEMS) : 0, items);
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
    const uint across = (WIDTH + LINE_ELEMENTS - 1) / LINE_ELEMENTS;
    UNROLL
    for (uint i = LOCAL_ID; i < TILE_LINES * across; i += WG_SIZE)
        prefetch_inputs(
            in, place_of(matrix, top + i / across, matrix.column - COLUMN + i % across * LINE_ELEMENTS));
}

FUNCTION scanned_t scan_parts(LOCAL stage_t *stage, const item_t *items, course_t course)
{
    state_t total;
    FOLD_ITEMS(total, part_start(course), ITEMS, items[i], index_in_part(course, i));
    scanned_t parts = scan_bands(&stage->exchange, make_part(total, course.ends != 0));
#if FLOAT_SUM
    state_t least = 0;
    UNROLL
    for (uint i = 0; i < ITEMS; i++)
        least = least_with(least, items[i]);
    parts.after = limit_if(!REDUCES && least >= 0, parts.after);
#endif
    return parts;
}

#if REDUCES

// Writes the totals of the segments that end in this band. The first goes to `leading`, if that is not null.
FUNCTION void write_totals(GLOBAL out_t *out, long stride, GLOBAL state_t *leading, const item_t *items,
                           walk_t walk)
{
    UNROLL
    for (uint i = 0; i < ITEMS; i++) {
        bool is_end = is_at_end(&walk);
        state_t total = take_step(&walk, items[i]);
        if (is_end) {
            if (leading)
                *leading = total;
            else
                *out = finish(total);
            leading = 0;
            out += stride;
        }
    }
}

// This work-item's share of some whole tiles in which no segment ends. Nothing is exchanged on the way. The
// bands take the lines in turn, which coalesces however short those are, or else each takes a run of them.
FUNCTION state_t share_of_lines(inputs_t in, matrix_t matrix, range_t segment, range_t lines)
{
    const uint apart = COMMUTATIVE ? BANDS : 1;
    ulong line = lines.begin + BAND * (COMMUTATIVE ? 1 : (lines.end - lines.begin) / BANDS);
    state_t share = identity();
    NO_UNROLL
    for (ulong top = lines.begin; top < lines.end; top += TILE_LINES, line += apart * ITEMS) {
        GROUP_BARRIER(); // warps that drift apart read DRAM out of order
        if (!matrix.has_column)
            continue;
        item_t items[ITEMS];
        load_items(inputs_from(in, place_of(matrix, line, matrix.column)),
                   DIRECTION * apart * (long)matrix.inner, ITEMS, items);
        state_t total;
        FOLD_ITEMS(total, 0, ITEMS, items[i], index_in(segment, line + i * apart));
        share = combine(share, total);
    }
    return share;
}

// A group goes down `steps` tiles, which then count as one, so that few records are left to join.
KERNEL reduce(INPUT_ARRAYS, ARRAY(out_t, out), ulong lines, ulong length, ulong inner,
              ARRAY(opening_t, scratch), ulong steps)
{
    inputs_t inputs = SOUGHT_INPUTS;
    SEEK(out);
    SHARED stage_t stage;
    matrix_t matrix = make_matrix((uint)GROUP_ID, lines, length, inner);
    ulong span = steps * TILE_LINES, first = matrix.tile * span, record = matrix.tile * inner + matrix.column;
    ulong outputs = lines / length * inner, origin = first / length * length;
    edges_t edges = edges_in(SEEK(scratch), divide_up(lines, span) * inner);

    allow_next_launch();
    part_t above = make_part(identity(), false);
    range_t segment = {origin, origin + length}, plain = {first, first};
    if (COMMUTATIVE || !STAGED) {
        plain.end += min(span, (segment.end - 1 - first) / TILE_LINES * TILE_LINES);
        state_t share = share_of_lines(inputs, matrix, segment, plain);
        above = scan_bands(&stage.exchange, make_part(share, false)).all;
    }
    NO_UNROLL
    for (ulong top = plain.end; top < min(first + span, lines); top += TILE_LINES) {
        item_t items[ITEMS];
        load_band(&stage, inputs, matrix, top, items);
        if (STAGED && top + TILE_LINES < first + span) // no loads are in flight while a tile is in the cells
            prefetch_lines(inputs, matrix, top + TILE_LINES);
        ulong line = top + BAND * ITEMS, slab = line / length;
        course_t course = even_course(length, line - slab * length);
        course.ends &= first_bits(matrix.has_column ? lines_from(matrix, line, ITEMS) : 0);
        scanned_t parts = scan_parts(&stage, items, course);
        if (course.ends)
            write_totals(out + MIRROR(slab * inner + matrix.column, outputs), DIRECTION * (long)inner,
                         CROSSES_TILES && slab * length < first ? edges.leading + record : 0, items,
                         start_walk(course, last_carry(above.state), parts));
        above = join_parts(above, parts.all);
    }
    if (CROSSES_TILES && matrix.has_column && BAND == 0)
        record_edges(edges, record, MIRROR(first / length * inner + matrix.column, outputs), origin / span,
                     above);
}

#else

// The slots of a tile's columns lie side by side.
FUNCTION scan_job_t column_job(inputs_t in, matrix_t matrix, GLOBAL status_word_t *status, ulong epoch)
{
    ulong tiles = divide_up(matrix.lines, TILE_LINES);
    status_t all = {status, (uint)epoch},
             totals = skip_slots(all, (matrix.column - COLUMN) * 2 * tiles + COLUMN);
    return make_job(inputs_from(in, place_of(matrix, 0, matrix.column)), matrix.lines,
                    DIRECTION * (long)matrix.inner, (uint)tiles, totals);
}

FUNCTION void store_band(LOCAL stage_t *stage, GLOBAL out_t *out, matrix_t matrix, ulong top,
                         const item_t *items, walk_t walk)
{
#if STAGED
    if (BAND < BANDS) {
        UNROLL
        for (uint i = 0; i < ITEMS; i++) // reading the cells again leaves the registers to the look-back
            stage->cells[OWN_CELL(i)].out = finish(take_step(&walk, stage->cells[OWN_CELL(i)].item));
    }
    GROUP_BARRIER();
    uint count = count_staged(matrix, top);
    out += place_of(matrix, top, LOCAL_ID);
    UNROLL
    for (uint i = 0; i < ITEMS; i++)
        if (i < count)
            out[DIRECTION * i * WG_SIZE] = stage->cells[i * WG_SIZE + LOCAL_ID].out;
#else
    ulong line = top + BAND * ITEMS;
    uint count = matrix.has_column ? lines_from(matrix, line, ITEMS) : 0;
    out += place_of(matrix, line, matrix.column);
    UNROLL
    for (uint i = 0; i < ITEMS; i++, out += DIRECTION * (long)matrix.inner) {
        out_t output = finish(take_step(&walk, items[i]));
        if (i < count)
            *out = output;
    }
#endif
}

FUNCTION course_t own_course(matrix_t matrix)
{
    return even_course(matrix.length, (matrix.tile * TILE_LINES + BAND * ITEMS) % matrix.length);
}

// Loads the group's tile and posts its totals.
FUNCTION scanned_t open_tile(LOCAL stage_t *stage, inputs_t in, matrix_t matrix, scan_job_t job,
                             item_t *items)
{
    load_band(stage, in, matrix, matrix.tile * TILE_LINES, items);
    if (AHEAD > 0) { // as in scan/tuned_strips.cl
        matrix_t later = make_matrix((uint)GROUP_ID + AHEAD, matrix.lines, matrix.length, matrix.inner);
        prefetch_lines(in, later, later.tile * TILE_LINES);
    }
    scanned_t parts = scan_parts(stage, items, own_course(matrix));
    if (CROSSES_TILES && matrix.has_column && BAND == 0)
        post_tile_total(job, (uint)matrix.tile, parts.all.state);
    return parts;
}

KERNEL scan(INPUT_ARRAYS, ARRAY(out_t, out), ulong lines, ulong length, ulong inner,
            ARRAY(status_word_t, status), ulong epoch)
{
    inputs_t inputs = SOUGHT_INPUTS;
    SHARED stage_t stage;
    matrix_t matrix = make_matrix((uint)GROUP_ID, lines, length, inner);
    scan_job_t job = column_job(inputs, matrix, SEEK(status), epoch);
    job.is_apart = ARE_APART(inputs.values, out + out_offset / OUT_BYTES);
    ulong top = matrix.tile * TILE_LINES;

    item_t items[ITEMS];
    scanned_t parts = open_tile(&stage, inputs, matrix, job, items);
    carry_t carry = last_carry(identity());
#if CROSSES_TILES
    range_t open = {top - top % length, top - top % length + length};
    carry = find_carry(&stage.exchange, job, (uint)matrix.tile, open, parts.all, matrix.has_column);
#endif
    store_band(&stage, SEEK(out), matrix, top, items, start_walk(own_course(matrix), carry, parts));
}

#if TOTALS_FIRST // as in scan/tuned_strips.cl
KERNEL post_totals(INPUT_ARRAYS, ARRAY(out_t, out), ulong lines, ulong length, ulong inner,
                   ARRAY(status_word_t, status), ulong epoch)
{
    inputs_t inputs = SOUGHT_INPUTS;
    SHARED stage_t stage;
    matrix_t matrix = make_matrix((uint)GROUP_ID, lines, length, inner);
    item_t items[ITEMS];
    open_tile(&stage, inputs, matrix, column_job(inputs, matrix, SEEK(status), epoch), items);
}
#endif

#endif
