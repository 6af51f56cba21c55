// Reduces rows and ragged segments, for CPUs. The array is cut into equal chunks, wherever its segments fall.
//
// A work-item finds its chunk's first segment, and totals one segment after another. It leaves those that
// cross from chunk to chunk to a second launch (segmented/fix_up.cl). Traffic: n, and the offsets once.
#include "cpu/chunk.cl"
#include "segmented/fix_up.cl"

// Of a segment that lies wholly in the chunk.
FUNCTION out_t output_of_segment(inputs_t in, range_t segment)
{
    ulong place = segment.begin;
#if APPENDS // The plain loop's value needs no gain.
    ulong length = segment.end - place;
    if (length < (APPENDS_VECTORS ? CHUNK_RUN / 2 : CHUNK_RUN)) {
        inputs_t first = inputs_from(in, DIRECTION * (long)place);
        return finish(state_of_draft(run_draft(first, DIRECTION, (uint)length, 0, 0)));
    }
#endif
    return finish(span_total(in, segment, place, segment.end));
}

KERNEL reduce(INPUT_ARRAYS, ARRAY(out_t, out), BOUNDS_PARAMETERS, ARRAY(opening_t, scratch))
{
    bounds_t bounds = BOUNDS(0);
    ulong skipped = narrow_to_segments(&bounds);
    inputs_t inputs = inputs_from(SOUGHT_INPUTS, skipped + MIRROR(0, bounds.n));
    SEEK(out);
    carry_outs_t carry_outs = carry_outs_in(SEEK(scratch), GROUP_COUNT);
    ulong base = GROUP_ID * ITEMS, place = min(base, bounds.n), limit = min(base + ITEMS, bounds.n);
    // An empty segment between two chunks is the earlier one's.
    segment_t open = base > 0 ? segment_at(bounds, base) : first_segment(bounds), segment = open;

    for (; segment.places.end <= limit; segment = next_segment(bounds, segment)) {
        range_t places = segment.places;
        if (RAGGED && segment.number == NO_SEGMENT) // the offsets are out of order
            break;
        inputs_t row = inputs_of_row(inputs, bounds, segment.number);
        if (places.begin < base)
            carry_outs.leading[GROUP_ID] = span_total(row, places, place, places.end);
        else
            out[output_of(bounds, segment.number)] = output_of_segment(row, places);
        write_key(bounds, segment.number, places.end - 1);
        place = places.end;
    }
    state_t trailing =
        span_total(inputs_of_row(inputs, bounds, segment.number), segment.places, place, limit);
    record_carry_out(carry_outs, GROUP_ID, output_of(bounds, open.number), open.places.begin / ITEMS,
                     make_pair(trailing, segment.number != open.number));
}
