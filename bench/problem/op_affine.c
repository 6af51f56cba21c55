// The composition of maps x -> scale * x + shift, modulo 2^32, each held in a u64 with its scale on top.
// It does not commute, so it shows a kernel that combines in the wrong order.
#include "op_parts.h"

#define UNIT_SCALE (UINT64_C(1) << 32)

// The result applies `earlier`, then `later`.
static uint64_t compose(uint64_t earlier, uint64_t later)
{
    uint32_t later_scale = (uint32_t)(later >> 32);
    uint32_t scale = later_scale * (uint32_t)(earlier >> 32);
    uint32_t shift = later_scale * (uint32_t)earlier + (uint32_t)later;
    return (uint64_t)scale << 32 | shift;
}

DEFINE_LOOPS(u64, uint64_t, compose)

static bits_t identity(const type_t *type)
{
    (void)type;
    return UNIT_SCALE;
}

static void fill_random(const recipe_t *recipe, uint64_t begin, uint64_t end)
{
    for (uint64_t i = begin; i < end; i++)
        set_element(recipe->type, recipe->values, i, random_at(recipe->stream, i) | UNIT_SCALE);
}

const op_t affine_operator = {
    .name = "affine",
    .id = OP_AFFINE,
    .on_integers = "((a) >> 32) * ((b) >> 32) << 32 | (((b) >> 32) * (a) + (b) & 0xffffffffUL)",
    .identity = identity,
    .loops = {[TYPE_U64] = LOOPS(u64)},
    .only_type = &types[TYPE_U64],
    .fill_random = fill_random,
    .always_set = UNIT_SCALE, // an even scale loses a bit of the history at every step
    .integer_inputs = {.edges = INTEGER_EDGES},
};
