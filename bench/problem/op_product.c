// Products. Integers wrap. Floats are judged against a wider product, within one rounding for each factor.
#include "op_parts.h"

#include <math.h>

// Narrow types would be promoted to int, which may not overflow.
#define WRAPPING(total, x) (1U * (total) * (x))
#define MULTIPLY(total, x) ((total) * (x))
DEFINE_LOOPS(u8, uint8_t, WRAPPING)
DEFINE_LOOPS(u16, uint16_t, WRAPPING)
DEFINE_LOOPS(u32, uint32_t, WRAPPING)
DEFINE_LOOPS(u64, uint64_t, WRAPPING)
DEFINE_LOOPS(f32, float, MULTIPLY)
DEFINE_LOOPS(f64, double, MULTIPLY)

// Here the magnitude is the product of the finite factors above 1, which no partial product can exceed.
static const wide_t no_factors = {1, 1, 0};

static wide_t multiply(wide_t a, wide_t b)
{
    return (wide_t){a.value * b.value, a.magnitude * b.magnitude, a.roundings + b.roundings};
}

static wide_t factor_at(const type_t *type, const void *in, uint64_t index)
{
    double x = float_from_bits(type, element_at(type, in, index));
    return (wide_t){x, isfinite(x) && fabs(x) > 1 ? fabs(x) : 1, fabs(x) != 1};
}

static wide_t total(const type_t *type, const void *in, uint64_t count)
{
    wide_t product = no_factors;
    for (uint64_t i = 0; i < count; i++)
        product = multiply(product, factor_at(type, in, i));
    return product;
}

static void accumulate(wide_t *totals, uint64_t count)
{
    wide_t running = no_factors;
    for (uint64_t i = 0; i < count; i++) {
        wide_t block = totals[i];
        totals[i] = running;
        running = multiply(running, block);
    }
}

// Unlike a sum's, a product's roundings add up whatever the shape of the tree. A partial product that
// underflows loses less than the least normal number, which the other factors may then magnify.
static bool is_acceptable(const type_t *type, wide_t expected, long double actual)
{
    long double relative = expm1l(ldexpl((long double)expected.roundings * 1.001L, -(int)type->digits));
    bool may_leave_range = expected.magnitude * (1 + relative) > type->largest;
    if (may_leave_range && (actual == 0 || !isfinite(actual)))
        return true;
    if (!isfinite(expected.value) || !isfinite(actual))
        return actual == expected.value || (isnan(actual) && isnan(expected.value));
    long double underflow =
        expected.roundings * (may_leave_range ? 1 : expected.magnitude) * type->least_normal;
    return fabsl(actual - expected.value) <= relative * fabsl(expected.value) + underflow;
}

static void compare(const stretch_t *stretch, wide_t expected, comparison_t *comparison)
{
    const type_t *type = stretch->type;
    double accepted = NAN; // the latest output, while no factor has changed its size since
    for (uint64_t i = 0; i < stretch->count; i++) {
        if (i + stretch->lead > 0) {
            wide_t factor = factor_at(type, stretch->in, i + stretch->lead - 1);
            expected = multiply(expected, factor);
            accepted = factor.roundings ? NAN : accepted * (double)factor.value;
        }
        bits_t bits = element_at(type, stretch->actual, i);
        double output = float_from_bits(type, bits);
        if (output == accepted)
            continue;
        long double actual = before_rounding(stretch->problem, output, expected.value);
        if (is_acceptable(type, expected, actual))
            accepted = output;
        else
            note_wrong(comparison, stretch->first_output + i, float_to_bits(type, (double)expected.value),
                       bits);
        if (isfinite(actual) && fabsl(expected.value) >= type->least_normal &&
            expected.magnitude <= type->largest)
            comparison->max_error = fmax(comparison->max_error, (double)fabsl(actual / expected.value - 1));
    }
}

static const rounding_t rounding = {total, accumulate, compare};

static bits_t one(const type_t *type)
{
    return integer_to_bits(type, 1);
}

// Floats have random signs. Up to 512 of them, evenly spread, are also 1% to 8% from 1: few enough that the
// bound stays tight and no order overflows.
static double random_float(const recipe_t *recipe, uint64_t index, uint64_t noise)
{
    double scale = is_spread(recipe, 512, index) ? 1.01 + 0.07 * random_fraction(noise) : 1;
    return (noise & 1 ? -1 : 1) * (noise & 2 ? scale : 1 / scale);
}

// Integers whose product is a float are 1 or -1, but for so few that it fits f16.
static bits_t random_factor(const recipe_t *recipe, uint64_t index, uint64_t noise)
{
    int64_t sign = recipe->type->kind == KIND_SIGNED && noise & 1 ? -1 : 1;
    return integer_to_bits(recipe->type, sign * (is_spread(recipe, 8, index) ? 3 : 1));
}

// Other integers are odd, since a few even ones would make every later product 0.
static void fill_random(const recipe_t *recipe, uint64_t begin, uint64_t end)
{
    const type_t *type = recipe->type;
    for (uint64_t i = begin; i < end; i++) {
        uint64_t noise = random_at(recipe->stream, i);
        set_element(type, recipe->values, i,
                    type->kind == KIND_FLOAT ? float_to_bits(type, random_float(recipe, i, noise))
                    : recipe->problem->out->kind == KIND_FLOAT ? random_factor(recipe, i, noise)
                                                               : noise | 1);
    }
}

const op_t product_operator = {
    .name = "product",
    .id = OP_PRODUCT,
    .on_integers = "(a) * (b)",
    .on_floats = "(a) * (b)",
    .identity = one,
    .loops = {SIGNLESS_LOOPS},
    .rounding = &rounding,
    .commutative = true,
    .wraps = true,
    .fill_random = fill_random,
    .integer_inputs = {.edges = INTEGER_EDGES},
    .float_inputs = {INPUT_BIT(RANDOM), .edges = FLOAT_EDGES}, // a user's own input may leave the bound loose
    .nudge = odd_nudge,
};
