// Reduces rows and ragged segments, for CPUs. The array is cut into equal chunks, wherever its segments fall.
//
// A work-item finds its chunk's first segment, and totals one segment after another. It leaves those that
// cross from chunk to chunk to a second launch (segmented/fix_up.cl). Traffic: n, and the offsets once.
#include "cpu/chunk.cl"
#include "segmented/fix_up.cl"

// A segment with fewer elements is quickest in a plain loop. No branch predictor can foresee where a ragged
// one ends, so even the shortest of those gain from a cheap operator's vectors.
#if APPENDS_VECTORS
#define LEAST_SPAN (CHUNK_RUN / 2)
#elif HAS_VECTOR_FORM && OP_LOGADDEXP
#define LEAST_SPAN 3
#elif OP_ARGMIN || OP_ARGMAX || (HAS_VECTOR_FORM && (RAGGED || KEYED))
#define LEAST_SPAN 0
#elif HAS_VECTOR_FORM
#define LEAST_SPAN 4
#else
#define LEAST_SPAN CHUNK_RUN
#endif

// Of a segment that lies wholly in the chunk. Its value needs no gain, so even an unsound draft will do.
FUNCTION out_t output_of_segment(inputs_t in, range_t segment)
{
    ulong place = segment.begin, length = segment.end - place;
    if (length >= LEAST_SPAN)
        return finish(span_total(in, segment, place, segment.end));
    inputs_t first = inputs_from(in, DIRECTION * (long)place);
    return finish(
        state_of_draft(run_draft(first, DIRECTION, (uint)length, index_in(segment, place), DIRECTION)));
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
