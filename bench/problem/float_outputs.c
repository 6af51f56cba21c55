// Judges one float output, which may have been rounded to a narrower type than its total.
#include "op_parts.h"

#include <math.h>

// Past the largest number, where an infinity stands, lies the next power of two.
static double magnitude_at(const type_t *type, bits_t magnitude)
{
    double value = float_from_bits(type, magnitude);
    return isinf(value) ? ldexp(1, ilogb(type->largest) + 1) : value;
}

double before_rounding(const problem_t *problem, double actual, double expected)
{
    const type_t *out = problem->out;
    if (out == total_type(problem->in, problem->out) || isnan(actual) || !isfinite(expected))
        return actual;
    if (float_from_bits(out, float_to_bits(out, expected)) == actual)
        return expected;
    bits_t magnitude = float_to_bits(out, fabs(actual));
    double here = magnitude_at(out, magnitude), sign = signbit(actual) ? -1 : 1;
    double most = isinf(actual) ? INFINITY : (here + magnitude_at(out, magnitude + 1)) / 2;
    double least = magnitude == 0 ? -most : (here + magnitude_at(out, magnitude - 1)) / 2;
    double wanted = sign * expected;
    return sign * (wanted < least ? least : wanted > most ? most : wanted);
}

void judge_float(const stretch_t *stretch, uint64_t i, double expected, double low, double bound,
                 double scale, comparison_t *comparison)
{
    const type_t *out = stretch->problem->out;
    bits_t bits = element_at(out, stretch->actual, i);
    double actual = float_from_bits(out, bits);
    if (actual == expected || (isnan(actual) && isnan(expected)))
        return;
    double error = fabs(before_rounding(stretch->problem, actual, expected) - expected - low);
    if (!isfinite(error) || error > bound)
        note_wrong(comparison, stretch->first_output + i, float_to_bits(out, expected), bits);
    if (isfinite(error) && scale > 0 && error > comparison->max_error * scale)
        comparison->max_error = error / scale;
}
