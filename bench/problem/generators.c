// The inputs that --input can name. Those with no function here are the operator's own random one.
#include "op_parts.h"

#include <math.h>
#include <stdlib.h>

// A sum of n of these has a standard deviation of 2.2 sqrt(n): at n = 2^36, f32's limit of 2^24 for exact
// integers is still 30 deviations away.
static bits_t small_integer(const recipe_t *recipe, uint64_t index)
{
    static const int8_t choices[] = {-3, -2, -1, 1, 2, 3};
    return integer_to_bits(recipe->type, choices[random_below(random_at(recipe->stream, index), 6)]);
}

static bits_t one(const recipe_t *recipe, uint64_t index)
{
    (void)index;
    return integer_to_bits(recipe->type, 1);
}

static bits_t ascending(const recipe_t *recipe, uint64_t index)
{
    return integer_to_bits(recipe->type, (int64_t)index + 1);
}

// Far from every type's limits, so that a wrong identity or a guard band's poison beats them all.
static bits_t moderate(const recipe_t *recipe, uint64_t index, int64_t sign)
{
    uint64_t noise = random_at(recipe->stream, index);
    if (recipe->type->kind == KIND_FLOAT)
        return float_to_bits(recipe->type, (double)sign * (1 + random_fraction(noise) * 99));
    return (bits_t)(sign * (int64_t)(1 + random_below(noise, 100)));
}

static bits_t negative(const recipe_t *recipe, uint64_t index)
{
    return moderate(recipe, index, -1);
}

static bits_t positive(const recipe_t *recipe, uint64_t index)
{
    return moderate(recipe, index, 1);
}

static bits_t infinite(const recipe_t *recipe, uint64_t index)
{
    if (!is_inexact(recipe->type, recipe->op))
        return recipe->op->wraps ? all_bits(recipe->type) : identity_of(recipe->type, recipe->op);
    return index == recipe->n / 2 ? float_to_bits(recipe->type, INFINITY) : positive(recipe, index);
}

const generator_t generators[] = {
    {"random", "all bits of an integer; floats in [-0.25, 1); for min and max, a run of new records",
     .peak = PEAK_LATE},
    {"small-integers", "-3 to 3 without 0; float sums of these must be exact", small_integer,
     .sums_exactly = true},
    {"ones", "1, 1, 1, ...", .element = one},
    {"ascending", "1, 2, 3, ...", .element = ascending},
    {"extreme-first", "as random, with the min or max in the first element", .peak = PEAK_FIRST},
    {"extreme-last", "as random, with the min or max in the last element", .peak = PEAK_LAST},
    {"negative", "-100 to -1, which wrap in an unsigned type", .element = negative},
    {"positive", "1 to 100", .element = positive},
    {"infinite", "for min and max, the identity; for sums, one infinity among floats, or every bit set",
     .element = infinite},
};

static void fill_range(void *context, unsigned part, uint64_t begin, uint64_t end)
{
    (void)part;
    const recipe_t *recipe = context;
    if (!recipe->generator->element) {
        recipe->op->fill_random(recipe, begin, end);
        return;
    }
    for (uint64_t i = begin; i < end; i++)
        set_element(recipe->type, recipe->values, i,
                    recipe->generator->element(recipe, i) | recipe->op->always_set);
}

status_t dataset_generate(dataset_t *dataset, const generator_t *generator, const op_t *op, uint64_t seed,
                          fault_t *fault)
{
    uint64_t n = dataset->n, bytes = n * dataset->type->bytes;
    if (!dataset->values)
        dataset->values = allocate_array(bytes);
    if (!dataset->values)
        return FAIL(fault, STATUS_LIMIT, "host memory has no room for an input of %s",
                    format_bytes((double)bytes).chars);

    recipe_t recipe = {generator, dataset->type, op, n, random_at(seed, n), dataset->values};
    parallel_for(n, 1 << 16, fill_range, &recipe);
    return STATUS_OK;
}

void dataset_free(dataset_t *dataset)
{
    free(dataset->values);
    dataset->values = NULL;
}
