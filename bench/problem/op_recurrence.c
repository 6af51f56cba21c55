// The linear recurrence h[i] = a[i] * h[i-1] + b[i], from h = 0. The a are the gates, and the b the input.
//
// Written out, h is a sum of terms, each a b times all later gates. In any order of evaluation a term meets
// one rounding for each of those gates that is not 1 or -1, and one for each addition of the depth.
#include "op_parts.h"

#include <math.h>

// A gain that has overflowed leaves 0 as it is.
static long double amplify(long double gain, long double value)
{
    return value == 0 ? 0 : gain * value;
}

static long double larger(long double a, long double b)
{
    return a > b ? a : b;
}

static inline void follow(fold_t *run, const fold_t *later)
{
    long double gain = later->recurrence.gain, before = run->recurrence.magnitude;
    run->recurrence.peak =
        larger(run->recurrence.peak, amplify(later->recurrence.growth, before) + later->recurrence.peak);
    run->recurrence.growth =
        larger(run->recurrence.growth, fabsl(run->recurrence.gain) * later->recurrence.growth);
    run->recurrence.weighted =
        amplify(fabsl(gain), run->recurrence.weighted + later->recurrence.roundings * before) +
        later->recurrence.weighted;
    run->recurrence.magnitude = amplify(fabsl(gain), before) + later->recurrence.magnitude;
    run->recurrence.h = amplify(gain, run->recurrence.h) + later->recurrence.h;
    run->recurrence.gain *= gain;
    run->recurrence.roundings += later->recurrence.roundings;
}

static inline void take_element(const stretch_t *stretch, uint64_t i, fold_t *run)
{
    const type_t *type = stretch->type;
    double a = float_from_bits(type, element_at(type, stretch->gates, i));
    double b = float_from_bits(type, element_at(type, stretch->in, i));
    follow(run, &(fold_t){.recurrence = {a, b, fabs(b), 0, fabs(a) != 1, fabs(a),
                                         isfinite(a) && isfinite(b) ? fabs(b) : INFINITY}});
}

static fold_t total(const stretch_t *stretch)
{
    fold_t run = {.recurrence.gain = 1};
    for (uint64_t i = 0; i < stretch->count; i++)
        take_element(stretch, i, &run);
    return run;
}

static fold_t join(const problem_t *problem, const fold_t *earlier, const fold_t *later)
{
    (void)problem;
    fold_t run = *earlier;
    follow(&run, later);
    return run;
}

// Once the terms have left the type's range, the order decides between an infinity and NaN. A product of
// gates that underflows loses less than the least normal number, times the h that it then meets.
static void compare(const stretch_t *stretch, const fold_t *before, comparison_t *comparison)
{
    const type_t *out = stretch->problem->out, *type = total_type(stretch->type, out);
    double unit = ldexp(1, -(int)type->digits);
    fold_t run = *before;
    for (uint64_t i = 0; i < stretch->count; i++) {
        if (i + stretch->lead > 0)
            take_element(stretch, i + stretch->lead - 1, &run);
        if (run.recurrence.peak > type->largest / 2 &&
            !isfinite(float_from_bits(out, element_at(out, stretch->actual, i))))
            continue;
        long double underflow = type->least_normal * (1 + run.recurrence.peak),
                    magnitude = run.recurrence.magnitude;
        long double bound =
            2 * (unit * run.recurrence.weighted + stretch->tolerance.relative * magnitude + underflow);
        judge_float(stretch, i, run.recurrence.h, bound, magnitude + underflow / unit, comparison);
    }
}

static const folding_t folding = {total, join, compare};

// With these nothing fades and nothing rounds, so every element and its place tell in every later output.
static bits_t sign_gate(const recipe_t *recipe, uint64_t index)
{
    return integer_to_bits(recipe->type, random_at(recipe->stream, index) & 1 ? 1 : -1);
}

static bits_t fading_gate(const recipe_t *recipe, uint64_t index)
{
    return float_to_bits(recipe->type, 1 - random_fraction(random_at(recipe->stream, index)) / 8);
}

const generator_t sign_gates = {"random", .element = sign_gate},
                  fading_gates = {"random", .element = fading_gate};

const op_t recurrence_operator = {
    .name = "recurrence",
    .id = OP_RECURRENCE,
    .kernel_text = "#include \"operators/recurrence.cl\"\n",
    .state_bytes = two_totals,
    .folding = &folding,
    .identity = zero_of,
    .refused_types = ALL_BUT_FLOATS,
    .usual_type = &types[TYPE_F32],
    .rounds = true,
    .takes_gates = true,
    .fill_random = fill_addends,
    .float_inputs = {INPUT_BIT(SMALL_INTEGERS) | INPUT_BIT(FULL_WIDTH), .edges = FLOAT_EDGES},
};
