// argmin and argmax, as NumPy has them: the first of equals wins, and so does the first NaN.
#include "op_parts.h"

// The higher rank wins. NaN has the highest, and -0 has that of +0.
static inline uint64_t rank_of(const op_t *op, const type_t *type, bits_t infinity, bits_t bits)
{
    bits_t sign = sign_bit(type), magnitude = bits & (sign - 1), rank = bits;
    if (type->kind == KIND_FLOAT && magnitude > infinity)
        return UINT64_MAX;
    if (type->kind != KIND_UNSIGNED)
        rank = type->kind == KIND_SIGNED ? bits ^ sign : bits & sign ? sign - magnitude : sign + magnitude;
    return op->id == OP_ARGMIN ? ~rank : rank;
}

static inline void challenge(fold_t *best, uint64_t rank, int64_t index)
{
    if (best->winner.index < 0 || rank > best->winner.rank ||
        (rank == best->winner.rank && index < best->winner.index)) {
        best->winner.rank = rank;
        best->winner.index = index;
    }
}

static inline void take_element(const stretch_t *stretch, bits_t infinity, uint64_t i, fold_t *best)
{
    challenge(
        best,
        rank_of(stretch->problem->op, stretch->type, infinity, element_at(stretch->type, stretch->in, i)),
        (int64_t)index_in_segment(stretch, i));
}

static fold_t total(const stretch_t *stretch)
{
    fold_t best = {.winner.index = -1};
    bits_t infinity = highest_of(stretch->type);
    for (uint64_t i = 0; i < stretch->count; i++)
        take_element(stretch, infinity, i, &best);
    return best;
}

static fold_t join(const problem_t *problem, const fold_t *earlier, const fold_t *later)
{
    (void)problem;
    fold_t best = *earlier;
    if (later->winner.index >= 0)
        challenge(&best, later->winner.rank, later->winner.index);
    return best;
}

// Output i is not the first winner's index. It may be that of an equal among the elements so far.
static void judge_other(const stretch_t *stretch, uint64_t i, const fold_t *best, comparison_t *comparison)
{
    const type_t *type = stretch->type;
    uint64_t actual = element_at(&types[TYPE_I64], stretch->actual, i),
             expected = (uint64_t)best->winner.index;
    uint64_t step = stretch->problem->reverse ? stretch->length - 1 - actual : actual;
    bool are_elements = best->winner.index >= 0 && actual < stretch->length;
    bits_t other = are_elements ? element_at(type, stretch->segment, actual * stretch->stride) : 0;
    if (stretch->tolerance.any_tie && are_elements && step < stretch->elements_before + stretch->lead + i &&
        rank_of(stretch->problem->op, type, highest_of(type), other) == best->winner.rank)
        return;
    if (comparison->wrong_count == 0 && are_elements)
        comparison->rivals =
            (rivals_t){type, element_at(type, stretch->segment, expected * stretch->stride), other};
    note_wrong(comparison, stretch->first_output + i, expected, actual);
}

static void compare(const stretch_t *stretch, const fold_t *before, comparison_t *comparison)
{
    fold_t best = *before;
    bits_t infinity = highest_of(stretch->type);
    for (uint64_t i = 0; i < stretch->count; i++) {
        if (i + stretch->lead > 0)
            take_element(stretch, infinity, i + stretch->lead - 1, &best);
        if (((const int64_t *)stretch->actual)[i] != best.winner.index)
            judge_other(stretch, i, &best, comparison);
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
    .float_inputs = {ALWAYS, FLOAT_EDGES | INPUT_BIT(LIMITS), INPUT_BIT(SCATTERED)}, .nudge = nudge_##op

// Here the identity is the value that every other beats.
const op_t argmin_operator = {INDEX_OF(min), .id = OP_ARGMIN, .identity = highest_of};
const op_t argmax_operator = {INDEX_OF(max), .id = OP_ARGMAX, .identity = lowest_of};
