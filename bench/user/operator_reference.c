// The reference for a user's operator, which is the same text run on the host.
//
// Its floats have no more digits here than on the device, so it combines in short runs, and then the runs.
#include "user_operator.h"

#include <math.h>

enum { RUN = 64 };

static const host_operator_t *compiled_for(const problem_t *problem)
{
    return user_operator_of(problem->op)->compiled[problem->in->id][problem->out->id];
}

fold_t user_identity(const problem_t *problem)
{
    fold_t none = {.user.scale = 0};
    compiled_for(problem)->identity(none.user.state);
    return none;
}

static void raise_scale(fold_t *fold, double size)
{
    if (size > fold->user.scale && isfinite(size))
        fold->user.scale = size;
}

static void lift_into(const problem_t *problem, bits_t element, uint64_t index, void *state, fold_t *scaled)
{
    bits_t seen = cast_bits(problem->in, element, seen_type(problem->in));
    compiled_for(problem)->lift(state, &seen, (int64_t)index);
    if (problem->op->rounds && scaled->user.scale < 1)
        raise_scale(scaled, fmin(1, fabs((double)value_of_bits(problem->in, element))));
}

fold_t user_lift(const problem_t *problem, bits_t element, uint64_t index)
{
    fold_t one = {.user.scale = 0};
    lift_into(problem, element, index, one.user.state, &one);
    return one;
}

static bits_t finish_state(const problem_t *problem, const void *state)
{
    bits_t output = 0;
    compiled_for(problem)->finish(&output, state);
    return output;
}

long double user_finish(const problem_t *problem, const fold_t *fold)
{
    return value_of_bits(seen_type(problem->out), finish_state(problem, fold->user.state));
}

// Results that cancel are judged against the larger ones that they came from.
static fold_t join(const problem_t *problem, const fold_t *earlier, const fold_t *later)
{
    fold_t both = {.user.scale = fmax(earlier->user.scale, later->user.scale)};
    compiled_for(problem)->combine(both.user.state, earlier->user.state, later->user.state);
    if (problem->op->rounds && both.user.scale > 0) // what the identity gives is no measure
        raise_scale(&both, fabs((double)user_finish(problem, &both)));
    return both;
}

static void take_element(const stretch_t *stretch, uint64_t i, fold_t *run)
{
    char one[MAX_STATE_BYTES];
    lift_into(stretch->problem, element_at(stretch->type, stretch->in, i), index_in_segment(stretch, i), one,
              run);
    compiled_for(stretch->problem)->combine(run->user.state, run->user.state, one);
}

static fold_t total(const stretch_t *stretch)
{
    fold_t runs = user_identity(stretch->problem);
    for (uint64_t i = 0; i < stretch->count;) {
        fold_t run = user_identity(stretch->problem);
        for (uint64_t end = min_u64(stretch->count, i + RUN); i < end; i++)
            take_element(stretch, i, &run);
        runs = join(stretch->problem, &runs, &run);
    }
    return runs;
}

// An inexact result that is cut to an integer may fall on either side of one.
static double bound_at(const problem_t *problem, const fold_t *fold, double expected)
{
    double scale = fabs(expected) > fold->user.scale ? fabs(expected) : fold->user.scale;
    return problem->op->rounds
               ? user_operator_of(problem->op)->tolerance * scale + (problem->out->kind != KIND_FLOAT)
               : 0;
}

long double user_bound(const problem_t *problem, const fold_t *fold, long double expected)
{
    return bound_at(problem, fold, (double)expected);
}

static void judge(const stretch_t *stretch, uint64_t i, const fold_t *fold, comparison_t *comparison)
{
    const problem_t *problem = stretch->problem;
    bits_t bits = finish_state(problem, fold->user.state),
           actual = element_at(problem->out, stretch->actual, i);
    if (bits == actual && !is_half(problem->out))
        return;
    if (problem->out->kind == KIND_FLOAT) {
        double expected = float_from_bits(seen_type(problem->out), bits),
               bound = bound_at(problem, fold, expected);
        judge_float(stretch, i, expected, 0, bound,
                    problem->op->rounds ? bound / user_operator_of(problem->op)->tolerance : 0, comparison);
        return;
    }
    long double expected = value_of_bits(problem->out, bits);
    if (fabsl(value_of_bits(problem->out, actual) - expected) > bound_at(problem, fold, (double)expected))
        note_wrong(comparison, stretch->first_output + i, bits, actual);
}

static void compare(const stretch_t *stretch, const fold_t *before, comparison_t *comparison)
{
    const problem_t *problem = stretch->problem;
    const fold_t none = user_identity(problem);
    fold_t runs = none, run = none, before_run = *before, all = *before;
    for (uint64_t i = 0; i < stretch->count; i++) {
        if (i % RUN == 0 && i > 0) {
            runs = join(problem, &runs, &run);
            before_run = join(problem, before, &runs);
            run = none;
        }
        if (i + stretch->lead > 0) {
            take_element(stretch, i + stretch->lead - 1, &run);
            compiled_for(problem)->combine(all.user.state, before_run.user.state, run.user.state);
            all.user.scale = before_run.user.scale > run.user.scale ? before_run.user.scale : run.user.scale;
        }
        judge(stretch, i, &all, comparison);
    }
}

const folding_t user_folding = {total, join, compare};

// Where results are inexact, integers are small, so that a float made from them still fits the output.
void fill_for_user(const recipe_t *recipe, uint64_t begin, uint64_t end)
{
    const type_t *type = recipe->type;
    for (uint64_t i = begin; i < end; i++) {
        uint64_t noise = random_at(recipe->stream, i);
        if (type->kind == KIND_FLOAT)
            noise = float_to_bits(type, random_fraction(noise) * 1.25 - 0.25);
        else if (recipe->op->rounds)
            noise = 1 + random_below(noise, 20);
        set_element(type, recipe->values, i, noise);
    }
}
