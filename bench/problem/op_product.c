// Products. Integers wrap. Floats are judged in chain.c.
#include "op_parts.h"

// Narrow types would be promoted to int, which may not overflow.
#define WRAPPING(total, x) (1U * (total) * (x))
#define MULTIPLY(total, x) ((total) * (x))
DEFINE_LOOPS(u8, uint8_t, WRAPPING)
DEFINE_LOOPS(u16, uint16_t, WRAPPING)
DEFINE_LOOPS(u32, uint32_t, WRAPPING)
DEFINE_LOOPS(u64, uint64_t, WRAPPING)
DEFINE_LOOPS(f32, float, MULTIPLY)
DEFINE_LOOPS(f64, double, MULTIPLY)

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
    .multiplies = true,
    .commutative = true,
    .wraps = true,
    .fill_random = fill_random,
    .integer_inputs = {.edges = INTEGER_EDGES},
    // A user's own input may leave the bound loose.
    .float_inputs = {INPUT_BIT(RANDOM), .edges = FLOAT_EDGES | RANGE_EDGES},
    .nudge = odd_nudge,
};
