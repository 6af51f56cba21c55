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
    for (uint band = 0; band < BANDS; band++) {
        part_t part = make_part(identity(), place < segment.begin);
        NO_UNROLL
        for (uint i = 0; i < ITEMS; i++, place++)
            if (place >= segment.begin)
                part.state = combine(part.state,
                                     lift_item(item_at(in, (long)place * stride), index_in(segment, place)));
        total = fold_band(&bands, band, part);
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

// `open` is the places of the segment. The whole group calls this, and those that `have_column` get its
// carry.
FUNCTION state_t find_carry(LOCAL bands_t *exchange, scan_job_t job, uint tile, range_t open,
                            bool have_column)
{
    job = job_within(job, TILE_LENGTH, open.begin, open.end);
    tile -= (uint)(open.begin / TILE_LENGTH);
    look_back_t found = {identity(), identity()};
    if (have_column && tile > 0 && !try_look_back(job, tile, BAND, &found))
        found = look_back_alone(job, tile, BAND);
    if (OVERWRITES_INPUT)
        GLOBAL_BARRIER(); // every work-item's stores follow the first band's fence
    if (BAND == 0)
        exchange->before_window[COLUMN] = found.before_window;
    state_t window = scan_bands(exchange, make_part(found.share, false)).all.state;
    state_t carry = combine(exchange->before_window[COLUMN], window);
    if (have_column && BAND == 0)
        post_carry(job, tile, carry);
    return carry;
}
