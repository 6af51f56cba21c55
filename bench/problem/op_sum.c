// Sums. Integers wrap. Floats are judged against a wider sum, within a share of the sum of magnitudes.
#include "op_parts.h"

#include <float.h>
#include <math.h>

_Static_assert(LDBL_MANT_DIG >= 64, "the reference for f64 needs a wider type");

#define ADD(total, x) ((total) + (x))
DEFINE_LOOPS(u8, uint8_t, ADD)
DEFINE_LOOPS(u16, uint16_t, ADD)
DEFINE_LOOPS(u32, uint32_t, ADD)
DEFINE_LOOPS(u64, uint64_t, ADD)

// One running f32 total would stop growing at 2^24, and the baseline would fail its own check.
#define DEFINE_FLOAT_LOOPS(name, T, WIDE)                                                            \
    static inline bits_t loop_##name(const void *in, void *out, uint64_t n, bits_t carry, bool scan) \
    {                                                                                                \
        T before;                                                                                    \
        memcpy(&before, &carry, sizeof before);                                                      \
        WIDE total = before;                                                                         \
        for (uint64_t i = 0; i < n;) {                                                               \
            T part = 0;                                                                              \
            for (uint64_t end = min_u64(n, i + HOST_FLOAT_CHAIN); i < end; i++) {                    \
                part += ((const T *)in)[i];                                                          \
                if (scan)                                                                            \
                    ((T *)out)[i] = before + part;                                                   \
            }                                                                                        \
            total += part;                                                                           \
            before = (T)total;                                                                       \
        }                                                                                            \
        memcpy(&carry, &before, sizeof before);                                                      \
        return carry;                                                                                \
    }                                                                                                \
    DEFINE_ENTRY_POINTS(name)

DEFINE_FLOAT_LOOPS(f32, float, double)
DEFINE_FLOAT_LOOPS(f64, double, long double)

// A sum whose additions form a tree of depth d is off by at most about d u times the sum of magnitudes,
// where u is half of epsilon (Higham, The Accuracy of Floating Point Summation, 1993).
tolerance_t tolerance_for(const type_t *type, uint64_t depth, bool flushes_subnormals)
{
    const unsigned reference_roundings = 3; // REFERENCE_BLOCK additions with 11 more bits, and the carry
    return (tolerance_t){
        .relative = (double)min_u64(depth + reference_roundings, MAX_ROUNDINGS) /
                    (double)(UINT64_C(1) << type->digits),
        .per_element = flushes_subnormals && type->id == TYPE_F32 ? 2 * type->least_normal : 0,
    };
}

tolerance_t within_length(tolerance_t tolerance, const type_t *type, uint64_t length)
{
    if (tolerance.relative > 0 && length < MAX_ROUNDINGS)
        tolerance.relative = fmin(tolerance.relative, tolerance_for(type, length, false).relative);
    return tolerance;
}

// Each block is summed from zero and then added to the carry, which keeps the reference's own chains short.
// The blocks are added by Kahan's compensated summation, so the error does not grow with their number.
#define DEFINE_SUMS(name, T, WIDE, ABSOLUTE)                               \
    static wide_t total_##name(const T *in, uint64_t count)                \
    {                                                                      \
        WIDE sum = 0, magnitude = 0;                                       \
        for (uint64_t i = 0; i < count; i++) {                             \
            sum += in[i];                                                  \
            if (isfinite(in[i]))                                           \
                magnitude += ABSOLUTE((WIDE)in[i]);                        \
        }                                                                  \
        return (wide_t){.name = {sum, magnitude}};                         \
    }                                                                      \
    static void accumulate_##name(wide_t *totals, uint64_t count)          \
    {                                                                      \
        WIDE value = 0, magnitude = 0, excess = 0;                         \
        for (uint64_t i = 0; i < count; i++) {                             \
            wide_t block = totals[i];                                      \
            totals[i] = (wide_t){.name = {value, magnitude}};              \
            WIDE addend = block.name.value - excess, sum = value + addend; \
            excess = isfinite(sum) ? (sum - value) - addend : 0;           \
            value = sum;                                                   \
            magnitude += block.name.magnitude;                             \
        }                                                                  \
    }

// judge_ is the slow path, for an output that is not finite or has the largest error so far. It returns the
// relative error up to which later outputs need no second look. Once the magnitudes exceed the type, some
// order of addition may overflow.
#define DEFINE_COMPARISON(name, T, WIDE, ABSOLUTE)                                                       \
    static double judge_##name(const stretch_t *stretch, uint64_t i, WIDE expected, WIDE magnitude,      \
                               comparison_t *comparison)                                                 \
    {                                                                                                    \
        tolerance_t tolerance = stretch->tolerance;                                                      \
        double actual =                                                                                  \
            before_rounding(stretch->problem, ((const T *)stretch->actual)[i], (double)expected);        \
        double elements = (double)(stretch->elements_before + stretch->lead + i);                        \
        bool may_overflow = magnitude * (1 + tolerance.relative) > stretch->type->largest;               \
        bool is_rounded = stretch->problem->out != stretch->type && actual == (double)expected;          \
        WIDE error = is_rounded ? 0 : ABSOLUTE(actual - expected);                                       \
        bool is_right = isnan(expected)   ? isnan(actual)                                                \
                        : isinf(expected) ? actual == expected || (isnan(actual) && may_overflow)        \
                        : isfinite(actual)                                                               \
                            ? error <= tolerance.relative * magnitude + tolerance.per_element * elements \
                            : may_overflow;                                                              \
        if (!is_right)                                                                                   \
            note_wrong(comparison, stretch->first_output + i,                                            \
                       float_to_bits(stretch->type, (double)expected),                                   \
                       element_at(stretch->type, stretch->actual, i));                                   \
        if (isfinite(error) && magnitude > 0 && error > comparison->max_error * magnitude)               \
            comparison->max_error = (double)(error / magnitude);                                         \
        return comparison->max_error < tolerance.relative ? comparison->max_error : tolerance.relative;  \
    }                                                                                                    \
    static void compare_##name(const stretch_t *stretch, wide_t before, comparison_t *comparison)        \
    {                                                                                                    \
        const T *in = stretch->in, *actual = stretch->actual;                                            \
        const uint64_t count = stretch->count, lead = stretch->lead;                                     \
        WIDE carry = before.name.value, magnitude = before.name.magnitude, sum = 0;                      \
        double accepted = fmin(comparison->max_error, stretch->tolerance.relative);                      \
        for (uint64_t i = 0; i < count; i++) {                                                           \
            if (i + lead > 0) {                                                                          \
                T element = in[i + lead - 1];                                                            \
                sum += element;                                                                          \
                if (isfinite(element))                                                                   \
                    magnitude += ABSOLUTE((WIDE)element);                                                \
            }                                                                                            \
            if (!(ABSOLUTE(actual[i] - (carry + sum)) <= accepted * magnitude))                          \
                accepted = judge_##name(stretch, i, carry + sum, magnitude, comparison);                 \
        }                                                                                                \
    }

DEFINE_SUMS(f32, float, double, fabs)
DEFINE_SUMS(f64, double, long double, fabsl)
DEFINE_COMPARISON(f32, float, double, fabs)
DEFINE_COMPARISON(f64, double, long double, fabsl)

static wide_t total(const type_t *type, const void *in, uint64_t count)
{
    return type->id == TYPE_F32 ? total_f32(in, count) : total_f64(in, count);
}

static void accumulate(const type_t *type, wide_t *totals, uint64_t count)
{
    (type->id == TYPE_F32 ? accumulate_f32 : accumulate_f64)(totals, count);
}

static void compare(const stretch_t *stretch, wide_t before, comparison_t *comparison)
{
    (stretch->type->id == TYPE_F32 ? compare_f32 : compare_f64)(stretch, before, comparison);
}

static const rounding_t rounding = {total, accumulate, compare};

bits_t zero_of(const type_t *type)
{
    return integer_to_bits(type, 0);
}

// Floats are mostly positive: with no cancellation to hide in, an error stands out against the magnitudes.
// But a sum that drifts would soon overflow f16.
void fill_addends(const recipe_t *recipe, uint64_t begin, uint64_t end)
{
    const type_t *type = recipe->type;
    double least = recipe->problem->out->id == TYPE_F16 ? -0.625 : -0.25;
    for (uint64_t i = begin; i < end; i++) {
        uint64_t noise = random_at(recipe->stream, i);
        set_element(type, recipe->values, i,
                    type->kind == KIND_FLOAT ? float_to_bits(type, random_fraction(noise) * 1.25 + least)
                                             : noise);
    }
}

const op_t sum_operator = {
    .name = "sum",
    .id = OP_SUM,
    .on_integers = "(a) + (b)",
    .on_floats = "(a) + (b)",
    .identity = zero_of,
    .loops = {SIGNLESS_LOOPS},
    .rounding = &rounding,
    .commutative = true,
    .wraps = true,
    .fill_random = fill_addends,
    .integer_inputs = {.edges = INTEGER_EDGES},
    .float_inputs = {INPUT_BIT(SMALL_INTEGERS) | INPUT_BIT(FULL_WIDTH), .edges = FLOAT_EDGES},
    .nudge = odd_nudge,
};
