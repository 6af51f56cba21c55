// The built-in algorithms on a device. Building a kernel costs far more than running it, so each build is
// run at many sizes, and the builds are chosen to cover the axes in pairs.
#include "on_device.h"

typedef struct {
    case_t cases[64];
    size_t count;
} lineup_t;

// The device lacks something, or the algorithm is not defined for the operator.
static bool may_skip(const case_t *c)
{
    plan_t plan;
    bool is_reference = c->algorithm->traits & IS_REFERENCE;
    bool runs_anywhere = has_word("global tuned", c->algorithm->name) && !c->params &&
                         (c->type->id != TYPE_F64 || device.has_f64);
    return is_reference || (!runs_anywhere && make_plan(c, &device, &plan, &fault) == STATUS_LIMIT);
}

static void check_at(lineup_t *lineup, uint64_t n, uint64_t offset)
{
    for (size_t i = 0; i < lineup->count; i++) {
        lineup->cases[i].n = n;
        lineup->cases[i].offset = offset;
    }
    const entry_t *entries = run_cases(lineup->cases, lineup->count, GENERATOR_RANDOM);
    for (size_t i = 0; i < lineup->count; i++) {
        assert_right(&entries[i], may_skip(&lineup->cases[i]));
        // Our tuned kernels add in a fixed order.
        if (entries[i].status == STATUS_OK && strcmp(entries[i].c.algorithm->name, "tuned") == 0)
            assert_true(entries[i].repeatable);
    }
}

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
        for (model.primitive = REDUCE; model.primitive < BASELINE; model.primitive++)
            if (!(model.algorithm->traits & IS_BASELINE) && planner_for(model.algorithm, model.primitive))
                lineup.cases[lineup.count++] = model;
    return lineup;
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

// Each type and operator meets `tuned`, and in turn each of the other algorithms, in a seeded random shape.
static void every_type_and_operator(void **state)
{
    (void)state;
    static const shape_t shapes[] = {{1, 1}, {7, 1}, {32, 1}, {48, 1}, {100, 1}, {256, 1}, {32, 8}, {5, 13}};
    size_t turn = 0;
    for (unsigned pair = 0; pair < TYPE_COUNT * OP_COUNT; pair++) {
        case_t model = make_case("tuned", REDUCE, pair / OP_COUNT, pair % OP_COUNT, 0);
        if (!op_takes(model.op, model.type))
            continue;
        uint64_t stream = random_at(2, pair);
        model.wg = shapes[random_below(random_at(stream, 0), COUNT_OF(shapes))];
        model.items = 1 + (unsigned)random_below(random_at(stream, 1), 8);
        model.banks = 1U << random_below(random_at(stream, 2), 6);
        model.in_place = pair % 5 == 0;
        lineup_t all = line_up_all(model), chosen = {0};
        for (size_t i = 0; i < all.count; i++) {
            const case_t *c = &all.cases[i];
            bool always =
                has_word("tuned atomic cub", c->algorithm->name) && c->primitive != SCAN_INCLUSIVE + turn % 2;
            if (always || i % 7 == turn % 7)
                chosen.cases[chosen.count++] = *c;
        }
        turn++;
        check_at(&chosen, 0, 0);
        for (uint64_t draw = 3; draw < 7; draw++)
            check_at(&chosen, random_below(random_at(stream, draw), UINT64_C(1) << (3 * draw - 3)),
                     random_at(stream, 10 + draw) % 20);
    }
}

// Tiles this small reach every boundary of the tuned designs at small n, on any device that has them.
static void tuned_designs_round_their_boundaries(void **state)
{
    (void)state;
    static const char *const designs[] = {
        "design=strips workers=64 rows=2 window=2 ahead=3 groups=1",
        "design=ring workers=64 rows=1 stages=2",
        "design=chunks rows=128 window=3",
        "design=global",
    };
    static const struct {
        type_id_t type;
        op_id_t op;
    } problems[] = {{TYPE_U8, OP_SUM}, {TYPE_F32, OP_SUM}, {TYPE_U64, OP_AFFINE}};
    for (size_t i = 0; i < COUNT_OF(problems); i++) {
        lineup_t lineup = {0};
        for (size_t variant = 0; variant < 2 * COUNT_OF(designs); variant++) {
            case_t *c = &lineup.cases[lineup.count++];
            *c = make_case("tuned", variant % 2 ? SCAN_INCLUSIVE + i % 2 : REDUCE, problems[i].type,
                           problems[i].op, 0);
            c->params = designs[variant / 2];
            c->in_place = i == 1;
        }
        uint64_t tile = 2048 / types[problems[i].type].bytes;
        static const uint64_t tile_counts[] = {1, 2, 3, 4, 7, 64, 65, 66, 129, 132, 700};
        for (size_t k = 0; k < COUNT_OF(tile_counts); k++) {
            check_around(&lineup, tile_counts[k] * tile);
            check_at(&lineup, tile_counts[k] * tile - k % 2, 1 + k);
        }
        for (uint64_t n = 0; n < 20; n++)
            check_at(&lineup, n, n * 7 % 16);
    }
}

static void tuned_at_the_sizes_where_it_changes_shape(void **state)
{
    (void)state;
    for (type_id_t type = TYPE_F32; type <= TYPE_F64; type++) {
        lineup_t lineup = {{make_case("tuned", REDUCE, type, OP_SUM, 0),
                            make_case("tuned", SCAN_EXCLUSIVE, type, OP_SUM, 0)},
                           2};
        for (unsigned power = 10; power <= (device.is_gpu ? 26 : 22); power++)
            check_at(&lineup, (UINT64_C(1) << power) + 1, 0);
    }
}

static void a_hundred_launches_with_new_data_leave_nothing_stale(void **state)
{
    restart(state);
    settings.repeats = 100;
    lineup_t lineup = {{make_case("tuned", REDUCE, TYPE_I32, OP_SUM, 0),
                        make_case("tuned", SCAN_INCLUSIVE, TYPE_I32, OP_SUM, 0),
                        make_case("tuned", SCAN_INCLUSIVE, TYPE_I32, OP_SUM, 0),
                        make_case("atomic", REDUCE, TYPE_I32, OP_SUM, 0)},
                       4};
    lineup.cases[2].params = device.is_gpu ? "design=ring" : "design=strips";
    check_at(&lineup, 1 << 20, 0);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_round_every_tile_and_pass_boundary),
        cmocka_unit_test(every_type_and_operator),
        cmocka_unit_test(tuned_designs_round_their_boundaries),
        cmocka_unit_test(tuned_at_the_sizes_where_it_changes_shape),
        cmocka_unit_test(a_hundred_launches_with_new_data_leave_nothing_stale),
    };
    return run_on_devices(argc, argv, tests, COUNT_OF(tests));
}
