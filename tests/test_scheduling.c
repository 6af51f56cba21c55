// The kernels whose work-groups wait for each other, in orders that a device is free to choose.
#include "on_device.h"

// Each of these goes in front of a kernel's own text, and changes which work a group does, or when.
#define PRELUDE "#include \"lib/tile_status.cl\"\n"

static const char in_reverse[] =
    PRELUDE "FUNCTION ulong reversed_id(void) { return GROUP_COUNT - 1 - GROUP_ID; }\n"
            "#undef GROUP_ID\n#define GROUP_ID reversed_id()\n";

// Slot 1 is posted only after far more reads than any waiter's patience allows for.
static const char one_post_late[] =
    PRELUDE "FUNCTION void post_late(status_t status, ulong index, state_t state) {\n"
            "    for (uint reads = 0; index == 1 && reads < 20000; reads++)\n"
            "        if (is_posted(status, load_slot(status, index)) && reads > 2000) break;\n"
            "    post(status, index, state);\n"
            "}\n#define post post_late\n";

// Set before the worker starts, which then has its own copies.
static const char *prelude;
static uint64_t epochs_before;

static status_t plan_altered(const case_t *c, const device_facts_t *facts, plan_t *plan, fault_t *why)
{
    static char source[1024];
    TRY(planner_for(find_algorithm(c->params ? "tuned" : "lookback"), c->problem.primitive)(c, facts, plan,
                                                                                            why));
    snprintf(source, sizeof source, "%s#include \"%s\"\n", prelude, plan->file);
    plan->file = "altered.cl";
    plan->source = source;
    for (unsigned i = 0; i < plan->steps[0].argument_count; i++)
        if (plan->steps[0].arguments[i].area == AREA_EPOCH)
            plan->steps[0].arguments[i].value = epochs_before;
    return STATUS_OK;
}

static const algorithm_t altered = {"altered", plan_altered, plan_altered, TAKES_SHAPE, .contenders = 1};

// `repeatable` shows that a total which another group computed has the very bits of its owner's.
static void check_all_designs(type_id_t type, op_id_t op, bool in_place, uint64_t n)
{
    static const char *const designs[] = {
        NULL,
        "design=strips workers=64 rows=2 window=2 patience=20",
        "design=ring workers=64 rows=1 stages=3",
        "design=chunks rows=128 window=4 patience=20",
        "design=strips workers=64 rows=2 groups=64",
    };
    case_t cases[COUNT_OF(designs)];
    for (size_t i = 0; i < COUNT_OF(designs); i++) {
        cases[i] = make_case("tuned", i + 1 == COUNT_OF(designs) ? REDUCE : SCAN_INCLUSIVE, type, op, n);
        cases[i].algorithm = &altered;
        cases[i].wg.x = 48;
        cases[i].params = designs[i];
        cases[i].in_place = in_place;
    }
    const outcome_t *entries = run_cases(cases, COUNT_OF(cases), GENERATOR_RANDOM);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        bool for_one_kind_of_device = i == 2 || i == 3;
        assert_right(&entries[i], for_one_kind_of_device || !device.has_atomics_64);
        assert_true(entries[i].status != STATUS_OK || entries[i].repeatable);
    }
}

static void alter(void **state, const char *text, uint64_t epochs)
{
    restart(state);
    prelude = text;
    epochs_before = epochs;
}

// There are more groups than the device holds at once, so the first to run wait for groups that cannot start.
static void groups_may_run_in_reverse(void **state)
{
    alter(state, in_reverse, 0);
    uint64_t n = device.is_gpu ? 3000001 : 100001;
    check_all_designs(TYPE_F32, OP_SUM, false, n);
    check_all_designs(TYPE_U64, OP_AFFINE, true, n);
}

static void a_tile_may_post_late(void **state)
{
    alter(state, one_post_late, 0);
    check_all_designs(TYPE_F32, OP_SUM, true, 100001);
}

static void the_epoch_may_wrap(void **state)
{
    alter(state, "", UINT32_MAX - 3);
    settings.repeats = 5; // after two runs on the first input, so new data meets epochs 2^32 - 1, 0 and 1
    check_all_designs(TYPE_U64, OP_SUM, false, 100001);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(groups_may_run_in_reverse),
        cmocka_unit_test(a_tile_may_post_late),
        cmocka_unit_test(the_epoch_may_wrap),
    };
    return run_on_devices(argc, argv, tests, COUNT_OF(tests));
}
