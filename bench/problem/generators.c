// The inputs that --input can name. Those with no function here are the operator's own random one.
#include "op_parts.h"

#include <math.h>
#include <stdlib.h>

// A sum of n of these has a standard deviation of 2.2 sqrt(n): at n = 2^36, f32's limit of 2^24 for exact
// integers is still 30 deviations away. Unsigned ones cannot cancel, so a float's sum gets at most 2^22 of
// them. Where the output has few digits, the second half cancels the first, so that it too shows every
// element.
static bits_t small_integer(const recipe_t *recipe, uint64_t index)
{
    static const int choices[] = {-3, -2, -1, 1, 2, 3};
    const type_t *type = recipe->type, *out = recipe->problem->out;
    bool cancels = is_half(out) && index > recipe->n - 1 - index;
    int64_t value =
        choices[random_below(random_at(recipe->stream, cancels ? recipe->n - 1 - index : index), 6)];
    if (type->kind == KIND_UNSIGNED && out->kind == KIND_FLOAT)
        return is_spread(recipe, 1 << 22, index) ? (bits_t)llabs(value) : 0;
    return integer_to_bits(type, cancels ? -value : value);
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

// An odd number of exactly this many bits, and at most 1/8 above the least such.
static double odd_of_width(uint64_t noise, unsigned width)
{
    return (double)(UINT64_C(1) << (width - 1) | noise >> (68 - width) | 1);
}

// Multiples of one unit, whose partial sums all stay below 2^digits units and so are exact in any order. One
// value has every digit, and the two ends have two fewer. The rest share the last quarter of the range, with
// random signs and at 10 standard deviations. They keep over half of the digits, so in f32 only 4096 fit,
// among zeros.
static bits_t full_width(const recipe_t *recipe, uint64_t index)
{
    const type_t *type = recipe->type;
    uint64_t noise = random_at(recipe->stream, index);
    if (type->kind != KIND_FLOAT)
        return recipe->problem->out->kind == KIND_FLOAT ? small_integer(recipe, index) : noise;
    unsigned digits = type->digits, room = digits - 5;
    if (is_half(type)) // f32 has room for 4096 that have every digit
        return is_spread(recipe, 4096, index)
                   ? float_to_bits(type,
                                   (noise & 1 ? -1 : 1) * ldexp(odd_of_width(noise, digits), -(int)digits))
                   : 0;
    uint64_t count = min_u64(recipe->n, UINT64_C(1) << 2 * (room - digits / 2 - 1));
    double units = 0;
    if (index == random_below(random_at(recipe->stream, recipe->n), recipe->n))
        units = odd_of_width(noise, digits);
    else if (index == 0 || index == recipe->n - 1)
        units = (index ? -1 : 1) * odd_of_width(noise, digits - 2);
    else if (count == recipe->n || is_spread(recipe, count, index))
        units = (noise & 1 ? -1 : 1) * odd_of_width(noise, room - (ceil_log2(count) + 1) / 2);
    return float_to_bits(type, units / (double)(UINT64_C(1) << digits));
}

// The sign of the values that win a minimum or a maximum; 1 for other operators.
static int64_t winning_sign(const recipe_t *recipe)
{
    return identity_of(recipe->type, recipe->op) == highest_of(recipe->type) ? -1 : 1;
}

static bits_t signed_zero(const type_t *type, bool is_negative)
{
    return type->kind == KIND_FLOAT && is_negative ? sign_bit(type) : 0;
}

// One early value that is not 0. Whole tiles of -0 and of +0 follow, and must not displace it.
static bits_t zeros(const recipe_t *recipe, uint64_t index)
{
    uint64_t third = divide_up(recipe->n, 3);
    if (index == random_below(recipe->stream, third))
        return moderate(recipe, index, winning_sign(recipe));
    return signed_zero(recipe->type,
                       index < third ? random_at(recipe->stream, index) & 1 : index < 2 * third);
}

static bits_t negative_zero(const recipe_t *recipe, uint64_t index)
{
    bool is_zero = index == recipe->n / 2 || random_at(~recipe->stream, index) % 4 == 0;
    return is_zero ? signed_zero(recipe->type, true) : moderate(recipe, index, -winning_sign(recipe));
}

// Both ends of the range and its middle, with their neighbours. The winners of a minimum or a maximum come
// in one by one, so that a scan meets each as its result.
static bits_t limits(const recipe_t *recipe, uint64_t index)
{
    enum { LAST = 6 };
    const type_t *type = recipe->type;
    uint64_t best = random_below(UINT64_MAX / recipe->n * (index + 1), LAST + 1);
    uint64_t rank = index == recipe->n - 1 ? LAST : random_below(random_at(recipe->stream, index), best + 1);
    rank = winning_sign(recipe) < 0 ? LAST - rank : rank;
    if (type->kind == KIND_FLOAT)
        return float_to_bits(type, (double[]){-INFINITY, -type->largest, -type->least_normal, 0,
                                              type->least_normal, type->largest, INFINITY}[rank]);
    bits_t middle = sign_bit(type), top = all_bits(type);
    return (bits_t[]){0, 1, middle - 1, middle, middle + 1, top - 1, top}[rank] ^ lowest_of(type);
}

// `min` or `max` must find its winner between two NaN. An index is that of the first of two.
static bits_t with_nan(const recipe_t *recipe, uint64_t index)
{
    const type_t *type = recipe->type;
    uint64_t middle = (recipe->n - 1) / 2;
    if (type->kind != KIND_FLOAT)
        return positive(recipe, index);
    if (!recipe->op->selects || recipe->op->nan_wins)
        return index == middle || (recipe->op->finds_index && index == recipe->n - 1)
                   ? float_to_bits(type, NAN)
                   : positive(recipe, index);
    if (index == middle)
        return integer_to_bits(type, 1000 * winning_sign(recipe));
    bool is_nan = index + 1 == middle || index == middle + 1 || random_at(~recipe->stream, index) % 4 == 0;
    return is_nan ? float_to_bits(type, NAN) : positive(recipe, index);
}

// Every eighth of the input has better values than the last, and none is a normal number.
static bits_t subnormal(const recipe_t *recipe, uint64_t index)
{
    if (recipe->type->kind != KIND_FLOAT)
        return positive(recipe, index);
    uint64_t eighth = UINT64_C(1) << (recipe->type->digits - 4);
    bits_t magnitude = random_below(UINT64_MAX / recipe->n * index, 8) * eighth +
                       random_below(random_at(recipe->stream, index), eighth);
    return magnitude | signed_zero(recipe->type, winning_sign(recipe) < 0);
}

// Wherever two outputs that are rounded along different trees have a 0 or a tiny value between them, the
// second may well be the smaller.
static bits_t probability(const recipe_t *recipe, uint64_t index)
{
    const type_t *type = recipe->type;
    uint64_t noise = random_at(recipe->stream, index);
    if (noise & 1)
        return 0;
    if (type->kind != KIND_FLOAT)
        return (noise & all_bits(type)) >> (1 + (noise >> 1) % (8 * type->bytes - 1));
    return float_to_bits(type, random_fraction(noise * noise) / (double)(UINT64_C(16) << (noise >> 1) % 32));
}

const generator_t generators[] = {
    {"random",
     "all bits of an integer; floats in [-0.25, 1); for min and max, a run of new records; for product, odd "
     "integers, or floats near 1 and -1",
     .peak = PEAK_LATE},
    {"small-integers", "-3 to 3 without 0; float sums of these must be exact",
     "small integers, with many equal values", small_integer, .sums_exactly = true},
    {"ones", "1, 1, 1, ...", "equal values", .element = one},
    {"ascending", "1, 2, 3, ...", "ascending values", .element = ascending},
    {"extreme-first", "for min and max, values far from winning, with the best of them first",
     "values with their extreme first", .peak = PEAK_FIRST},
    {"extreme-last", "as random, with the min or max in the last element", "values with their extreme last",
     .peak = PEAK_LAST},
    {"negative", "-100 to -1, which wrap in an unsigned type", "negative values", .element = negative},
    {"positive", "1 to 100", "positive values", .element = positive},
    {"infinite", "for min and max, the identity; for sums, one infinity among floats, or every bit set",
     "infinite or extreme values", .element = infinite},
    {"full-width", "floats that use many of their digits, among zeros; sums of these must be exact",
     "values that need all their digits", full_width, .sums_exactly = true},
    {"zeros", "0 and -0, with one other value", "zeros and one other value", .element = zeros},
    {"negative-zero", "-0, among values that it beats in a min or max", "-0 among other values",
     .element = negative_zero},
    {"limits", "the ends and the middle of the type's range, with their neighbours",
     "the ends of the type's range", .element = limits},
    {"nan", "1 to 100, with NaN among floats", "values with NaN among them", .element = with_nan},
    {"scattered", "as random, but for min and max in no order, so that each segment has its own anywhere",
     "values in no order", .peak = PEAK_ANYWHERE},
    {"subnormal", "floats below the least normal number", "subnormal numbers", .element = subnormal},
    {"probabilities", "2^-36 to 2^-4, and half of them 0; a parallel running sum of these tends to fall",
     "probabilities of many sizes", .element = probability},
    {"zero-gates", "as random, but one gate in 16 is 0", "gates of 0", .gate = zero_gate},
    {"small-gates", "as random, with gates from 2^-13 to 0.5", "small gates", .gate = small_gate},
    {"large-gates", "as random, with gates from 0.5 to 1.5", "gates above 1", .gate = large_gate},
    {"negative-gates", "as random, with gates just above -1", "negative gates", .gate = negative_gate},
    {"zero-start", "a product or a recurrence that starts at 0, with factors up to 4096",
     "a start at 0 with factors above 1", .along = zero_start},
    {"infinite-start", "one that starts at infinity, with factors down to 1/4096",
     "an infinite start with factors below 1", .along = infinite_start},
    {"swings", "one that swings between tiny and huge", "a result that swings between tiny and huge",
     .along = swing},
};

const generator_t *find_generator(const char *name)
{
    for (const generator_t *generator = generators; generator < generators + GENERATOR_COUNT; generator++)
        if (strcmp(name, generator->name) == 0)
            return generator;
    return NULL;
}

static void fill_range(void *context, unsigned part, uint64_t begin, uint64_t end)
{
    (void)part;
    const recipe_t *recipe = context;
    const generator_t *generator = recipe->generator;
    bool has_gates = recipe->makes_gates && generator->gate;
    if (!has_gates && !generator->element) {
        recipe->op->fill_random(recipe, begin, end);
        return;
    }
    for (uint64_t i = begin; i < end; i++)
        set_element(recipe->type, recipe->values, i,
                    has_gates ? float_to_bits(recipe->type, generator->gate(random_at(recipe->stream, i)))
                              : generator->element(recipe, i) | recipe->op->always_set);
}

static void fill_segments(void *context, unsigned part, uint64_t begin, uint64_t end)
{
    (void)part;
    const recipe_t *recipe = context;
    const type_t *type = recipe->type;
    for (uint64_t number = begin; number < end; number++) {
        segment_t segment = segment_at(&recipe->problem->layout, recipe->n, recipe->offsets, number);
        for (uint64_t step = 0; step < segment.count; step++) {
            uint64_t index = index_at(segment, recipe->problem->reverse, step);
            double value =
                recipe->generator->along(recipe, step, segment.count, random_at(recipe->stream, index));
            set_element(type, recipe->values, index,
                        type->kind == KIND_FLOAT
                            ? float_to_bits(type, value)
                            : (bits_t)ceil(fmin(fabs(value), 100)) | recipe->op->always_set);
        }
    }
}

static status_t generate(dataset_t *dataset, recipe_t recipe, uint64_t seed, fault_t *fault)
{
    const problem_t *problem = recipe.problem;
    uint64_t bytes = operand_of(problem, ROLE_INPUT).bytes;
    recipe.op = problem->op;
    recipe.type = dataset->type = problem->in;
    recipe.n = dataset->n = problem->n;
    recipe.stream = random_at(seed, problem->n);
    recipe.values = dataset->values = dataset->values ? dataset->values : allocate_array(bytes);
    if (!dataset->values)
        return FAIL(fault, STATUS_LIMIT, "host memory has no room for an input of %s",
                    format_bytes((double)bytes).chars);
    if (!recipe.generator->along) {
        parallel_for(recipe.n, 1 << 16, fill_range, &recipe);
        return STATUS_OK;
    }
    void *offsets = NULL;
    TRY(generate_offsets(problem, &offsets, fault));
    recipe.offsets = offsets;
    if (covered_part(&problem->layout, recipe.n).count < recipe.n)
        memset(recipe.values, 0, bytes);
    parallel_for(count_segments(&problem->layout), segments_per_thread(problem), fill_segments, &recipe);
    free(offsets);
    return STATUS_OK;
}

status_t generate_input(dataset_t *dataset, const generator_t *generator, const problem_t *problem,
                        uint64_t seed, fault_t *fault)
{
    return generate(dataset, (recipe_t){generator, .problem = problem}, seed, fault);
}

status_t generate_gates(dataset_t *dataset, const generator_t *generator, const problem_t *problem,
                        uint64_t seed, fault_t *fault)
{
    return generate(dataset, (recipe_t){generator, .problem = problem, .makes_gates = true}, seed, fault);
}

status_t generate_offsets(const problem_t *problem, void **offsets, fault_t *fault)
{
    const layout_t *layout = &problem->layout;
    if (!is_ragged(layout) && !layout->has_offsets)
        return STATUS_OK;
    uint64_t bytes = (count_slabs(layout) + 1) * offsets_type(layout)->bytes;
    *offsets = allocate_array(bytes);
    if (!*offsets)
        return FAIL(fault, STATUS_LIMIT, "host memory has no room for offsets of %s",
                    format_bytes((double)bytes).chars);
    write_offsets(&problem->layout, problem->n, *offsets);
    return STATUS_OK;
}

status_t dataset_generate(dataset_t *dataset, const generator_t *generator, const op_t *op, uint64_t seed,
                          fault_t *fault)
{
    problem_t problem = flat_problem(REDUCE, dataset->type, op, dataset->n);
    return generate_input(dataset, generator, &problem, seed, fault);
}

void dataset_free(dataset_t *dataset)
{
    free(dataset->values);
    dataset->values = NULL;
}
