// The built-in algorithms on a device. Building a kernel costs far more than running it, so each build is
// run at many sizes, and the builds are chosen to cover the axes in pairs.
#include "on_device.h"

// What each algorithm needs, as the documentation has it.
static bool must_run(const case_t *c)
{
    const char *name = c->algorithm->name;
    if ((c->algorithm->traits & IS_REFERENCE) || (c->problem.in->id == TYPE_F64 && !device.has_f64))
        return false;
    if ((uint64_t)c->wg.x * c->wg.y * c->items == 1)
        return has_word("global tuned", name);
    if (strcmp(name, "shuffle") == 0)
        return device.shuffles != SHUFFLES_NONE && (device.is_gpu || c->wg.y == 1);
    if (strcmp(name, "atomic") == 0)
        return c->problem.op->commutative && (c->problem.in->bytes < 8 || device.has_atomics_64);
    if (strcmp(name, "lookback") == 0)
        return device.has_atomics_64 && (!c->in_place || device.has_device_fence);
    return true;
}

static void check_at(lineup_t *lineup, uint64_t n, uint64_t offset)
{
    const outcome_t *outcomes = run_lineup(lineup, n, offset);
    for (size_t i = 0; i < lineup->count; i++) {
        assert_right(&outcomes[i], !must_run(&lineup->cases[i]));
        // Our single-pass kernels add in a fixed order.
        if (outcomes[i].status == STATUS_OK && has_word("tuned lookback", outcomes[i].c.algorithm->name))
            assert_true(outcomes[i].repeatable);
    }
}

// At n - 1, n and n + 1.
static void check_around(lineup_t *lineup, uint64_t n)
{
    for (uint64_t near = n - 1; near <= n + 1; near++)
        check_at(lineup, near, 0);
}

// Every algorithm and primitive, with the model's other choices.
static lineup_t line_up_all(case_t model)
{
    lineup_t lineup = {0};
    for (model.algorithm = algorithms; model.algorithm < algorithms + algorithm_count; model.algorithm++)
        for (model.problem.primitive = REDUCE; model.problem.primitive < BASELINE; model.problem.primitive++)
            if (!(model.algorithm->traits & (IS_BASELINE | IS_FOR_SEGMENTS | IS_PYTHON)) &&
                runs_by_default(model.algorithm, &device) &&
                planner_for(model.algorithm, model.problem.primitive))
                lineup.cases[lineup.count++] = model;
    return lineup;
}

// Between the two halves, each algorithm has each primitive. Only a sum has the reduction of `atomic`.
static lineup_t take_half(const lineup_t *all, bool is_ordered)
{
    lineup_t half = {0};
    for (const case_t *c = all->cases; c < all->cases + all->count; c++) {
        primitive_t unordered = SCAN_INCLUSIVE + (c->algorithm - algorithms) % 2;
        if (strcmp(c->algorithm->name, "atomic") == 0 || (c->problem.primitive != unordered) == is_ordered)
            half.cases[half.count++] = *c;
    }
    return half;
}

// `affine` shows any element that is lost, repeated or out of order; `atomic` needs the sum.
static void sizes_round_every_tile_and_pass_boundary(void **state)
{
    (void)state;
    for (int ordered = 0; ordered < 2; ordered++) {
        case_t model =
            make_case("tuned", REDUCE, ordered ? TYPE_U64 : TYPE_F32, ordered ? OP_AFFINE : OP_SUM, 0);
        model.wg = ordered ? (shape_t){3, 2} : (shape_t){10, 1};
        model.items = ordered ? 3 : 1;
        lineup_t lineup = line_up_all(model);
        if (!is_thorough_on_device())
            lineup = take_half(&lineup, ordered);
        uint64_t tile = (uint64_t)model.wg.x * model.wg.y * model.items;
        check_around(&lineup, 1);
        check_around(&lineup, 2 * tile);
        check_around(&lineup, 256 * tile); // where an atomic float sum takes a second level
        for (uint64_t power = tile; power <= 20000; power *= tile)
            check_around(&lineup, power);
        for (uint64_t radix = max_u64(2, model.items), power = radix; power <= 20000; power *= radix)
            check_around(&lineup, power);
    }
}

static bool has_turn(const case_t *c, size_t place, size_t turn)
{
    const char *name = c->algorithm->name;
    if (is_thorough_on_device())
        return (has_word("tuned atomic cub", name) && c->problem.primitive != SCAN_INCLUSIVE + turn % 2) ||
               place % 9 == turn % 9;
    if (strcmp(name, "tuned") == 0)
        return c->problem.primitive == turn % PRIMITIVE_COUNT;
    return strcmp(name, "atomic") == 0 || place % 18 == 2 * turn % 18;
}

// Each type and operator meets `tuned`, and in turn each of the other algorithms, in a seeded random shape.
static void every_type_and_operator(void **state)
{
    (void)state;
    static const shape_t shapes[] = {{1, 1}, {7, 1}, {32, 1}, {48, 1}, {100, 1}, {256, 1}, {32, 8}, {5, 13}};
    size_t turn = 0;
    for (unsigned pair = 0; pair < BASIC_TYPE_COUNT * BASIC_OP_COUNT; pair++) {
        case_t model = make_case("tuned", REDUCE, pair / BASIC_OP_COUNT, pair % BASIC_OP_COUNT, 0);
        if (!op_takes(model.problem.op, model.problem.in) ||
            !(is_thorough_on_device() || is_in_covering_set(pair / BASIC_OP_COUNT, pair % BASIC_OP_COUNT, 0)))
            continue;
        uint64_t stream = random_at(2, pair);
        model.wg = shapes[random_below(random_at(stream, 0), COUNT_OF(shapes))];
        model.items = 1 + (unsigned)random_below(random_at(stream, 1), 8);
        model.banks = 1U << random_below(random_at(stream, 2), 6);
        model.in_place = pair % 5 == 0;
        lineup_t all = line_up_all(model), chosen = {0};
        for (size_t i = 0; i < all.count; i++)
            if (has_turn(&all.cases[i], i, turn))
                chosen.cases[chosen.count++] = all.cases[i];
        turn++;
        check_at(&chosen, 0, 0);
        for (uint64_t draw = 3; draw < 7; draw++)
            check_at(&chosen, random_below(random_at(stream, draw), UINT64_C(1) << (3 * draw - 3)),
                     draw % 2 * random_at(stream, 10 + draw) % 20);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_round_every_tile_and_pass_boundary),
        cmocka_unit_test(every_type_and_operator),
    };
    return run_on_devices(argc, argv, tests, COUNT_OF(tests));
}
