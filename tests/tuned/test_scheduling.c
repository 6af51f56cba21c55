// The kernels whose work-groups wait for each other, in orders that a device is free to choose.
#include "on_device.h"

// Each of these goes in front of a kernel's own text, and changes which work a group does, or when.
#define PRELUDE "#include \"grid/tile_status.cl\"\n"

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
    TRY(planner_for(find_algorithm("tuned"), c->problem.primitive)(c, facts, plan, why));
    plan->program.source = intern("%s#include \"%s\"\n", prelude, plan->program.file);
    plan->program.file = "altered.cl";
    for (step_t *step = plan->steps; step < plan->steps + plan->step_count; step++)
        for (unsigned i = 0; i < step->argument_count; i++)
            if (step->arguments[i].area == AREA_EPOCH)
                step->arguments[i].value = epochs_before;
    return STATUS_OK;
}

// Only under this name is every output compared in full, and so given a digest.
static const algorithm_t altered = {"tuned", plan_altered, plan_altered, TAKES_PARAMS, .ways = 1};

// `repeatable` shows that a total which another group computed has the very bits of its owner's.
static void check_all_designs(type_id_t type, op_id_t op, bool in_place, uint64_t n)
{
    case_t cases[3];
    size_t count = 0;
    for (; count < COUNT_OF(cases); count++) {
        cases[count] = make_case("tuned", count == 0 ? REDUCE : SCAN_INCLUSIVE, type, op, n);
        cases[count].algorithm = &altered;
        cases[count].in_place = in_place;
    }
    cases[0].params = "design=strips workers=64 rows=2 groups=64";
    cases[1].params = "design=strips workers=64 rows=2 window=2 patience=20";
    cases[2].params = device.is_gpu ? "design=ring workers=64 rows=1 stages=3"
                                    : "design=chunks rows=128 window=4 patience=20";
    count -= device.is_gpu && !device.has_bulk_copies;
    const outcome_t *outcomes = run_cases(cases, count, GENERATOR_RANDOM);
    for (size_t i = 0; i < count; i++) {
        assert_right(&outcomes[i], false);
        assert_true(outcomes[i].repeatable);
    }
}

static void alter(void **state, const char *text, uint64_t epochs, unsigned without)
{
    restart(state);
    restrict_device(&device, without);
    prelude = text;
    epochs_before = epochs;
}

// There are more groups than the device holds at once, so the first to run wait for groups that cannot start.
static void groups_may_run_in_reverse(void **state)
{
    uint64_t n = device.is_gpu ? 3000001 : 100001;
    alter(state, in_reverse, 0, 0);
    check_all_designs(TYPE_F32, OP_SUM, false, n);
    if (!is_thorough_on_device())
        return;
    check_all_designs(TYPE_U64, OP_AFFINE, true, n);
    alter(state, in_reverse, 0, WITHOUT_VENDOR | WITHOUT_ATOMICS_64);
    check_all_designs(TYPE_F32, OP_SUM, false, n);
    alter(state, in_reverse, 0, WITHOUT_VENDOR);
    device.has_device_fence = false;
    check_all_designs(TYPE_F32, OP_SUM, true, n);
}

static void a_tile_may_post_late(void **state)
{
    alter(state, one_post_late, 0, 0);
    check_all_designs(TYPE_F32, OP_SUM, true, 100001);
}

// 32-bit status words keep 16 bits of the epoch, which wrap here too.
static void the_epoch_may_wrap(void **state)
{
    for (int narrow = !is_thorough_on_device(); narrow <= 1; narrow++) {
        alter(state, "", UINT32_MAX - 3, narrow ? WITHOUT_ATOMICS_64 : 0);
        settings.repeats = 5; // after two runs on the first input, so new data meets epochs 2^32 - 1, 0 and 1
        check_all_designs(TYPE_U64, OP_SUM, false, 100001);
    }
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
