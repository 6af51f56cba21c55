// Generators of what is multiplied: gates of several kinds, and inputs on which partial products leave the
// type's range while the plain loop stays within it.
#include "op_parts.h"

#include <math.h>

double zero_gate(uint64_t noise)
{
    return noise % 16 == 0 ? 0 : 1 - random_fraction(noise) / 8;
}

double small_gate(uint64_t noise)
{
    return exp2(-1 - 12 * random_fraction(noise));
}

// Half of these are above 1, but a long run of them still fades.
double large_gate(uint64_t noise)
{
    return 0.5 + random_fraction(noise);
}

double negative_gate(uint64_t noise)
{
    return -1 + random_fraction(noise) / 8;
}

// Any other operator gets a product's input.
static bool makes_addends(const recipe_t *recipe)
{
    return recipe->op->takes_gates && !recipe->makes_gates;
}

// A few dozen of these leave the range of f32, and a few hundred that of f64.
static double steep(uint64_t noise)
{
    return exp2(12 * random_fraction(noise));
}

// A recurrence ends in a few ones, with gates just above 1.
double zero_start(const recipe_t *recipe, uint64_t step, uint64_t length, uint64_t noise)
{
    bool ends = recipe->op->takes_gates && length - step <= min_u64(length / 4, 40);
    if (makes_addends(recipe))
        return ends;
    return ends ? 1 + random_fraction(noise) / 8 : step > 0 || recipe->makes_gates ? steep(noise) : 0;
}

double infinite_start(const recipe_t *recipe, uint64_t step, uint64_t length, uint64_t noise)
{
    (void)length;
    return step == 0 && !recipe->makes_gates ? INFINITY : makes_addends(recipe) ? 1 : 1 / steep(noise);
}

// The result's exponent, which swings over three quarters of the range on each side. Each swing takes twice
// as long as the last, so some fit a work-item, some a tile, and some only many tiles. No f16 is tiny enough
// to start at the bottom, or large enough for the first few swings.
static int exponent_at(const type_t *type, uint64_t step)
{
    uint64_t place = step + (type->id == TYPE_F16 ? 48 : 4);
    unsigned number = floor_log2(place);
    double way = 2 * ldexp((double)place, -(int)number) - 3;
    return (int)((number % 2 ? -way : way) * (type->id == TYPE_F64 ? 768 : 96));
}

double swing(const recipe_t *recipe, uint64_t step, uint64_t length, uint64_t noise)
{
    (void)length;
    int exponent = exponent_at(recipe->type, step);
    if (step == 0)
        return recipe->makes_gates ? 1 : ldexp(1 + random_fraction(noise), exponent);
    return makes_addends(recipe) ? 0
                                 : ldexp(noise & 1 ? 1 : -1, exponent - exponent_at(recipe->type, step - 1));
}
