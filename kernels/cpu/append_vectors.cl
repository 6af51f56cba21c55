// A quick way for a product or a recurrence of floats (operators/in_range.cl). While nothing leaves their
// range, a run is a plain scan: of the factors, and of the addends that they multiply. Doubles gain little
// from this, since their vectors do not fit the registers of AVX2.
#include "cpu/field_memory.cl"

// The draft of a run, after each of its elements.
typedef struct {
    field_t gains[CHUNK_RUN / 16], values[CHUNK_RUN / 16];
    draft_t last;
    float dip, peak_value; // this dip leaves out a gain of 0
} vector_drafts_t;

// As integers, magnitudes keep their order, and a NaN is the greatest.
FUNCTION uint16 magnitudes(field_t x)
{
    return as_uint16(x) & 0x7fffffffu;
}

FUNCTION uint greatest_bits(uint16 lanes)
{
    uint8 eight = GREATER(lanes.lo, lanes.hi);
    uint4 four = GREATER(eight.lo, eight.hi);
    uint2 two = GREATER(four.lo, four.hi);
    return GREATER(two.lo, two.hi);
}

// Of negated magnitudes, the greatest stands for the least that is not 0.
FUNCTION float least_of(uint16 negated)
{
    return as_float(-greatest_bits(negated));
}

// Such factors cannot underflow within a vector, nor take anything to 0 without passing the bound on dips.
FUNCTION bool lose_nothing(uint16 least_factors, uint16 dips)
{
    return least_of(least_factors) >= 0x1p-7f && least_of(dips) >= 0x1p-118f;
}

// Drafts so many whole vectors. False if they are too few to pay, or if a gain or a value may have left the
// range, here or in the plain loop.
FUNCTION bool draft_vectors(inputs_t in, ulong place, uint vectors, vector_drafts_t *drafts)
{
    if (vectors < 2)
        return false;
    uint16 peaks = magnitudes(1), dips = -peaks, least_factors = dips, dip_values = dips, peak_values = 0;
    field_t gain = 1, value = 0;
    for (uint i = 0; i < vectors; i++, place += 16) {
#if TAKES_GATES
        field_t gains = load_field(in.gates, place, PREFETCH_BYTES);
        field_t values = load_field(in.values, place, PREFETCH_BYTES);
#else
        field_t gains = load_field(in.values, place, PREFETCH_BYTES), values = 0;
#endif
        least_factors = GREATER(least_factors, -magnitudes(gains));
        FOR_EACH (level, LEVELS) {
            values += gains * lower_totals(values, 0, level);
            gains *= lower_totals(gains, 1, level);
        }
        if (TAKES_GATES) {
            drafts->values[i] = values += gains * value;
            peak_values = GREATER(peak_values, magnitudes(values));
            dip_values = GREATER(dip_values, -magnitudes(values));
        }
        drafts->gains[i] = gains *= gain;
        peaks = GREATER(peaks, magnitudes(gains)), dips = GREATER(dips, -magnitudes(gains));
        gain = gains.sf, value = values.sf;
        if (fabs(gain.s0) < 0x1p-60f && !lose_nothing(least_factors, dips)) // small gates give up early
            return false;
    }
    drafts->dip = least_of(dips);
    drafts->peak_value = as_float(greatest_bits(peak_values));
    bool has_zero = gain.s0 == 0;
    draft_t last = {gain.s0, TAKES_GATES ? value.s0 : gain.s0, has_zero ? 0 : drafts->dip,
                    as_float(greatest_bits(peaks)), has_zero ? 0 : least_of(least_factors)};
    drafts->last = last;
    return lose_nothing(least_factors, GREATER(dips, dip_values)) &&
           last.peak + drafts->peak_value < INFINITY;
}

// Whether a scan that starts at this value stays in range too.
FUNCTION bool suits_start(const vector_drafts_t *drafts, float start)
{
    return (start == 0 || !is_tiny(start * drafts->dip)) &&
           2 * (fabs(start) * drafts->last.peak + drafts->peak_value) < INFINITY;
}

// Stores the outputs of a scan from `start`, and returns where it ends.
FUNCTION float apply_drafts(inputs_t in, GLOBAL out_t *out, ulong place, uint vectors,
                            const vector_drafts_t *drafts, float start)
{
    float before = start;
    for (uint i = 0; i < vectors; i++, place += 16) {
        field_t values =
            TAKES_GATES ? start * drafts->gains[i] + drafts->values[i] : start * drafts->gains[i];
        store_field(out, place, INCLUSIVE ? values : shift_field(values, before), in.values);
        before = values.sf;
    }
    return before;
}
