// log(exp(x0) + exp(x1) + ...), held as the largest x and the sum of the exponentials scaled by it.
#include "op_parts.h"

#include <math.h>

// Long doubles are slow, and only f64 needs them.
static bool needs_long_double(const problem_t *problem)
{
    return total_type(problem->in, problem->out)->id == TYPE_F64;
}

static void add_terms(const problem_t *problem, fold_t *sum, const fold_t *more)
{
    fold_t lower = more->exponentials.top > sum->exponentials.top ? *sum : *more;
    if (more->exponentials.top > sum->exponentials.top)
        *sum = *more;
    double top = sum->exponentials.top, under = lower.exponentials.top;
    if (needs_long_double(problem))
        sum->exponentials.scaled_f64 +=
            lower.exponentials.scaled_f64 * (under == top ? 1 : expl((long double)under - top));
    else
        sum->exponentials.scaled += lower.exponentials.scaled * (under == top ? 1 : exp(under - top));
}

static void take_element(const stretch_t *stretch, uint64_t i, fold_t *sum)
{
    double x = float_from_bits(stretch->type, element_at(stretch->type, stretch->in, i));
    add_terms(stretch->problem, sum, &(fold_t){.exponentials = {x, 1, 1}});
}

static fold_t total(const stretch_t *stretch)
{
    fold_t sum = {.exponentials = {-INFINITY, 0, 0}};
    for (uint64_t i = 0; i < stretch->count; i++)
        take_element(stretch, i, &sum);
    return sum;
}

static fold_t join(const problem_t *problem, const fold_t *earlier, const fold_t *later)
{
    fold_t sum = *earlier;
    add_terms(problem, &sum, later);
    return sum;
}

// The sum's relative error is the result's absolute one. Each step of the depth rounds an exponential (3 ulp
// in OpenCL), a product and a sum. The exponents' own errors and the logarithm's grow with log n at most.
static void compare(const stretch_t *stretch, const fold_t *before, comparison_t *comparison)
{
    const problem_t *problem = stretch->problem;
    const type_t *type = total_type(problem->in, problem->out);
    double unit = ldexp(1, -(int)type->digits);
    double bound = 8 * stretch->tolerance.relative + 8 * unit * (1 + ceil_log2(stretch->length));
    fold_t sum = *before;
    for (uint64_t i = 0; i < stretch->count; i++) {
        if (i + stretch->lead > 0)
            take_element(stretch, i + stretch->lead - 1, &sum);
        double expected = 0, low = 0;
        if (needs_long_double(problem)) {
            long double wide = sum.exponentials.top + logl(sum.exponentials.scaled_f64);
            expected = (double)wide;
            low = (double)(wide - expected);
        } else {
            expected = sum.exponentials.top + log(sum.exponentials.scaled);
        }
        double size = fabs(expected);
        judge_float(stretch, i, expected, low, bound + 2 * unit * size, size > 1 ? size : 1, comparison);
    }
}

static const folding_t folding = {total, join, compare};

// One of a million like terms is lost in the rounding. So `scattered` has only 256 or so, with both ends,
// among values that add nothing. The `extreme` inputs lie where a plain exp() underflows and overflows.
static double random_exponent(const recipe_t *recipe, uint64_t index)
{
    double fraction = random_fraction(random_at(recipe->stream, index));
    switch (recipe->generator->peak) {
    case PEAK_ANYWHERE:
        return index == 0 || index == recipe->n - 1 || is_spread(recipe, 256, index) ? fraction / 4
                                                                                     : -INFINITY;
    case PEAK_FIRST:
        return (index == 0 ? -970 : -1000) + 8 * fraction;
    case PEAK_LAST:
        return (index == recipe->n - 1 ? 1030 : 1000) + 8 * fraction;
    default:
        return 16 * fraction - 8;
    }
}

static void fill_random(const recipe_t *recipe, uint64_t begin, uint64_t end)
{
    for (uint64_t i = begin; i < end; i++)
        set_element(recipe->type, recipe->values, i, float_to_bits(recipe->type, random_exponent(recipe, i)));
}

const op_t logaddexp_operator = {
    .name = "logaddexp",
    .id = OP_LOGADDEXP,
    .kernel_text = "#include \"operators/logaddexp.cl\"\n",
    .state_bytes = two_totals,
    .folding = &folding,
    .identity = lowest_of,
    .refused_types = ALL_BUT_FLOATS,
    .usual_type = &types[TYPE_F32],
    .commutative = true,
    .rounds = true,
    .fill_random = fill_random,
    .float_inputs = {INPUT_BIT(SCATTERED) | INPUT_BIT(EXTREME_LAST),
                     .edges = FLOAT_EDGES | INPUT_BIT(EXTREME_FIRST) | INPUT_BIT(LIMITS)},
};
