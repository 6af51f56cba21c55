// A quick way for a product or a recurrence of floats (operators/in_range.cl). While nothing leaves their
// range, a run is a plain scan: of the factors, and of the addends that they multiply.
#include "cpu/linear.cl"
#include "cpu/vector_run.cl"

// The draft of a run, after each of its elements.
typedef struct {
    linear_t after[RUN_VECTORS];
    draft_t last;
    real_t dip, peak_value; // this dip leaves out a gain of 0
} vector_drafts_t;

// As integers, magnitudes keep their order, and a NaN is the greatest.
FUNCTION numbers_t magnitudes(field_t x)
{
    return __builtin_astype(x, numbers_t) << 1;
}

FUNCTION real_t real_of(BITS_TYPE magnitude)
{
    real_bits_t both = {.bits = magnitude >> 1};
    return both.real;
}

FUNCTION BITS_TYPE greatest_bits(numbers_t lanes)
{
    lanes.lo = GREATER(lanes.lo, lanes.hi);
    lanes.lo.lo = GREATER(lanes.lo.lo, lanes.lo.hi);
    lanes.s01 = GREATER(lanes.s01, lanes.s23);
    return GREATER(lanes.s0, lanes.s1);
}

// Of negated magnitudes, the greatest stands for the least that is not 0.
FUNCTION real_t least_of(numbers_t negated)
{
    return real_of(-greatest_bits(negated));
}

// Such factors cannot underflow within a vector, nor take anything to 0 without passing the bound on dips.
FUNCTION bool lose_nothing(numbers_t least_factors, numbers_t dips)
{
    return least_of(least_factors) >= power_of_two(-BIAS / 16) &&
           least_of(dips) >= power_of_two(2 - BIAS + BIAS / 16);
}

// False if a gain or a value may have left the range, here or in the plain loop.
FUNCTION bool draft_vectors(vector_run_t run, vector_drafts_t *drafts)
{
    numbers_t peaks = magnitudes(1), dips = -peaks, least_factors = dips, dip_values = dips, peak_values = 0;
    linear_t before = {1, 0};
    for (uint i = 0; i < run.count; i++) {
        items_t items = load_next(&run, i);
        linear_t own = {TAKES_GATES ? items.gates : items.values, items.values};
        least_factors = GREATER(least_factors, -magnitudes(own.gains));
        own = scan_linear(own, heads_of(&run, i), &before);
        drafts->after[i].gains = own.gains;
        peaks = GREATER(peaks, magnitudes(own.gains)), dips = GREATER(dips, -magnitudes(own.gains));
        if (TAKES_GATES) {
            drafts->after[i].values = own.values;
            peak_values = GREATER(peak_values, magnitudes(own.values));
            dip_values = GREATER(dip_values, -magnitudes(own.values));
        }
        if (fabs(before.gains.s0) < power_of_two(-BIAS / 2) && !lose_nothing(least_factors, dips))
            return false; // small gates give up early
    }
    real_t gain = before.gains.s0;
    drafts->dip = least_of(dips);
    drafts->peak_value = real_of(greatest_bits(peak_values));
    bool has_zero = gain == 0;
    draft_t last = {gain, TAKES_GATES ? before.values.s0 : gain, has_zero ? 0 : drafts->dip,
                    real_of(greatest_bits(peaks)), has_zero ? 0 : least_of(least_factors)};
    drafts->last = last;
    return lose_nothing(least_factors, GREATER(dips, dip_values)) &&
           last.peak + drafts->peak_value < INFINITY;
}

// Whether a scan that starts at this value stays in range too.
FUNCTION bool suits_start(const vector_drafts_t *drafts, real_t start)
{
    return (start == 0 || !is_tiny(start * drafts->dip)) &&
           2 * (fabs(start) * drafts->last.peak + drafts->peak_value) < INFINITY;
}

// False, with nothing stored, if the run must go one element at a step. It rounds what came before it only
// once, so the chain need not start again.
FUNCTION bool scan_vectors(chain_t *chain, vector_run_t run)
{
    vector_drafts_t drafts;
    real_t start = chain->scanned.value, none = identity().value;
    if (!draft_vectors(run, &drafts) || !suits_start(&drafts, start))
        return false;
    run.last_output = start;
    for (uint i = 0, met_head = 0; i < run.count; i++) {
        field_t starts = before_heads(heads_of(&run, i) | met_head, start, none),
                gains = drafts.after[i].gains;
        store_next(&run, i, TAKES_GATES ? starts * gains + drafts.after[i].values : starts * gains, none);
        met_head |= heads_of(&run, i) != 0;
    }
    *chain = chain_from(resume(run.last_output));
    return true;
}
