// Reduces a long array of segments at offsets, for any GPU, in the same equal tiles as tiles_scan.cl. No
// group waits for another, which repays a second launch if the operator is cheap. Outputs are as wide as the
// elements.
//
// 1. The group lays its tile in local memory, and finds its tail flags (tiles.cl).
// 2. Each work-item totals the segments among its elements, in one walk (own_totals.cl).
// 3. The group scans the work-items' pairs, which completes each one's first segment (block/scan.cl).
// 4. The group picks out the total at each tail, and leaves the open segment to a second launch (fix_up.cl).
// Traffic: n, and the offsets once.
#include "segmented/fix_up.cl"
#include "segmented/own_totals.cl"
#include "segmented/tiles.cl"

// Chooses among the three ways of own_totals.cl. A warp pays for each way that any of its work-items takes,
// so the cheaper ones are used only where they may suit the whole tile.
FUNCTION pair_t total_segments(LOCAL shared_tile_t *shared, tile_t tile, state_t *leading)
{
    tails_t tails = tile.flags.tails;
    if (tile.open.end >= tile.base + TILE && !(tails & first_bits(ITEMS - 1)))
        return total_at_once(shared, tile.flags, leading);
    if (tile.range.end - tile.range.begin < WG_SIZE / 2 && !(tails & (tails - 1)))
        return total_by_packs(shared, tile.flags, leading);
    return total_by_elements(shared, tile.flags, leading);
}

// Neighbouring work-items take neighbouring segments, so that their stores coalesce. An empty segment between
// two tiles may be written by both.
FUNCTION void pick_outputs(LOCAL stage_t *stage, bounds_t bounds, partitions_t partitions, tile_t tile,
                           GLOBAL out_t *out)
{
    enum { AT_ONCE = 4 };
    NO_UNROLL
    while (tile.range.begin < tile.range.end) {
        segments_t own = segments_from(
            take_segments(bounds, partitions, &tile.range, tile.base, AT_ONCE * WG_SIZE), LOCAL_ID);
        if (own.count == 0)
            continue;
        GLOBAL out_t *outputs = out + MIRROR(own.first, bounds.segments);
        index_t from[AT_ONCE], to[AT_ONCE];
        UNROLL_ALL
        for (uint i = 0; i < AT_ONCE; i++) {
            from[i] = to[i] = 0;
            if (i * WG_SIZE < own.count)
                from[i] = read_start(own, i * WG_SIZE), to[i] = read_start(own, i * WG_SIZE + 1);
        }
        UNROLL_ALL
        for (uint i = 0; i < AT_ONCE; i++) {
            ulong begin = place_in_tile(own, from[i]), end = place_in_tile(own, to[i]);
            bool is_own = (i * WG_SIZE < own.count) & ((begin | end) >> 32 == 0) & ((uint)end <= TILE) &
                          ((uint)begin <= (uint)end);
            out_t output = *shared_output(&stage->shared, ((uint)end - 1) % TILE);
            if (is_own)
                outputs[DIRECTION * (i * WG_SIZE)] = from[i] == to[i] ? finish(identity()) : output;
        }
    }
}

KERNEL reduce(INPUT_ARRAYS, ARRAY(out_t, out), BOUNDS_PARAMETERS, PARTITIONS_PARAMETERS,
              ARRAY(opening_t, scratch))
{
    extent_t extent = EXTENT_OF(in, n);
    bounds_t bounds = BOUNDS(first_place(extent));
    partitions_t partitions = PARTITIONS(GROUP_COUNT, TILE);
    SHARED_AT(stage_t, stage);
    carry_outs_t carry_outs = carry_outs_in(SEEK(scratch), GROUP_COUNT);

    tile_t tile = stage_tile(stage, SEEK_PACKS(in), extent, bounds, partitions);
    state_t leading = identity();
    scanned_t scanned = block_scan(&stage->block, total_segments(&stage->shared, tile, &leading));
    if (tile.flags.tails) {
        leading = combine(scanned.before.state, leading);
        *shared_output(&stage->shared, LOCAL_ID * ITEMS + steps_to_tail(tile.flags.tails)) = finish(leading);
        if (!scanned.before.tails)
            carry_outs.leading[GROUP_ID] = leading;
    }
    if (LOCAL_ID == 0)
        record_carry_out(carry_outs, GROUP_ID, output_of(bounds, tile.open_segment), tile.open.begin / TILE,
                         scanned.all);
    GROUP_BARRIER();
    pick_outputs(stage, bounds, partitions, tile, SEEK(out));
}
