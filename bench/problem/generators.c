// Seeded inputs. Each element is a function of its index, so threads fill an array in any order.
#include "base/base.h"
#include "dataset.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

struct recipe {
    const generator_t *generator;
    const type_t *type;
    const op_t *op;
    uint64_t n, stream;
    void *values;

    // Inputs for min and max are ranks, from 0 (beaten by every value) to top_rank (beats every value).
    uint64_t top_rank;
    uint64_t peak;         // where `random` has its extreme
    uint64_t stair_length; // in elements; each stair has one record
    uint64_t stair_height; // in ranks
};

static bits_t from_integer(const type_t *type, int64_t value)
{
    return type->kind == KIND_FLOAT ? float_to_bits(type, (double)value) : (bits_t)value;
}

// Float ranks cover the normal numbers only, since a device may flush the subnormal ones.
static bits_t least_normal(const type_t *type)
{
    return UINT64_C(1) << ((type->id == TYPE_F32 ? FLT_MANT_DIG : DBL_MANT_DIG) - 1);
}

static uint64_t top_rank(const type_t *type)
{
    return type->kind == KIND_FLOAT ? all_bits(type) - 4 * least_normal(type) : all_bits(type);
}

static bits_t from_rank(const recipe_t *recipe, uint64_t rank)
{
    const type_t *type = recipe->type;
    if (recipe->op->id == OP_MIN)
        rank = recipe->top_rank - rank;
    if (type->kind != KIND_FLOAT)
        return type->kind == KIND_SIGNED ? rank ^ sign_bit(type) : rank;
    uint64_t negatives = recipe->top_rank / 2 + 1;
    if (rank >= negatives)
        return least_normal(type) + (rank - negatives);
    return sign_bit(type) | (least_normal(type) + (negatives - 1 - rank));
}

// Stretches of many lengths have no record, so the running result must be carried across tiles and passes.
// Returns whether `index` is in one, and moves it to the stretch's start.
static bool find_lull(const recipe_t *recipe, uint64_t *index)
{
    if (recipe->stair_length > 16)
        return false; // a narrow type has so few records that it is lulls already
    for (unsigned shift = 20; shift >= 4; shift -= 4) {
        uint64_t stretch = *index >> shift;
        if (stretch > 0 && random_at(recipe->stream + shift, stretch) % 8 == 0) {
            *index = stretch << shift;
            return true;
        }
    }
    return false;
}

// Uniform data reaches its extreme at once, and then any kernel looks right. This climbs through the type's
// whole range instead. Each record is one element at a random place, so losing that element shows.
static bits_t staircase(const recipe_t *recipe, uint64_t index, uint64_t peak)
{
    if (index == peak)
        return from_rank(recipe, recipe->top_rank);
    uint64_t noise = random_at(recipe->stream, index);
    bool in_lull = find_lull(recipe, &index);
    uint64_t stair = index / recipe->stair_length;
    uint64_t floor = stair * recipe->stair_height;
    if (in_lull)
        return from_rank(recipe, random_below(noise, floor / 2));
    uint64_t record_place = random_below(random_at(~recipe->stream, stair), recipe->stair_length);
    if (index == stair * recipe->stair_length + record_place)
        return from_rank(recipe, 1 + floor + random_below(noise, recipe->stair_height));
    return from_rank(recipe, random_below(noise, floor));
}

static bits_t random_with_peak(const recipe_t *recipe, uint64_t index, uint64_t peak)
{
    if (recipe->op->id == OP_MIN || recipe->op->id == OP_MAX)
        return staircase(recipe, index, peak);
    uint64_t noise = random_at(recipe->stream, index);
    // Mostly positive: with no cancellation to hide in, an error stands out against the sum of magnitudes.
    if (recipe->type->kind == KIND_FLOAT)
        return float_to_bits(recipe->type, (double)(noise >> 11) * 0x1p-53 * 1.25 - 0.25);
    return noise;
}

static bits_t random_element(const recipe_t *recipe, uint64_t index)
{
    return random_with_peak(recipe, index, recipe->peak);
}

static bits_t extreme_first(const recipe_t *recipe, uint64_t index)
{
    return random_with_peak(recipe, index, 0);
}

static bits_t extreme_last(const recipe_t *recipe, uint64_t index)
{
    return random_with_peak(recipe, index, recipe->n - 1);
}

// A sum of n of these has a standard deviation of 2.2 sqrt(n): at n = 2^36, f32's limit of 2^24 for exact
// integers is still 30 deviations away.
static bits_t small_integer(const recipe_t *recipe, uint64_t index)
{
    static const int8_t choices[] = {-3, -2, -1, 1, 2, 3};
    return from_integer(recipe->type, choices[random_below(random_at(recipe->stream, index), 6)]);
}

static bits_t one(const recipe_t *recipe, uint64_t index)
{
    (void)index;
    return from_integer(recipe->type, 1);
}

static bits_t ascending(const recipe_t *recipe, uint64_t index)
{
    return from_integer(recipe->type, (int64_t)index + 1);
}

// Far from every type's limits, so that a wrong identity or a guard band's poison beats them all.
static bits_t moderate(const recipe_t *recipe, uint64_t index, int64_t sign)
{
    uint64_t noise = random_at(recipe->stream, index);
    if (recipe->type->kind == KIND_FLOAT)
        return float_to_bits(recipe->type, (double)sign * (1 + (double)(noise >> 11) * 0x1p-53 * 99));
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
    if (!is_float_sum(recipe->type, recipe->op))
        return recipe->op->id == OP_SUM ? all_bits(recipe->type) : identity_of(recipe->type, recipe->op);
    return index == recipe->n / 2 ? float_to_bits(recipe->type, INFINITY) : positive(recipe, index);
}

const generator_t generators[] = {
    {"random", "all bits of an integer; floats in [-0.25, 1); for min and max, a run of new records",
     random_element, false},
    {"small-integers", "-3 to 3 without 0; float sums of these must be exact", small_integer, true},
    {"ones", "1, 1, 1, ...", one, false},
    {"ascending", "1, 2, 3, ...", ascending, false},
    {"extreme-first", "as random, with the min or max in the first element", extreme_first, false},
    {"extreme-last", "as random, with the min or max in the last element", extreme_last, false},
    {"negative", "-100 to -1, which wrap in an unsigned type", negative, false},
    {"positive", "1 to 100", positive, false},
    {"infinite", "for min and max, the identity; for sums, one infinity among floats, or every bit set",
     infinite, false},
};

static void fill_range(void *context, unsigned part, uint64_t begin, uint64_t end)
{
    (void)part;
    const recipe_t *recipe = context;
    // An even scale loses a bit of the history at every step.
    bits_t always_set = recipe->op->id == OP_AFFINE ? UINT64_C(1) << 32 : 0;
    for (uint64_t i = begin; i < end; i++)
        set_element(recipe->type, recipe->values, i, recipe->generator->element(recipe, i) | always_set);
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

    recipe_t recipe = {.generator = generator, .type = dataset->type, .op = op, .n = n};
    recipe.values = dataset->values;
    recipe.stream = random_at(seed, n);
    recipe.top_rank = top_rank(dataset->type);
    recipe.peak = n - 1 - random_below(random_at(recipe.stream, n), n / 8);
    recipe.stair_length = max_u64(2, divide_up(n, recipe.top_rank - 1));
    recipe.stair_height = (recipe.top_rank - 1) / max_u64(1, divide_up(n, recipe.stair_length));
    parallel_for(n, 1 << 16, fill_range, &recipe);
    return STATUS_OK;
}

void dataset_free(dataset_t *dataset)
{
    free(dataset->values);
    dataset->values = NULL;
}
