// Reduces rows and ragged segments, for CPUs. The array is cut into equal chunks, wherever its segments fall.
//
// A work-item finds its chunk's first segment, and totals one segment after another. It leaves those that
// cross from chunk to chunk to a second launch (segmented/fix_up.cl). Traffic: n, and the offsets once.
#include "cpu/chunk.cl"
#include "segmented/fix_up.cl"

// The total of a segment from `place` on. A loop over a short ragged one ends where no branch predictor can
// foresee, so a whole vector is loaded and the rest of it is masked.
FUNCTION state_t closing_total(inputs_t in, bounds_t bounds, range_t segment, ulong place)
{
#if HAS_VECTOR_FORM && COMMUTATIVE && (RAGGED || KEYED)
    ulong length = segment.end - place,
          least = OP_LOGADDEXP ? 4 : 0; // whose vectors cost more than that many
    if (length >= least && length < 16 && place + 16 <= bounds.n)
        return vector_total(splice(load_vector(in, place, PREFETCH_BYTES), splat(identity()), length));
#endif
    return span_total(in, segment, place, segment.end);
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
        state_t total = closing_total(inputs_of_row(inputs, bounds, segment.number), bounds, places, place);
        if (places.begin < base)
            carry_outs.leading[GROUP_ID] = total;
        else
            out[output_of(bounds, segment.number)] = finish(total);
        write_key(bounds, segment.number, places.end - 1);
        place = places.end;
    }
    state_t trailing =
        span_total(inputs_of_row(inputs, bounds, segment.number), segment.places, place, limit);
    record_carry_out(carry_outs, GROUP_ID, output_of(bounds, open.number), open.places.begin / ITEMS,
                     make_pair(trailing, segment.number != open.number));
}
