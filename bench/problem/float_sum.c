#include "float_sum.h"

#include "base/base.h"
#include <float.h>
#include <math.h>

_Static_assert(LDBL_MANT_DIG >= 64, "the reference for f64 needs a wider type");

// A sum whose additions form a tree of depth d is off by at most about d u times the sum of magnitudes,
// where u is half of epsilon (Higham, The Accuracy of Floating Point Summation, 1993).
tolerance_t tolerance_for(const type_t *type, uint64_t depth, bool flushes_subnormals)
{
    const unsigned reference_roundings = 3; // REFERENCE_BLOCK additions with 11 more bits, and the carry
    bool narrow = type->id == TYPE_F32;
    double unit = (narrow ? FLT_EPSILON : DBL_EPSILON) / 2;
    return (tolerance_t){
        .relative = (double)min_u64(depth + reference_roundings, MAX_ROUNDINGS) * unit,
        .per_element = flushes_subnormals && narrow ? 2 * FLT_MIN : 0,
    };
}

typedef struct {
    const type_t *type;
    const stretch_t *stretch;
    tolerance_t tolerance;
    comparison_t *comparison;
} judge_t;

static bool is_acceptable(const judge_t *judge, uint64_t elements, wide_sum_t expected, double actual)
{
    // Once the magnitudes exceed the type, some order of addition may overflow.
    long double largest = judge->type->id == TYPE_F32 ? FLT_MAX : DBL_MAX;
    bool may_overflow = expected.magnitude * (1 + judge->tolerance.relative) > largest;
    if (isnan(expected.sum))
        return isnan(actual);
    if (isinf(expected.sum))
        return actual == expected.sum || (isnan(actual) && may_overflow);
    if (!isfinite(actual))
        return may_overflow;
    return fabsl(actual - expected.sum) <=
           judge->tolerance.relative * expected.magnitude + judge->tolerance.per_element * (double)elements;
}

// The slow path, for an output that is not finite or has the largest error so far.
// Returns the relative error up to which later outputs need no second look.
static double judge_output(const judge_t *judge, uint64_t i, wide_sum_t expected, double actual)
{
    const stretch_t *stretch = judge->stretch;
    comparison_t *comparison = judge->comparison;
    if (!is_acceptable(judge, stretch->elements_before + stretch->lead + i, expected, actual))
        note_wrong(comparison, stretch->first_output + i, float_to_bits(judge->type, (double)expected.sum),
                   element_at(judge->type, stretch->actual, i));
    if (isfinite(actual) && isfinite(expected.sum) && expected.magnitude > 0)
        comparison->max_error =
            fmax(comparison->max_error, (double)(fabsl(actual - expected.sum) / expected.magnitude));
    return fmin(comparison->max_error, judge->tolerance.relative);
}

// Each block is summed from zero and then added to the carry, which keeps the reference's own chains short.
#define DEFINE_FLOAT_SUM(name, T, WIDE, ABSOLUTE)                                                   \
    static wide_sum_t total_##name(const T *in, uint64_t count)                                     \
    {                                                                                               \
        WIDE sum = 0, magnitude = 0;                                                                \
        for (uint64_t i = 0; i < count; i++) {                                                      \
            sum += in[i];                                                                           \
            if (isfinite(in[i]))                                                                    \
                magnitude += ABSOLUTE((WIDE)in[i]);                                                 \
        }                                                                                           \
        return (wide_sum_t){sum, magnitude};                                                        \
    }                                                                                               \
    static void compare_##name(const judge_t *judge, wide_sum_t before)                             \
    {                                                                                               \
        const T *in = judge->stretch->in, *actual = judge->stretch->actual;                         \
        const uint64_t count = judge->stretch->count, lead = judge->stretch->lead;                  \
        WIDE carry = (WIDE)before.sum, magnitude = (WIDE)before.magnitude, sum = 0;                 \
        double accepted = fmin(judge->comparison->max_error, judge->tolerance.relative);            \
        for (uint64_t i = 0; i < count; i++) {                                                      \
            if (i + lead > 0) {                                                                     \
                T element = in[i + lead - 1];                                                       \
                sum += element;                                                                     \
                if (isfinite(element))                                                              \
                    magnitude += ABSOLUTE((WIDE)element);                                           \
            }                                                                                       \
            if (!(ABSOLUTE(actual[i] - (carry + sum)) <= accepted * magnitude))                     \
                accepted = judge_output(judge, i, (wide_sum_t){carry + sum, magnitude}, actual[i]); \
        }                                                                                           \
    }

DEFINE_FLOAT_SUM(f32, float, double, fabs)
DEFINE_FLOAT_SUM(f64, double, long double, fabsl)

wide_sum_t float_sum_total(const type_t *type, const void *in, uint64_t count)
{
    return type->id == TYPE_F32 ? total_f32(in, count) : total_f64(in, count);
}

// Kahan's compensated summation: the error does not grow with the number of blocks.
void float_sum_accumulate(wide_sum_t *totals, uint64_t count)
{
    wide_sum_t running = {0, 0};
    long double excess = 0;
    for (uint64_t i = 0; i < count; i++) {
        wide_sum_t total = totals[i];
        totals[i] = running;
        long double addend = total.sum - excess, sum = running.sum + addend;
        excess = isfinite(sum) ? (sum - running.sum) - addend : 0;
        running = (wide_sum_t){sum, running.magnitude + total.magnitude};
    }
}

void float_sum_compare(const type_t *type, const stretch_t *stretch, wide_sum_t before, tolerance_t tolerance,
                       comparison_t *comparison)
{
    judge_t judge = {type, stretch, tolerance, comparison};
    if (type->id == TYPE_F32)
        compare_f32(&judge, before);
    else
        compare_f64(&judge, before);
}
