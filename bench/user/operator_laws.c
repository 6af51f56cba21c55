// Tries a user's operator against the laws that let a device combine in any grouping.
//
// States are compared by their outputs, alone and with a further element on either side, since two may differ
// in padding or by a rounding.
#include "user_operator.h"

#include <math.h>

enum { ROUNDS = 2000, LONGEST_RUN = 3, ELEMENTS = 3 * LONGEST_RUN + 2 };

// Three runs in a row, between two single elements.
typedef struct {
    const problem_t *problem;
    bits_t elements[ELEMENTS];
    unsigned length; // of a run
    fold_t before, a, b, c;
} sample_t;

static fold_t combine(const sample_t *sample, fold_t earlier, fold_t later)
{
    return user_folding.join(sample->problem, &earlier, &later);
}

static fold_t fold_run(const sample_t *sample, unsigned first, unsigned count)
{
    fold_t run = user_lift(sample->problem, sample->elements[first], first);
    for (unsigned i = first + 1; i < first + count; i++)
        run = combine(sample, run, user_lift(sample->problem, sample->elements[i], i));
    return run;
}

static void append_run(const sample_t *sample, const char *name, unsigned first, unsigned count, text_t *text)
{
    text_printf(text, "\n%s is", name);
    for (unsigned i = first; i < first + count; i++)
        text_printf(text, " %s", format_value(sample->problem->in, sample->elements[i]).chars);
    text_printf(text, count > 1 ? ", from index %u" : ", at index %u", first);
}

static short_text_t format_output(const problem_t *problem, long double value)
{
    const type_t *type = seen_type(problem->out);
    if (type->kind == KIND_FLOAT)
        return format_value(type, float_to_bits(type, (double)value));
    return format_value(type, value < 0 ? integer_to_bits(type, (int64_t)value) : (bits_t)value);
}

typedef struct {
    const char *complaint, *left, *right;
    unsigned runs; // that it takes
} law_t;

static status_t report(const sample_t *sample, const law_t *law, unsigned side, long double left,
                       long double right, fault_t *fault)
{
    const problem_t *problem = sample->problem;
    static const char *const opening[] = {"", "combine(x, ", "combine("}, *const closing[] = {"", ")",
                                                                                              ", x)"};
    text_t text = {0};
    text_printf(&text, "%s: for %s, %s: %s%s%s finishes as %s, but %s%s%s as %s", problem->op->path,
                problem->in->name, law->complaint, opening[side], law->left, closing[side],
                format_output(problem, left).chars, opening[side], law->right, closing[side],
                format_output(problem, right).chars);
    for (unsigned run = 0; run < law->runs; run++)
        append_run(sample, (const char *[]){"a", "b", "c"}[run], 1 + run * sample->length, sample->length,
                   &text);
    if (side > 0)
        append_run(sample, "x", side == 1 ? 0 : 1 + law->runs * sample->length, 1, &text);
    if (problem->out->kind == KIND_FLOAT && fabsl(left - right) < 1e-3 * fmaxl(1, fabsl(left)))
        text_add(&text, problem->op->rounds
                            ? "\nif that is rounding, raise the file's tolerance"
                            : "\nif that is rounding, start the file with '// tolerance: 1e-5'");
    fault_describe(fault, "%s", text.chars);
    text_free(&text);
    return STATUS_WRONG;
}

static status_t check_law(const sample_t *sample, law_t law, fold_t left, fold_t right, fault_t *fault)
{
    const problem_t *problem = sample->problem;
    fold_t next = fold_run(sample, 1 + law.runs * sample->length, 1);
    const fold_t sides[][2] = {
        {left, right},
        {combine(sample, sample->before, left), combine(sample, sample->before, right)},
        {combine(sample, left, next), combine(sample, right, next)}};
    for (unsigned side = 0; side < COUNT_OF(sides); side++) {
        long double x = user_finish(problem, &sides[side][0]), y = user_finish(problem, &sides[side][1]);
        if (x != y && !(isnan(x) && isnan(y)) &&
            !(isfinite(x) && fabsl(x - y) <= user_bound(problem, &sides[side][0], x)))
            return report(sample, &law, side, x, y, fault);
    }
    return STATUS_OK;
}

// Kernels pad with the identity, so it also meets itself.
static status_t check_sample(const sample_t *sample, fault_t *fault)
{
    const char *no_identity = "identity() is not an identity";
    fold_t none = user_identity(sample->problem), a = sample->a, b = sample->b, c = sample->c;
    TRY(check_law(sample, (law_t){no_identity, "combine(identity(), a)", "a", 1}, combine(sample, none, a), a,
                  fault));
    TRY(check_law(sample, (law_t){no_identity, "combine(a, identity())", "a", 1}, combine(sample, a, none), a,
                  fault));
    TRY(check_law(sample, (law_t){no_identity, "combine(combine(identity(), identity()), a)", "a", 1},
                  combine(sample, combine(sample, none, none), a), a, fault));
    TRY(check_law(
        sample,
        (law_t){"combine is not associative", "combine(combine(a, b), c)", "combine(a, combine(b, c))", 3},
        combine(sample, combine(sample, a, b), c), combine(sample, a, combine(sample, b, c)), fault));
    if (!sample->problem->op->commutative)
        return STATUS_OK;
    return check_law(
        sample,
        (law_t){"combine is not commutative, as the file says it is", "combine(a, b)", "combine(b, a)", 2},
        combine(sample, a, b), combine(sample, b, a), fault);
}

// The first rounds have small values and single elements, which make ties, and a failure that is easy to
// read.
status_t check_laws(const problem_t *problem, uint64_t seed, fault_t *fault)
{
    for (unsigned round = 0; round < ROUNDS; round++) {
        bits_t values[ELEMENTS];
        recipe_t recipe = {NULL, problem->in, problem->op, ELEMENTS, random_at(seed, round), values, problem};
        fill_for_user(&recipe, 0, ELEMENTS);
        sample_t sample = {problem, .length = round < ROUNDS / 8 ? 1 : 1 + round % LONGEST_RUN};
        for (unsigned i = 0; i < ELEMENTS; i++)
            sample.elements[i] =
                round < ROUNDS / 4
                    ? integer_to_bits(problem->in, 1 + (int64_t)(random_at(recipe.stream, i) % 4))
                    : element_at(problem->in, values, i);
        sample.before = fold_run(&sample, 0, 1);
        sample.a = fold_run(&sample, 1, sample.length);
        sample.b = fold_run(&sample, 1 + sample.length, sample.length);
        sample.c = fold_run(&sample, 1 + 2 * sample.length, sample.length);
        TRY(check_sample(&sample, fault));
    }
    return STATUS_OK;
}
