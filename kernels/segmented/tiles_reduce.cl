// Reduces rows and ragged segments, for any GPU, in the same equal tiles as tiles_scan.cl.
//
// 1. The group lays its tile in local memory, and finds its tail flags (tiles.cl).
// 2. Each work-item totals the segments among its elements, in one walk (own_totals.cl).
// 3. The group scans the work-items' pairs, which completes each one's first segment (block/scan.cl).
// 4. The group picks out the total at each tail, and leaves the open segment to a second launch (fix_up.cl).
// Traffic: n, and the offsets once.
#include "segmented/fix_up.cl"
#include "segmented/own_totals.cl"
#include "segmented/tiles.cl"
#if !RAGGED && !KEYED
#include "segmented/short_rows_reduce.cl"
#endif

FUNCTION rows_t own_rows(bounds_t bounds, tile_t tile, GLOBAL out_t *out)
{
    rows_t rows = {out, 0, 0};
#if !STAGES_OUTPUTS
    rows.count = bounds.segments;
    ulong place = tile.base + LOCAL_ID * ITEMS;
    rows.next = place >= bounds.first ? (place - bounds.first) / bounds.length
                                      : 0 - divide_up(bounds.first - place, bounds.length);
#endif
    return rows;
}

// Chooses among the three ways of own_totals.cl. A warp pays for each way that any of its work-items takes,
// so the cheapest is used only where it suits the whole tile.
FUNCTION pair_t total_segments(LOCAL shared_tile_t *shared, bounds_t bounds, tile_t tile, rows_t rows,
                               state_t *leading)
{
    tails_t tails = tile.flags.tails;
    bool suits_tile = tile.open.end >= tile.base + TILE;
#if !RAGGED && !KEYED
    suits_tile |= bounds.length % ITEMS == 0 && bounds.first % ITEMS == 0;
#endif
    if (suits_tile && !(tails & first_bits(ITEMS - 1)))
        return total_at_once(shared, tile.flags, leading);
    if (!(tails & (tails - 1)))
        return total_by_packs(shared, tile.flags, leading);
    return total_by_elements(shared, tile.flags, rows, leading);
}

FUNCTION void pick_outputs(LOCAL stage_t *stage, bounds_t bounds, tile_t tile, GLOBAL out_t *out)
{
#if RAGGED
    NO_UNROLL
    while (tile.range.begin < tile.range.end) {
        batch_t batch = take_batch(bounds, &tile);
        GLOBAL out_t *outputs = out + MIRROR(batch.segment, bounds.segments);
        UNROLL
        for (uint i = 0; i < SEGMENTS_AT_ONCE; i++) {
            // An empty segment between two tiles may be written by both.
            if (batch.first[i] >= 0 && batch.last[i] < TILE)
                outputs[DIRECTION * (i * WG_SIZE)] = batch.first[i] <= batch.last[i]
                                                         ? *shared_output(&stage->shared, (uint)batch.last[i])
                                                         : finish(identity());
        }
    }
#elif KEYED
    // The total of a run that began in an earlier tile is written again by the fix-up.
    for (uint place = LOCAL_ID; place < TILE; place += WG_SIZE) {
        tails_t tails = stage->tails[place / ITEMS];
        if (tails >> place % ITEMS & 1) {
            ulong run = tile.open_segment + stage->runs_before[place / ITEMS] +
                        popcount(tails & first_bits(place % ITEMS));
            out[output_of(bounds, run)] = *shared_output(&stage->shared, place);
            write_key(bounds, run, tile.base + place);
        }
    }
#else
    ulong first = tile.range.begin + (tile.open.begin < tile.base);
    uint count = first < tile.range.end ? (uint)(tile.range.end - first) : 0;
    uint first_tail = (uint)(segment_start(bounds, first + 1) - 1 - tile.base);
    out += MIRROR(first, bounds.segments);
    for (uint row = LOCAL_ID; row < count; row += WG_SIZE)
        out[DIRECTION * row] = *shared_output(&stage->shared, first_tail + row * (uint)bounds.length);
#endif
}

KERNEL reduce(INPUT_ARRAYS, ARRAY(out_t, out), LAYOUT_PARAMETERS, ARRAY(opening_t, scratch))
{
    extent_t extent = EXTENT_OF(in, n);
    bounds_t bounds = BOUNDS(first_place(extent));
    SHARED stage_t stage;
    carry_outs_t carry_outs = carry_outs_in(SEEK(scratch), GROUP_COUNT);

    tile_t tile = stage_tile(&stage, SEEK_PACKS(in), extent, bounds, RANGES);
    rows_t rows = own_rows(bounds, tile, SEEK(out));
    state_t leading = identity();
    scanned_t scanned = block_scan(&stage.block, total_segments(&stage.shared, bounds, tile, rows, &leading));
    if (tile.flags.tails) {
        leading = combine(scanned.before.state, leading);
        if (STAGES_OUTPUTS)
            *shared_output(&stage.shared, LOCAL_ID * ITEMS + steps_to_tail(tile.flags.tails)) =
                finish(leading);
        else
            write_row(&rows, leading);
        if (CROSSES_TILES && !scanned.before.has_tail)
            carry_outs.leading[GROUP_ID] = leading;
    }
    if (CROSSES_TILES && LOCAL_ID == 0)
        record_carry_out(carry_outs, GROUP_ID, output_of(bounds, tile.open_segment), tile.open.begin / TILE,
                         scanned.all);
    if (STAGES_OUTPUTS) {
        GROUP_BARRIER();
        pick_outputs(&stage, bounds, tile, out);
    }
}
