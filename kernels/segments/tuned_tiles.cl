// Scan and reduce of rows and ragged segments, for any GPU. The array is cut into equal tiles, wherever its
// segments fall, so every group has the same work.
//
// A group loads its tile as a flat scan does, and lays it in local memory. Each work-item then walks along
// ITEMS consecutive elements, with a bit for each that says whether a segment ends there. The first walk
// gives its part, the parts are scanned across the group, and the second walk writes the outputs over the
// inputs. A scan looks back for the one segment that is open at the tile's start, and stores the whole tile.
// A reduction walks only once (own_totals.cl), since only a work-item's first output needs the others' parts.
// It picks out the value at each end, and leaves the open segment to a second launch (edges.cl).
// Traffic: 2n for a scan, n for a reduction, and the offsets once.
// Sengupta, Harris, Zhang and Owens, Scan Primitives for GPU Computing (2007); Baxter, moderngpu (2013).
#undef WARP_WIDTH
#define WARP_WIDTH 1 // only one state for each work-item is exchanged, so shuffles would save little
#include "lib/brackets.cl"
#include "lib/cells.cl"
#include "lib/extras.cl"
#include "lib/overlap.cl"
#include "lib/pacing.cl"
#include "lib/walk.cl"
#if REDUCES
#include "lib/edges.cl"
#include "lib/own_totals.cl"
#if !RAGGED
#include "segments/tuned_short_rows.cl"
#endif
#else
#include "lib/segment_carry.cl"
#endif

#define END_WORDS ((ITEMS + 31) / 32)
#define SEGMENTS_AT_ONCE 4 // for each work-item, whose offsets are in flight together

#if RAGGED
#define LAYOUT_PARAMETERS CUTS_PARAMETERS, ARRAY(range_t, ranges)
#define RANGES SEEK(ranges)
#else
#define LAYOUT_PARAMETERS CUTS_PARAMETERS, ulong no_ranges
#define RANGES 0
#endif

typedef struct {
    cells_t cells;
    bands_t exchange;
#if RAGGED
    uint ends[WG_SIZE * END_WORDS];
    ulong open_segment;
    range_t open;
#endif
} stage_t;

typedef struct {
    ulong base;         // the place of its first element
    range_t range;      // has every segment that ends in it
    ulong open_segment; // the one that comes in from an earlier tile,
    range_t open;       // and its places, which begin at `base` if there is none
    course_t course;    // this work-item's
} tile_t;

FUNCTION ulong count_tiles(extent_t extent)
{
    return divide_up(extent.end, TILE);
}

// Tiles keep their places in memory, so in reverse it is the first that may be short.
FUNCTION uint first_place(extent_t extent)
{
    return REVERSE ? (uint)(count_tiles(extent) * TILE - extent.end) : extent.first;
}

#if RAGGED
// Some of a work-item's segments, WG_SIZE apart. Their places count from the tile's start, and come straight
// from the offsets, so they may be anything.
typedef struct {
    long first[SEGMENTS_AT_ONCE], last[SEGMENTS_AT_ONCE]; // an empty segment's last is before its first
    ulong segment;                                        // the first of them
} batch_t;

// Takes this work-item's next segments from the tile's range. Any beyond it seem to lie before the tile.
FUNCTION batch_t take_batch(cuts_t cuts, tile_t *tile)
{
    range_t *range = &tile->range;
    if (range->end - range->begin > 2 * TILE)
        range->begin = skip_empty_brackets(cuts, GROUP_COUNT, *range);
    uint count = (uint)min(range->end - range->begin, (ulong)(SEGMENTS_AT_ONCE * WG_SIZE));
    batch_t batch;
    batch.segment = range->begin + LOCAL_ID;
    range->begin += count;

    GLOBAL const ulong *offsets = cuts.offsets + MIRROR(batch.segment, cuts.segments + 1);
    ulong at_base = REVERSE ? cuts.n + cuts.first - tile->base : tile->base - cuts.first;
    UNROLL
    for (uint i = 0; i < SEGMENTS_AT_ONCE; i++) {
        ulong start = at_base - DIRECTION, end = start;
        if (i * WG_SIZE + LOCAL_ID < count) {
            start = offsets[DIRECTION * (i * WG_SIZE)];
            end = offsets[DIRECTION * (i * WG_SIZE + 1)];
        }
        batch.first[i] = (long)(REVERSE ? at_base - start : start - at_base);
        batch.last[i] = (long)(REVERSE ? at_base - 1 - end : end - (at_base + 1));
    }
    return batch;
}

// Each batch would otherwise wait for DRAM in its turn.
FUNCTION void prefetch_later_batches(cuts_t cuts, range_t range)
{
#if PTX_LEVEL
    uint count = (uint)min(range.end - range.begin, (ulong)TILE);
    NO_UNROLL
    for (uint i = SEGMENTS_AT_ONCE * WG_SIZE + LOCAL_ID * 16; i < count; i += WG_SIZE * 16)
        prefetch_line(cuts.offsets + MIRROR(range.begin + i, cuts.segments + 1));
#endif
}

FUNCTION void mark_end(LOCAL stage_t *stage, uint place)
{
    OR_32(&stage->ends[place / ITEMS * END_WORDS + place % ITEMS / 32], 1u << place % ITEMS % 32);
}

FUNCTION void mark_ends(LOCAL stage_t *stage, cuts_t cuts, tile_t tile)
{
    UNROLL
    for (uint i = 0; i < END_WORDS; i++)
        stage->ends[i * WG_SIZE + LOCAL_ID] = 0;
    if (LOCAL_ID == 0)
        stage->open.begin = stage->open.end = tile.base, stage->open_segment = 0;
    GROUP_BARRIER();
    if (LOCAL_ID == 0 && tile.base < cuts.first) // what precedes the array is cut off as a segment is
        mark_end(stage, cuts.first - 1);
    prefetch_later_batches(cuts, tile.range);
    NO_UNROLL
    while (tile.range.begin < tile.range.end) {
        batch_t batch = take_batch(cuts, &tile);
        UNROLL
        for (uint i = 0; i < SEGMENTS_AT_ONCE; i++) {
            if ((ulong)batch.last[i] < TILE)
                mark_end(stage, (uint)batch.last[i]);
            if (batch.first[i] < 0 && batch.last[i] >= 0) {
                stage->open_segment = batch.segment + i * WG_SIZE;
                stage->open.begin = tile.base + batch.first[i];
                stage->open.end = tile.base + batch.last[i] + 1;
            }
        }
    }
}

FUNCTION void find_ends(LOCAL stage_t *stage, cuts_t cuts, tile_t *tile)
{
    ulong place = tile->base + LOCAL_ID * ITEMS;
    tile->open = stage->open;
    if (tile->open.begin < cuts.first || tile->open.begin > tile->base) // the offsets are out of order
        tile->open.begin = tile->base;
    tile->open_segment = stage->open_segment;
    tile->course.ends = 0;
    UNROLL
    for (uint i = 0; i < END_WORDS; i++)
        tile->course.ends |= (ends_t)stage->ends[LOCAL_ID * END_WORDS + i] << 32 * i;
    // Compilers drop this search for an operator that ignores the index.
    ulong segment = segment_holding(cuts, tile->range, place + (REVERSE ? ITEMS - 1 : 0));
    tile->course.index = index_in(places_of(cuts, segment), place);
}
#else
FUNCTION void find_ends(LOCAL stage_t *stage, cuts_t cuts, tile_t *tile)
{
    ulong place = tile->base + LOCAL_ID * ITEMS;
    tile->range.begin = tile->open_segment = segment_holding(cuts, tile->range, tile->base);
    tile->range.end = min(cuts.segments, segment_holding(cuts, tile->range, tile->base + TILE));
    tile->open = places_of(cuts, tile->open_segment);
    tile->open.begin = min(tile->open.begin, tile->base);
    // The rows are continued backwards over what precedes the array.
    ulong past_cut = place >= cuts.first ? place - cuts.first : (cuts.first - place) * (cuts.length - 1);
    tile->course = even_course(cuts.length, past_cut % cuts.length);
}
#endif

// The offsets are read while the elements are on their way.
FUNCTION tile_t stage_tile(LOCAL stage_t *stage, GLOBAL const in_t *in, extent_t extent, cuts_t cuts,
                           GLOBAL const range_t *ranges)
{
    tile_t tile = {GROUP_ID * TILE};
    pack_t packs[PACKS];
#if RAGGED
    await_earlier_launch();
    tile.range = read_range(cuts, ranges, GROUP_ID);
#endif
    wait_for_turn((uint)GROUP_ID);
    start_loads(&stage->cells, in, extent, packs);
    if (AHEAD > 0 && GROUP_ID + AHEAD + 1 < GROUP_COUNT) // the last tile may be short
        prefetch_tile(inputs_from(make_inputs(in AND_GATES(extent.gates)),
                                  MIRROR(GROUP_ID + AHEAD, GROUP_COUNT) * TILE),
                      TILE);
#if RAGGED
    mark_ends(stage, cuts, tile);
#else
    find_ends(stage, cuts, &tile);
#endif
    finish_loads(&stage->cells, packs);
    GROUP_BARRIER();
#if RAGGED
    find_ends(stage, cuts, &tile);
#endif
    return tile;
}

#if RAGGED
KERNEL find_ranges(INPUT_ARRAYS, ARRAY(out_t, out), LAYOUT_PARAMETERS)
{
    extent_t extent = EXTENT_OF(in, n);
    cuts_t cuts = CUTS_FROM(first_place(extent));
    SHARED large_brackets_t large;
    allow_next_launch();
    write_ranges(&large, cuts, count_tiles(extent), RANGES, SEEK(out));
}
#endif

#if REDUCES

FUNCTION rows_t own_rows(cuts_t cuts, tile_t tile, GLOBAL out_t *out)
{
    rows_t rows = {out, 0, cuts.segments};
#if !STAGES_OUTPUTS
    ulong place = tile.base + LOCAL_ID * ITEMS;
    rows.next = place >= cuts.first ? (place - cuts.first) / cuts.length
                                    : 0 - divide_up(cuts.first - place, cuts.length);
#endif
    return rows;
}

// A warp pays for every way that any of its lanes takes. So the cheapest is used only where all can use it.
FUNCTION part_t total_segments(LOCAL cells_t *cells, cuts_t cuts, tile_t tile, rows_t rows, state_t *leading)
{
    ends_t ends = tile.course.ends;
    bool suits_tile = tile.open.end >= tile.base + TILE;
#if !RAGGED
    suits_tile |= cuts.length % ITEMS == 0 && cuts.first % ITEMS == 0;
#endif
    if (suits_tile && !(ends & first_bits(ITEMS - 1)))
        return total_at_once(cells, tile.course, leading);
    if (!(ends & (ends - 1)))
        return total_by_packs(cells, tile.course, leading);
    return total_by_elements(cells, tile.course, rows, leading);
}

FUNCTION void pick_outputs(LOCAL stage_t *stage, cuts_t cuts, tile_t tile, GLOBAL out_t *out)
{
#if RAGGED
    NO_UNROLL
    while (tile.range.begin < tile.range.end) {
        batch_t batch = take_batch(cuts, &tile);
        GLOBAL out_t *outputs = out + MIRROR(batch.segment, cuts.segments);
        UNROLL
        for (uint i = 0; i < SEGMENTS_AT_ONCE; i++) {
            // An empty segment between two tiles may be written by both.
            if (batch.first[i] >= 0 && batch.last[i] < TILE)
                outputs[DIRECTION * (i * WG_SIZE)] =
                    batch.first[i] <= batch.last[i] ? *output_in_cells(&stage->cells, (uint)batch.last[i])
                                                    : finish(identity());
        }
    }
#else
    ulong first = tile.range.begin + (tile.open.begin < tile.base);
    uint count = first < tile.range.end ? (uint)(tile.range.end - first) : 0;
    uint first_end = (uint)(cut_at(cuts, first + 1) - 1 - tile.base);
    out += MIRROR(first, cuts.segments);
    for (uint row = LOCAL_ID; row < count; row += WG_SIZE)
        out[DIRECTION * row] = *output_in_cells(&stage->cells, first_end + row * (uint)cuts.length);
#endif
}

KERNEL reduce(INPUT_ARRAYS, ARRAY(out_t, out), LAYOUT_PARAMETERS, ARRAY(opening_t, scratch))
{
    extent_t extent = EXTENT_OF(in, n);
    cuts_t cuts = CUTS_FROM(first_place(extent));
    SHARED stage_t stage;
    edges_t edges = edges_in(SEEK(scratch), GROUP_COUNT);

    tile_t tile = stage_tile(&stage, SEEK_PACKS(in), extent, cuts, RANGES);
    rows_t rows = own_rows(cuts, tile, SEEK(out));
    state_t leading = identity();
    scanned_t parts = scan_bands(&stage.exchange, total_segments(&stage.cells, cuts, tile, rows, &leading));
    if (tile.course.ends) {
        leading = combine(parts.before.state, leading);
        if (STAGES_OUTPUTS)
            *output_in_cells(&stage.cells, LOCAL_ID * ITEMS + steps_to_end(tile.course.ends)) =
                finish(leading);
        else
            write_row(&rows, leading);
        if (CROSSES_TILES && !parts.before.is_cut)
            edges.leading[GROUP_ID] = leading;
    }
    if (CROSSES_TILES && LOCAL_ID == 0)
        record_edges(edges, GROUP_ID, MIRROR(tile.open_segment, segments), tile.open.begin / TILE, parts.all);
    if (STAGES_OUTPUTS) {
        GROUP_BARRIER();
        pick_outputs(&stage, cuts, tile, out);
    }
}

#else

FUNCTION scanned_t scan_parts(LOCAL stage_t *stage, tile_t tile)
{
    state_t total;
    FOLD_ITEMS(total, part_start(tile.course), ITEMS, own_item(&stage->cells, i),
               index_in_part(tile.course, i));
#if FLOAT_SUM
    state_t least = 0;
    UNROLL
    for (uint i = 0; i < ITEMS; i++)
        least = least_with(least, own_item(&stage->cells, i));
#endif
    scanned_t parts = scan_bands(&stage->exchange, make_part(total, tile.course.ends != 0));
#if FLOAT_SUM
    parts.after = limit_if(least >= 0, parts.after);
#endif
    return parts;
}

// Only a flat array has extras. It is one segment, and what precedes it in the first tile is cut off as
// others, so the initial value must follow each end.
FUNCTION state_t step_with_extras(walk_t *walk, item_t item, extras_t extras, bool is_last)
{
#if TAKES_EXTRAS
    if (is_at_end(walk) && (extras.has_initial || extras.has_total)) {
        prefix_t total = walk->prefix;
        total.running = append_item(total.running, item, next_index(walk));
        state_t result = take_step(walk, item);
        if (is_last)
            write_total(extras, prefix_so_far(total));
        else
            walk->prefix = prefix_from(after_initial(extras, identity()));
        return result;
    }
#endif
    return take_step(walk, item);
}

// Replaces this work-item's inputs with outputs. The array's last element is its number `last`, if any.
FUNCTION void write_outputs(LOCAL stage_t *stage, walk_t walk, extras_t extras, ulong last)
{
    UNROLL_BY_4
    for (uint turn = 0; turn < PACKS; turn++) {
        pack_t pack = read_cell(&stage->cells, OWN_CELL(turn)), outputs = blank_pack();
        UNROLL
        for (uint i = 0; i < PACK; i++) {
            state_t result =
                step_with_extras(&walk, item_in(pack, MIRROR(i, PACK)), extras, turn * PACK + i == last);
            set_output(&outputs, MIRROR(i, PACK), finish(result));
        }
        stage->cells.elements[OWN_CELL(turn)] = outputs.words;
    }
}

KERNEL scan(INPUT_ARRAYS, ARRAY(out_t, out), LAYOUT_PARAMETERS, ARRAY(status_word_t, status),
            ulong epoch EXTRA_PARAMETERS)
{
    extent_t extent = EXTENT_OF(in, n);
    cuts_t cuts = CUTS_FROM(first_place(extent));
    SEEK_PACKS(in);
    SEEK_OUTPUT(out, extent);
    SHARED stage_t stage;
    status_t totals = {SEEK(status), (uint)epoch};
    inputs_t inputs = inputs_from(make_inputs(in AND_GATES(extent.gates)), MIRROR(0, GROUP_COUNT * TILE));
    scan_job_t job = make_job(inputs, n, DIRECTION, (uint)GROUP_COUNT, totals);
    job.is_apart = ARE_APART(in, out);
    if (CROSSES_TILES && LOCAL_ID < 2)
        prefetch_slot(job.totals, LOCAL_ID * GROUP_COUNT + GROUP_ID);

    tile_t tile = stage_tile(&stage, in, extent, cuts, RANGES);
    scanned_t parts = scan_parts(&stage, tile);
    carry_t carry = last_carry(identity());
#if CROSSES_TILES
    if (LOCAL_ID == 0)
        post_tile_total(job, (uint)GROUP_ID, parts.all.state);
    carry = find_carry(&stage.exchange, job, (uint)GROUP_ID, tile.open, parts.all, true);
#endif
    extras_t extras = EXTRAS;
    if (extras.has_initial) {
        carry = carry_after_initial(extras, parts.before.is_cut ? last_carry(identity()) : carry);
        parts.before.is_cut = false;
    }
    write_outputs(&stage, start_walk(tile.course, carry, parts), extras,
                  cuts.first + n - 1 - (tile.base + LOCAL_ID * ITEMS));
    GROUP_BARRIER();
    store_cells(&stage.cells, out, extent);
}

#if TOTALS_FIRST // as in scan/tuned_strips.cl
KERNEL post_totals(INPUT_ARRAYS, ARRAY(out_t, out), LAYOUT_PARAMETERS, ARRAY(status_word_t, status),
                   ulong epoch)
{
    extent_t extent = EXTENT_OF(in, n);
    cuts_t cuts = CUTS_FROM(first_place(extent));
    SHARED stage_t stage;
    status_t totals = {SEEK(status), (uint)epoch};
    scanned_t parts = scan_parts(&stage, stage_tile(&stage, SEEK_PACKS(in), extent, cuts, RANGES));
    if (LOCAL_ID == 0)
        post(totals, GROUP_ID, parts.all.state);
}
#endif

#endif
