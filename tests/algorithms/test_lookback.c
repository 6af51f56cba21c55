// `lookback`, with its work-groups in orders that a device is free to choose.
#include "on_device.h"

// Each of these goes in front of the kernel's own text, and changes which tile a group takes.
#define TILE_IS(expression)                                        \
    "#include \"core/portability.cl\"\n"                           \
    "FUNCTION ulong altered_id(void) { return " expression "; }\n" \
    "#undef GROUP_ID\n#define GROUP_ID altered_id()\n"

// Set before the worker starts, which then has its own copies.
static const char *prelude;
static uint64_t epochs_before;

static status_t plan_altered(const case_t *c, const device_facts_t *facts, plan_t *plan, fault_t *why)
{
    static char source[1024];
    TRY(find_algorithm("lookback")->scan(c, facts, plan, why));
    snprintf(source, sizeof source, "%s#include \"%s\"\n", prelude, plan->program.file);
    plan->program.file = "altered.cl";
    plan->program.source = source;
    for (unsigned i = 0; i < plan->steps[0].argument_count; i++)
        if (plan->steps[0].arguments[i].area == AREA_EPOCH)
            plan->steps[0].arguments[i].value = epochs_before;
    return STATUS_OK;
}

static void alter(void **state, const char *text, uint64_t epochs)
{
    restart(state);
    if (!device.has_atomics_64)
        skip();
    prelude = text;
    epochs_before = epochs;
}

// A float sum that repeats shows that the bits do not depend on which flags were found, or on who made a
// total.
static void check(type_id_t type, op_id_t op, bool in_place, uint64_t n)
{
    static const algorithm_t altered = {"altered", NULL, plan_altered, TAKES_SHAPE, .ways = 1};
    case_t c = make_case("lookback", SCAN_INCLUSIVE, type, op, n);
    c.algorithm = &altered;
    c.wg.x = 48;
    c.in_place = in_place && device.has_device_fence;
    const outcome_t *entry = run_cases(&c, 1, GENERATOR_RANDOM);
    assert_right(entry, false);
    assert_true(entry->repeatable);
}

// There are more groups than the device holds at once, so the first to run wait for groups that cannot start.
static void groups_may_run_in_reverse(void **state)
{
    alter(state, TILE_IS("GROUP_COUNT - 1 - GROUP_ID"), 0);
    uint64_t n = device.is_gpu ? 3000001 : 100001;
    check(TYPE_F32, OP_SUM, false, n);
    check(TYPE_U64, OP_AFFINE, true, n);
}

// The first tile's group runs last, long after others have totalled its tile for it.
static void a_tile_may_post_late(void **state)
{
    alter(state, TILE_IS("(GROUP_ID + 1) % GROUP_COUNT"), 0);
    check(TYPE_F32, OP_SUM, true, device.is_gpu ? 3000001 : 100001);
}

static void the_epoch_may_wrap(void **state)
{
    alter(state, "", UINT32_MAX - 3);
    settings.repeats = 5; // so that new data meets epochs 2^32 - 1, 0 and 1
    check(TYPE_U64, OP_SUM, false, 100001);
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
