// The reference for floats that are multiplied: the recurrence h = a * h + b from 0, and the product, which
// is the same from 1 with no b.
//
// Written out, h is a sum of terms, each a b times all later factors. In any order of evaluation a term meets
// one rounding for each of those factors that is not 1 or -1, and one for each addition of the depth.
//
// The plain loop runs beside the true value, which has an exponent of its own. Where the loop overflows or
// underflows, either result is right. No other order may.
#include "op_parts.h"

#include <math.h>

// Beyond this power of two, the true value is scaled.
enum { FAR = 800 };
static const double far = 0x1p800;

chain_t start_chain(const problem_t *problem)
{
    double h = problem->op->takes_gates ? 0 : 1;
    return (chain_t){.loop = h, .high = h, .magnitude = h, .rise = 1, .peak_rise = 1, .peak = h};
}

static inline double scale(double value, int64_t exponent)
{
    enum { BEYOND_ALL = 4096 };
    if (exponent == 0)
        return value;
    return ldexp(value, exponent > BEYOND_ALL    ? BEYOND_ALL
                        : exponent < -BEYOND_ALL ? -BEYOND_ALL
                                                 : (int)exponent);
}

static inline double larger(double a, double b)
{
    return a > b ? a : b;
}

// Chooses an exponent that suits the next h, and fits the chain and its next element to it.
static void rescale(chain_t *chain, double *a, double *b)
{
    if (!isfinite(*a) || !isfinite(chain->magnitude))
        return;
    if (!isfinite(*b)) { // which outweighs any finite h
        *a = 0;
        return;
    }
    int power = 0;
    *a = frexp(*a, &power);
    bool carries = *a != 0 && chain->magnitude != 0;
    int64_t carried = chain->exponent + power, size = carries ? carried + ilogb(chain->magnitude) : 0;
    if (*b != 0 && (!carries || ilogb(*b) > size))
        size = ilogb(*b);
    chain->exponent = size > -FAR && size < FAR ? 0 : size;
    int64_t shift = carries ? carried - chain->exponent : 0;
    chain->high = scale(chain->high, shift);
    chain->low = scale(chain->low, shift);
    chain->magnitude = scale(chain->magnitude, shift);
    chain->weighted = scale(chain->weighted, shift);
    *b = scale(*b, -chain->exponent);
}

// With twice the digits of a double, by Dekker's exact product and Knuth's exact sum.
static inline void step_in_two_parts(chain_t *chain, double a, double b)
{
    double product = a * chain->high, sum = product + b, taken = sum - product;
    double rest = fma(a, chain->high, -product) + (product - (sum - taken)) + (b - taken) + a * chain->low;
    chain->high = isfinite(sum) ? sum + rest : sum;
    chain->low = isfinite(sum) ? rest - (chain->high - sum) : 0;
}

typedef struct {
    const type_t *type; // of the totals
    bool has_gates;
    double unit, tiny; // below the latter, an underflow may cost more than a rounding
} totals_t;

static inline void take_element(const totals_t *totals, chain_t *chain, double a, double b, bool is_first)
{
    bool is_f64 = totals->type->id == TYPE_F64;
    chain->loop = is_f64 ? a * chain->loop + b : (float)a * (float)chain->loop + (float)b;
    // A product's factors may be taken in any order, and a recurrence's only in runs.
    chain->rise = totals->has_gates ? fabs(a) * larger(chain->rise, 1) : larger(fabs(a), 1) * chain->rise;
    chain->peak_rise = larger(chain->rise, chain->peak_rise);
    if (is_first && totals->has_gates) // no order but the loop's needs the first gate
        a = 0;
    double factor = fabs(a), next = factor * chain->magnitude + fabs(b);
    bool is_zero = b == 0 && (a == 0 || chain->magnitude == 0);
    if ((chain->exponent && (b != 0 || is_zero)) || (!is_zero && !(next < far && next > 1 / far)))
        rescale(chain, &a, &b);
    if (is_f64)
        step_in_two_parts(chain, a, b);
    else
        chain->high = a * chain->high + b;
    chain->weighted = fabs(a) * (chain->weighted + (factor != 1 ? chain->magnitude : 0));
    chain->magnitude = fabs(a) * chain->magnitude + fabs(b);

    double magnitude = scale(chain->magnitude, chain->exponent);
    chain->peak = larger(chain->peak, magnitude);
    double kept = factor > 0 && chain->underflow > 0x1p-60 ? factor * chain->underflow : 0;
    chain->underflow = kept + (!is_zero && magnitude < totals->tiny);
}

// Whether an order that multiplies plainly could have come to this output.
static bool is_out_of_range(const type_t *type, const chain_t *chain, double actual, double excess)
{
    if (chain->peak_rise > type->largest / 2 || !(chain->peak < type->largest / 2))
        return !isfinite(actual) || fabs(actual) <= 2 * scale(chain->magnitude, chain->exponent);
    return excess <= type->least_normal * chain->peak * chain->peak_rise;
}

// As the chain is scaled, and without underflow.
static inline double bound_of(const stretch_t *stretch, const totals_t *totals, const chain_t *chain)
{
    double roundings = totals->unit * chain->weighted;
    if (totals->has_gates)
        return 2 * (roundings + stretch->tolerance.relative * chain->magnitude);
    if (roundings <= 0x1p-11 * chain->magnitude)
        return 1.001 * roundings;
    return expm1(1.001 * roundings / chain->magnitude) * chain->magnitude;
}

static inline void judge(const stretch_t *stretch, const totals_t *totals, const chain_t *chain, uint64_t i,
                         double actual, comparison_t *comparison)
{
    const type_t *type = totals->type, *out = stretch->problem->out;
    int64_t exponent = chain->exponent;
    double expected = scale(chain->high, exponent), bound = bound_of(stretch, totals, chain);
    if (actual == expected || (isnan(actual) && isnan(expected)))
        return;
    double total = out == type ? actual : before_rounding(stretch->problem, actual, expected);
    double underflow = chain->magnitude > 0 ? (2 + chain->underflow) * type->least_normal : 0;
    // The two are compared at the scale of the larger, where neither overflows.
    int64_t shared = exponent > 0 ? exponent : 0;
    double error = fabs(scale(total, -shared) - scale(chain->high, exponent - shared) -
                        scale(chain->low, exponent - shared));
    double excess = error - scale(bound, exponent - shared) - scale(underflow, -shared);
    if (isfinite(error) && excess <= 0) {
        double measure = scale(chain->magnitude, exponent - shared) + underflow / totals->unit;
        if (error > comparison->max_error * measure && measure > 0)
            comparison->max_error = error / measure;
        return;
    }
    double reach = scale(fabs(chain->high) + fmin(bound, fabs(chain->high)), exponent);
    // A loop that lost its digits to underflow may miss an overflow of the true value, which then stays.
    reach = chain->underflow > 1 && chain->loop != 0 ? larger(reach, chain->peak) : reach;
    if (isinf(actual) && actual * chain->high > 0 && reach >= type->largest)
        return;
    // Terms of both signs may have overflowed, and the order decides which came first.
    if (isinf(actual) && isinf(chain->loop) && isfinite(chain->high) && fabs(chain->high) < chain->magnitude)
        return;
    bits_t loop = float_to_bits(out, chain->loop);
    if (actual == float_from_bits(out, loop) || (isnan(actual) && isnan(chain->loop)))
        return;
    note_wrong(comparison, stretch->first_output + i, float_to_bits(out, expected),
               element_at(out, stretch->actual, i));
    comparison->out_of_range += is_out_of_range(type, chain, actual, excess);
}

// Integers are rounded as the totals' type would round them.
static void widen(const type_t *type, const void *elements, uint64_t count, const type_t *totals,
                  double *wide)
{
    for (uint64_t i = 0; type->id == TYPE_F32 && i < count; i++)
        wide[i] = ((const float *)elements)[i];
    for (uint64_t i = 0; type->id != TYPE_F32 && i < count; i++) {
        bits_t bits = element_at(type, elements, i);
        wide[i] = type->kind == KIND_FLOAT ? float_from_bits(type, bits)
                                           : float_from_bits(totals, cast_bits(type, bits, totals));
    }
}

void follow_chain(const stretch_t *stretch, chain_t *chain, comparison_t *comparison)
{
    const problem_t *problem = stretch->problem;
    const type_t *type = total_type(problem->in, problem->out);
    double unit = 1 / (double)(UINT64_C(1) << type->digits);
    totals_t totals = {type, problem->op->takes_gates, unit, type->least_normal / unit};
    double factors[REFERENCE_BLOCK], addends[REFERENCE_BLOCK], outputs[REFERENCE_BLOCK];
    uint64_t count = comparison ? count_inputs(stretch) : stretch->count;
    widen(problem->in, totals.has_gates ? stretch->gates : stretch->in, count, type, factors);
    widen(problem->in, stretch->in, totals.has_gates ? count : 0, type, addends);
    widen(problem->out, stretch->actual, comparison ? stretch->count : 0, type, outputs);
    chain_t run = *chain;
    // Output i follows `lead + i` elements.
    for (uint64_t taken = 0; taken <= count; taken++) {
        if (comparison && taken >= stretch->lead)
            judge(stretch, &totals, &run, taken - stretch->lead, outputs[taken - stretch->lead], comparison);
        if (taken < count)
            take_element(&totals, &run, factors[taken], totals.has_gates ? addends[taken] : 0,
                         stretch->elements_before + taken == 0);
    }
    *chain = run;
}
