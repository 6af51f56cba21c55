// The carry into a tile, for the segment that is open at its start.
//
// Each tile posts its total after its last cut. Seen from the tile in which a segment starts, those are the
// totals of a flat scan of that segment alone. So carry.cl does the rest, with tiles counted from there: it
// never hangs, adds in a fixed order, and waits for no tile outside the segment.
#include "lib/bands.cl"
#include "lib/cuts.cl"
#include "lib/item.cl"
#include "lib/pack.cl"

#define TILE_LENGTH (BANDS * ITEMS) // along a segment

// The extent is the segment.
FUNCTION state_t lone_segment_total(inputs_t in, extent_t extent, long stride, uint tile)
{
    range_t segment = {extent.first, extent.end};
    band_fold_t bands;
    state_t total = identity();
    ulong place = (ulong)tile * TILE_LENGTH;
    NO_UNROLL
    for (uint band = 0; band < BANDS; band++, place += ITEMS) {
        ulong first = min(max(place, segment.begin), place + ITEMS);
        state_t run = run_total(inputs_from(in, (long)first * stride), stride, (uint)(place + ITEMS - first),
                                index_in(segment, first), DIRECTION);
        total = fold_band(&bands, band, make_part(run, place < segment.begin));
    }
    return total;
}

// What carry.cl asks for. Each column looks back on its own, with a lane in each band.
#undef LANES
#define LANES BANDS
#define SLOT_STRIDE WIDTH
#define lone_tile_total(in, extent, tile) lone_segment_total(inputs_of(job), extent, job.stride, tile)
#define fold_lane(fold, lane, state) fold_band(fold, lane, make_part(state, false))
typedef band_fold_t fold_t;

#include "lib/carry.cl"

// `open` is the places of the segment, and `all` the tile's part. The whole group calls this, and those that
// `have_column` get its carry.
FUNCTION carry_t find_carry(LOCAL bands_t *exchange, scan_job_t job, uint tile, range_t open, part_t all,
                            bool have_column)
{
    job = job_within(job, TILE_LENGTH, open.begin, open.end);
    tile -= (uint)(open.begin / TILE_LENGTH);
    look_back_t found = nothing_found(tile);
    slot_t peeked = peek_before_window(job, have_column ? tile : 0, BAND);
    if (have_column && tile > 0 && !try_share(job, tile, BAND, &found))
        found.share = share_alone(job, tile, BAND);
#if FLOAT_SUM
    uint own_band = min(found.own_lane, (uint)BANDS - 1);
    if (BAND == own_band)
        exchange->carries[COLUMN].out = found.share + all.state;
#endif
    // The window is joined first, so that a carry passes from group to group in one trip and one combine.
    state_t window = scan_bands(exchange, make_part(found.share, false)).all.state;
    if (BAND == 0) {
        if (!try_before_window(job, tile, peeked, &found))
            found.before_window = before_window_alone(job, tile);
        carry_t carry = carry_from(
            found, window,
            all.state AND_FOR_SUM(total_up_to_band(exchange, own_band, exchange->carries[COLUMN].out)));
        if (have_column)
            post_carry(job, tile, carry, all.state);
        exchange->carries[COLUMN] = all.is_cut ? last_carry(carry.in) : carry;
    }
    if (OVERWRITES_INPUT)
        GLOBAL_BARRIER(); // every work-item's stores follow the first band's fence
    GROUP_BARRIER();
    return exchange->carries[COLUMN];
}
