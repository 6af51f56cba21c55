// Tries a user's operator against the laws that let a device combine in any grouping.
//
// States are compared by their outputs, alone and with a further element on either side, since two may differ
// in padding or by a rounding.
#include "user_operator.h"

#include <fenv.h>
#include <math.h>

enum { ROUNDS = 2000, FILE_ROUNDS = 1 << 16, LONGEST_RUN = 3, ELEMENTS = 3 * LONGEST_RUN + 2 };

// Three runs in a row, between two single elements.
typedef struct {
    const problem_t *problem;
    law_values_t values;
    bits_t elements[ELEMENTS];
    unsigned length; // of a run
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

static void append_run(const sample_t *sample, char name, unsigned first, unsigned count, text_t *text)
{
    text_printf(text, "\n%c is", name);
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

typedef enum { LEFT_IDENTITY, RIGHT_IDENTITY, TWO_IDENTITIES, ASSOCIATIVE, COMMUTATIVE, LAW_COUNT } law_id_t;

typedef struct {
    const char *complaint, *left, *right;
    unsigned runs; // that it takes
} law_t;

// Kernels pad with the identity, so it also meets itself.
#define NO_IDENTITY "identity() is not an identity"
static const law_t laws[LAW_COUNT] = {
    {NO_IDENTITY, "combine(identity(), a)", "a", 1},
    {NO_IDENTITY, "combine(a, identity())", "a", 1},
    {NO_IDENTITY, "combine(combine(identity(), identity()), a)", "a", 1},
    {"combine is not associative", "combine(combine(a, b), c)", "combine(a, combine(b, c))", 3},
    {"combine is not commutative, as the file says it is", "combine(a, b)", "combine(b, a)", 2}};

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
        append_run(sample, (char)('a' + run), 1 + run * sample->length, sample->length, &text);
    if (side > 0)
        append_run(sample, 'x', side == 1 ? 0 : 1 + law->runs * sample->length, 1, &text);
    if (problem->out->kind == KIND_FLOAT && fabsl(left - right) < 1e-3 * fmaxl(1, fabsl(left)))
        text_add(&text, problem->op->rounds
                            ? "\nif that is rounding, raise the file's tolerance"
                            : "\nif that is rounding, start the file with '// tolerance: 1e-5'");
    fault_describe(fault, "%s", text.chars);
    text_free(&text);
    return STATUS_WRONG;
}

typedef struct {
    long double left, right, bound;
} outputs_t;

// `side` is 0 for the law's two states alone, 1 for them after an element, and 2 for them before one.
static outputs_t evaluate(const sample_t *sample, law_id_t law, unsigned side)
{
    const problem_t *problem = sample->problem;
    unsigned length = sample->length;
    fold_t none = user_identity(problem), a = fold_run(sample, 1, length), left, right = a;
    if (law == ASSOCIATIVE) {
        fold_t b = fold_run(sample, 1 + length, length), c = fold_run(sample, 1 + 2 * length, length);
        left = combine(sample, combine(sample, a, b), c);
        right = combine(sample, a, combine(sample, b, c));
    } else if (law == COMMUTATIVE) {
        fold_t b = fold_run(sample, 1 + length, length);
        left = combine(sample, a, b);
        right = combine(sample, b, a);
    } else {
        none = law == TWO_IDENTITIES ? combine(sample, none, none) : none;
        left = law == RIGHT_IDENTITY ? combine(sample, a, none) : combine(sample, none, a);
    }
    if (side > 0) {
        fold_t x = fold_run(sample, side == 1 ? 0 : 1 + laws[law].runs * length, 1);
        left = side == 1 ? combine(sample, x, left) : combine(sample, left, x);
        right = side == 1 ? combine(sample, x, right) : combine(sample, right, x);
    }
    outputs_t outputs = {user_finish(problem, &left), user_finish(problem, &right), 0};
    outputs.bound = isfinite(outputs.left) ? user_bound(problem, &left, outputs.left) : 0;
    return outputs;
}

static long double distance(long double x, long double y)
{
    return x == y || (isnan(x) && isnan(y)) ? 0 : isfinite(x) && isfinite(y) ? fabsl(x - y) : INFINITY;
}

static bool has_nan(const sample_t *sample)
{
    for (unsigned i = 0; i < ELEMENTS; i++)
        if (isnan(value_of_bits(sample->problem->in, sample->elements[i])))
            return true;
    return false;
}

// Far from 1, a right formula may overflow, leave its domain, or cancel all its digits. The processor's flags
// show the first two, and the third shows in outputs that move with the direction of rounding.
static bool is_excused(const sample_t *sample, law_id_t law, unsigned side, outputs_t nearest)
{
    if (sample->values == MILD_VALUES)
        return false;
    feclearexcept(FE_ALL_EXCEPT);
    evaluate(sample, law, side);
    if (sample->values != FILE_VALUES && fetestexcept(FE_OVERFLOW | FE_INVALID))
        return true;
    if (law < ASSOCIATIVE && has_nan(sample)) // fmax passes over a NaN, and so has no identity for one
        return true;
    if (sample->problem->op->rounds && !isfinite(nearest.left) && !isfinite(nearest.right))
        return true;
    static const int directions[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    long double noise = 0;
    for (size_t i = 0; i < COUNT_OF(directions); i++) {
        fesetround(directions[i]);
        outputs_t moved = evaluate(sample, law, side);
        fesetround(FE_TONEAREST);
        noise += distance(moved.left, nearest.left) + distance(moved.right, nearest.right);
    }
    return distance(nearest.left, nearest.right) <= nearest.bound + 16 * noise;
}

static status_t check_sample(const sample_t *sample, fault_t *fault)
{
    for (law_id_t law = 0; law < (sample->problem->op->commutative ? LAW_COUNT : COMMUTATIVE); law++) {
        for (unsigned side = 0; side < 3; side++) {
            outputs_t outputs = evaluate(sample, law, side);
            if (distance(outputs.left, outputs.right) > outputs.bound &&
                !is_excused(sample, law, side, outputs))
                return report(sample, &laws[law], side, outputs.left, outputs.right, fault);
        }
    }
    return STATUS_OK;
}

// Small values come first, since they make ties, and a failure that is easy to read.
static void draw_mild(sample_t *sample, uint64_t stream, unsigned round)
{
    const problem_t *problem = sample->problem;
    bits_t values[ELEMENTS];
    fill_for_user(
        &(recipe_t){
            .type = problem->in, .op = problem->op, .n = ELEMENTS, .stream = stream, .values = values},
        0, ELEMENTS);
    for (unsigned i = 0; i < ELEMENTS; i++)
        sample->elements[i] = round < ROUNDS / 4
                                  ? integer_to_bits(problem->in, 1 + (int64_t)(random_at(stream, i) % 4))
                                  : element_at(problem->in, values, i);
}

// Every magnitude is as likely as any other. `scale` chooses that, and `noise` the sign and the digits.
static bits_t draw_wide(const type_t *type, uint64_t scale, uint64_t noise)
{
    if (type->kind != KIND_FLOAT) {
        bits_t magnitude = ((noise >> 1) & all_bits(type)) >> random_below(scale, 8 * (uint64_t)type->bytes);
        return (noise & 1 ? ~magnitude : magnitude) & all_bits(type);
    }
    bits_t digits = (UINT64_C(1) << (type->digits - 1)) - 1;
    return (random_below(scale, highest_of(type)) & ~digits) | (noise & (digits | sign_bit(type)));
}

// The elements of a round are of one magnitude, or each of its own, or near 1; and some are special.
static void draw_from_range(sample_t *sample, uint64_t stream, unsigned round)
{
    const type_t *type = sample->problem->in;
    bool is_float = type->kind == KIND_FLOAT, at_ends = sample->values == FLOATS_ENDS;
    const bits_t ends[] = {lowest_of(type), highest_of(type), highest_of(type) - 1,
                           is_float ? lowest_of(type) - 1 : lowest_of(type) + 1};
    for (unsigned i = 0; i < ELEMENTS; i++) {
        uint64_t noise = random_at(stream, i), choice = random_at(noise, 0);
        bits_t *element = &sample->elements[i];
        *element = draw_wide(type, random_at(round % 4 == 0 ? stream : noise, ELEMENTS), noise);
        if (is_float && round % 4 == 1)
            *element = float_to_bits(type, ldexp(random_fraction(noise) - 0.5, (int)(choice >> 60)));
        if (choice % 8 == 0)
            *element = integer_to_bits(type, (int64_t)(noise % 5) - 2);
        else if (choice % 8 == 1 && (at_ends || !is_float))
            *element = ends[noise % COUNT_OF(ends)];
    }
}

// The elements from `first` on, as they follow each other.
static status_t check_file_at(sample_t *sample, const dataset_t *file, uint64_t first, fault_t *fault)
{
    for (unsigned i = 0; i < ELEMENTS; i++)
        sample->elements[i] = element_at(file->type, file->values, (first + file->n - 1 + i) % file->n);
    return check_sample(sample, fault);
}

// A long file is sampled, but for its extremes, where a value that marks a gap tends to be.
static status_t check_file(sample_t *sample, const dataset_t *file, fault_t *fault)
{
    uint64_t step = divide_up(file->n, FILE_ROUNDS), places[3] = {0};
    long double least = INFINITY, most = -INFINITY;
    for (uint64_t i = 0; i < file->n; i++) {
        long double value = value_of_bits(file->type, element_at(file->type, file->values, i));
        if (value < least)
            least = value, places[0] = i;
        if (value > most)
            most = value, places[1] = i;
        if (isnan(value))
            places[2] = i;
    }
    for (sample->length = 1; sample->length <= 2 && file->n > 0; sample->length++) {
        for (size_t i = 0; i < 3 * COUNT_OF(places); i++)
            TRY(check_file_at(sample, file, places[i / 3] + 2 * file->n - i % 3, fault));
        for (uint64_t first = 0; first < file->n; first += step * sample->length)
            TRY(check_file_at(sample, file, first, fault));
    }
    return STATUS_OK;
}

status_t check_laws(const law_trial_t *trial, fault_t *fault)
{
    sample_t sample = {&trial->problem, trial->values, .length = 1};
    if (trial->values == FILE_VALUES)
        return check_file(&sample, trial->file, fault);
    for (unsigned round = 0; round < ROUNDS; round++) {
        sample.length = round < ROUNDS / 8 ? 1 : 1 + round % LONGEST_RUN;
        (trial->values == MILD_VALUES ? draw_mild : draw_from_range)(&sample, random_at(trial->seed, round),
                                                                     round);
        TRY(check_sample(&sample, fault));
    }
    return STATUS_OK;
}
