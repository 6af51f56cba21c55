// The linear recurrence h[i] = a[i] * h[i-1] + b[i], from h = 0. The a are the gates, and the b the input.
#include "op_parts.h"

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
    .identity = zero_of,
    .refused_types = ALL_BUT_FLOATS,
    .usual_type = &types[TYPE_F32],
    .multiplies = true,
    .takes_gates = true,
    .fill_random = fill_addends,
    .float_inputs = {INPUT_BIT(SMALL_INTEGERS) | INPUT_BIT(FULL_WIDTH),
                     .edges = FLOAT_EDGES | RANGE_EDGES | INPUT_BIT(ZERO_GATES) | INPUT_BIT(SMALL_GATES) |
                              INPUT_BIT(LARGE_GATES) | INPUT_BIT(NEGATIVE_GATES)},
};
