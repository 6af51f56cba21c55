// argmin and argmax, as NumPy has them: the first of equals wins, and so does the first NaN.
#include "op_parts.h"

#include <math.h>

static bool beats(const op_t *op, long double value, long double other)
{
    return isnan(value) ? !isnan(other) : op->id == OP_ARGMIN ? value < other : value > other;
}

static void challenge(const op_t *op, fold_t *best, long double value, int64_t index)
{
    if (index < 0)
        return;
    if (best->winner.index < 0 || beats(op, value, best->winner.value) ||
        (index < best->winner.index && !beats(op, best->winner.value, value))) {
        best->winner.value = value;
        best->winner.index = index;
    }
}

static void take_element(const stretch_t *stretch, uint64_t i, fold_t *best)
{
    challenge(stretch->problem->op, best,
              value_of_bits(stretch->type, element_at(stretch->type, stretch->in, i)),
              (int64_t)index_in_segment(stretch, i));
}

static fold_t total(const stretch_t *stretch)
{
    fold_t best = {.winner.index = -1};
    for (uint64_t i = 0; i < stretch->count; i++)
        take_element(stretch, i, &best);
    return best;
}

static fold_t join(const problem_t *problem, const fold_t *earlier, const fold_t *later)
{
    fold_t best = *earlier;
    challenge(problem->op, &best, later->winner.value, later->winner.index);
    return best;
}

static void compare(const stretch_t *stretch, const fold_t *before, comparison_t *comparison)
{
    fold_t best = *before;
    for (uint64_t i = 0; i < stretch->count; i++) {
        if (i + stretch->lead > 0)
            take_element(stretch, i + stretch->lead - 1, &best);
        bits_t actual = element_at(&types[TYPE_I64], stretch->actual, i);
        if (actual != (bits_t)best.winner.index)
            note_wrong(comparison, stretch->first_output + i, (bits_t)best.winner.index, actual);
    }
}

static const folding_t folding = {total, join, compare};

static unsigned state_bytes(const op_t *op, const type_t *in, const type_t *out)
{
    (void)op, (void)out;
    return in->bytes == 8 ? 16 : 12;
}

// Small integers are full of ties.
#define ALWAYS (PEAKS_AT_THE_ENDS | INPUT_BIT(SMALL_INTEGERS))
#define INDEX_OF(op)                                                                                   \
    .name = "arg" #op, .kernel_text = "#include \"operators/index.cl\"\n", .state_bytes = state_bytes, \
    .folding = &folding, .usual_output = &types[TYPE_I64], .commutative = true, .finds_index = true,   \
    .fill_random = fill_stairs, .integer_inputs = {ALWAYS, INTEGER_EDGES, INPUT_BIT(SCATTERED)},       \
    .float_inputs = {ALWAYS, FLOAT_EDGES | INPUT_BIT(LIMITS) | INPUT_BIT(NAN), INPUT_BIT(SCATTERED)},  \
    .nudge = nudge_##op

// Here the identity is the value that every other beats.
const op_t argmin_operator = {INDEX_OF(min), .id = OP_ARGMIN, .identity = highest_of};
const op_t argmax_operator = {INDEX_OF(max), .id = OP_ARGMAX, .identity = lowest_of};
