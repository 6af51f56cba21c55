// Reduces rows and ragged segments, for CPUs. The array is cut into equal chunks, wherever its segments fall.
//
// A work-item finds its chunk's first segment, and totals one segment after another. It leaves those that
// cross from chunk to chunk to a second launch (segmented/fix_up.cl). Traffic: n, and the offsets once.
#include "cpu/chunk.cl"
#include "segmented/fix_up.cl"

KERNEL reduce(INPUT_ARRAYS, ARRAY(out_t, out), BOUNDS_PARAMETERS, ARRAY(opening_t, scratch))
{
    bounds_t bounds = {n, segments, 0, OFFSETS_OR_LENGTH};
    inputs_t inputs = inputs_from(SOUGHT_INPUTS, MIRROR(0, n));
    SEEK(out);
    carry_outs_t carry_outs = carry_outs_in(SEEK(scratch), GROUP_COUNT);
    ulong base = GROUP_ID * ITEMS, limit = base + chunk_length(GROUP_ID, n);
    // An empty segment between two chunks is the earlier one's.
    ulong open = base > 0 ? find_segment(bounds, base) : 0, origin = min(segment_start(bounds, open), base);

    ulong place = base, segment = open;
    for (; segment < segments && segment_start(bounds, segment + 1) <= limit; segment++) {
        range_t places = places_of(bounds, segment);
        state_t total = span_total(inputs, places, place, places.end);
        if (places.begin < base)
            carry_outs.leading[GROUP_ID] = total;
        else
            out[MIRROR(segment, segments)] = finish(total);
        place = max(place, places.end);
    }
    if (CROSSES_TILES)
        record_carry_out(
            carry_outs, GROUP_ID, MIRROR(open, segments), origin / ITEMS,
            make_pair(span_total(inputs, places_of(bounds, segment), place, limit), segment > open));
}
