// Whatever its shape, a matrix is cut into tiles that are worth a work-group.
#include "support.h"
#include "tuned/geometry.h"

static uint64_t draws;

static uint64_t draw_up_to(uint64_t most)
{
    uint64_t power = UINT64_C(1) << random_below(random_at(5, draws++), ceil_log2(most) + 1);
    uint64_t more = random_below(random_at(5, draws++), 2) * random_below(random_at(5, draws++), power);
    return min_u64(most, power + more);
}

static const struct {
    type_id_t in, out;
    op_id_t op;
} kinds[] = {{TYPE_U8, TYPE_U8, OP_SUM},      {TYPE_U8, TYPE_I64, OP_SUM},
             {TYPE_BF16, TYPE_F32, OP_SUM},   {TYPE_F32, TYPE_F32, OP_SUM},
             {TYPE_F16, TYPE_I64, OP_ARGMAX}, {TYPE_F16, TYPE_F16, OP_RECURRENCE},
             {TYPE_F64, TYPE_F64, OP_PRODUCT}};

// The kinds and the primitives take turns.
static case_t matrix_case(unsigned round, uint64_t outer, uint64_t length, uint64_t inner)
{
    unsigned kind = round % COUNT_OF(kinds);
    case_t c = make_case("tuned", round % 3 ? SCAN_INCLUSIVE : REDUCE, kinds[kind].in, kinds[kind].op,
                         outer * length * inner);
    c.problem.out = &types[kinds[kind].out];
    c.problem.layout = (layout_t){LAYOUT_AXIS, outer * inner, length, .inner = inner};
    return c;
}

static plan_t plan;

static geometry_t plan_on_hopper(const case_t *c)
{
    const device_facts_t card = invented_hopper(BACKEND_CUDA);
    assert_ok(make_plan(c, &card, &plan, &fault));
    geometry_t geometry;
    memcpy(&geometry, plan.structure, sizeof geometry);
    return geometry;
}

static void no_shape_has_small_or_narrow_tiles(void **state)
{
    (void)state;
    for (unsigned round = 0; round < 20000; round++) {
        uint64_t n = (1 << 25) + draw_up_to(1 << 29);
        uint64_t inner = 1 + draw_up_to(n / 2), length = draw_up_to(n / inner), outer = n / inner / length;
        case_t c = matrix_case(round, outer, length, inner);
        if (round % 4 == 0 && outer * length >= 256) // ragged vectors, whose tiles grow only by their lines
            c.problem.layout = (layout_t){LAYOUT_OFFSETS, outer * inner, .inner = inner};
        geometry_t g = plan_on_hopper(&c);
        uint64_t each = c.problem.n / (plan.steps[0].groups * g.steps);
        bool is_narrow = g.width.value < inner && g.width.value < 2 * pack_length(&c.problem);
        // With such a halo, the next panel does half of this one's work again.
        is_narrow |= c.problem.layout.kind == LAYOUT_AXIS && 2 * g.halo >= g.width.value;
        if (is_narrow || 10 * each < tile_size(&plan))
            fail_msg("%s %zux%zux%zu has tiles of %zu elements in %u columns", c.problem.in->name, outer,
                     length, inner, each, g.width.value);
    }
}

// A line of a panel takes a whole pack of local memory, however few of its bytes are wanted.
static void no_small_matrix_is_cut_into_slivers(void **state)
{
    (void)state;
    for (unsigned round = 0; round < 20000; round++) {
        uint64_t n = (1 << 14) + draw_up_to(1 << 22);
        uint64_t inner = 1 + draw_up_to(256), length = draw_up_to(n / inner), outer = n / inner / length;
        case_t c = matrix_case(round, outer, length, inner);
        geometry_t g = plan_on_hopper(&c);
        if (g.width.value < inner && 2 * g.width.value < pack_length(&c.problem))
            fail_msg("%s %zux%zux%zu has panels of %u columns", c.problem.in->name, outer, length, inner,
                     g.width.value);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_shape_has_small_or_narrow_tiles),
                                       cmocka_unit_test(no_small_matrix_is_cut_into_slivers)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
