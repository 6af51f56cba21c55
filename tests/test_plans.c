// Plans are data, so they are tested with no device.
#include "support.h"

static plan_t plan;

static status_t plan_on(device_facts_t device, case_t c)
{
    return make_plan(&c, &device, &plan, &fault);
}

static void a_scan_by_tiles_adds_a_pass_at_each_power_of_the_tile(void **state)
{
    (void)state;
    static const uint64_t launches[][2] = {{0, 1}, {1024, 1}, {1025, 3}, {1 << 20, 3}, {(1 << 20) + 1, 5}};
    for (size_t i = 0; i < COUNT_OF(launches); i++) {
        assert_ok(
            plan_on(invented_cpu(), make_case("local", SCAN_INCLUSIVE, TYPE_U32, OP_SUM, launches[i][0])));
        assert_int_equal(plan.step_count, launches[i][1]);
    }
}

static void each_limit_is_named(void **state)
{
    (void)state;
    device_facts_t gpu = invented_hopper(BACKEND_CUDA), cpu = invented_cpu();
    case_t c = make_case("local-padded", SCAN_INCLUSIVE, TYPE_F64, OP_SUM, 1000);
    c.wg = (shape_t){64, 32};
    assert_fails(plan_on(gpu, c), STATUS_LIMIT, "a work-group of 2048 exceeds the device's limit of 1024");
    assert_int_equal(plan.choices.wg.y, 32);
    c.wg = (shape_t){1024, 1};
    c.items = 8;
    assert_fails(plan_on(gpu, c), STATUS_LIMIT, "67576 bytes of local memory; the device's limit is 49152");
    c.wg.x = c.items = 1;
    assert_fails(plan_on(gpu, c), STATUS_LIMIT, "a tile of 1");
    c.items = 2;
    c.problem.n = UINT64_C(1) << 33;
    assert_fails(plan_on(gpu, c), STATUS_LIMIT, "4294967296 work-groups");

    assert_fails(plan_on(cpu, make_case("shuffle", REDUCE, TYPE_U32, OP_SUM, 9)), STATUS_LIMIT,
                 "no sub-group shuffles");
    assert_fails(plan_on(cpu, make_case("cub", REDUCE, TYPE_U32, OP_SUM, 9)), STATUS_LIMIT,
                 "cuda back end only");
    assert_fails(plan_on(gpu, make_case("atomic", REDUCE, TYPE_U64, OP_AFFINE, 9)), STATUS_LIMIT,
                 "commutative");
    assert_fails(plan_on(gpu, make_case("tuned", REDUCE, TYPE_U32, OP_AFFINE, 9)), STATUS_LIMIT, "u64 only");
    cpu.has_f64 = cpu.has_atomics_64 = false;
    assert_fails(plan_on(cpu, make_case("tuned", REDUCE, TYPE_F64, OP_SUM, 9)), STATUS_LIMIT,
                 "double precision");
    assert_fails(plan_on(cpu, make_case("atomic", REDUCE, TYPE_U64, OP_SUM, 9)), STATUS_LIMIT,
                 "64-bit atomics");
}

static void global_and_tuned_need_no_local_memory(void **state)
{
    (void)state;
    device_facts_t device = invented_hopper(BACKEND_CUDA);
    device.local_bytes = device.dynamic_local_bytes = 0;
    for (primitive_t primitive = REDUCE; primitive < BASELINE; primitive++) {
        assert_ok(plan_on(device, make_case("global", primitive, TYPE_U32, OP_SUM, 1 << 28)));
        assert_ok(plan_on(device, make_case("tuned", primitive, TYPE_U32, OP_SUM, 1 << 28)));
        assert_fails(plan_on(device, make_case("local", primitive, TYPE_U32, OP_SUM, 1 << 28)), STATUS_LIMIT,
                     "local memory");
    }
}

static void the_ring_runs_only_where_all_its_blocks_are_sure_to_be_resident(void **state)
{
    (void)state;
    device_facts_t device = invented_hopper(BACKEND_CUDA);
    case_t c = make_case("tuned", SCAN_INCLUSIVE, TYPE_U32, OP_SUM, 1 << 28);
    assert_ok(plan_on(device, c));
    assert_true(strstr(plan.file, "ring") && plan.cooperative &&
                plan.steps[0].groups == device.compute_units);
    device.has_cooperative_launch = false;
    assert_ok(plan_on(device, c));
    assert_null(strstr(plan.file, "ring"));
}

static void an_atomic_float_sum_keeps_its_chains_short(void **state)
{
    (void)state;
    case_t c = make_case("atomic", REDUCE, TYPE_F32, OP_SUM, 1 << 30);
    c.wg.x = c.items = 1;
    assert_ok(plan_on(invented_cpu(), c));
    assert_in_range(plan.depth, 256, 1024);
}

static void random_cases_have_a_plan_within_bounds_or_a_limit(void **state)
{
    (void)state;
    const device_facts_t devices[] = {invented_hopper(BACKEND_CUDA), invented_hopper(BACKEND_OPENCL),
                                      invented_cpu()};
    for (uint64_t i = 0; i < 20000; i++) {
        uint64_t stream = random_at(11, i);
#define DRAW(index, limit) random_below(random_at(stream, index), limit)
        const device_facts_t *device = &devices[i % COUNT_OF(devices)];
        case_t c = make_case(algorithms[DRAW(0, algorithm_count)].name, DRAW(1, PRIMITIVE_COUNT),
                             DRAW(2, TYPE_COUNT), DRAW(3, OP_COUNT), random_at(stream, 4) >> DRAW(5, 64));
        c.wg = (shape_t){1 + (unsigned)DRAW(6, 1 << DRAW(7, 12)), 1 + (unsigned)DRAW(8, 2)};
        c.items = 1 + (unsigned)DRAW(9, 1 << DRAW(10, 6));
        status_t status = plan_on(*device, c);
        if (status != STATUS_OK) {
            assert_int_equal(status, STATUS_LIMIT);
            bool is_tuned = strcmp(c.algorithm->name, "tuned") == 0;
            assert_false(is_tuned && op_takes(c.problem.op, c.problem.in) &&
                         c.problem.n < device->memory_bytes / 8);
            continue;
        }
        for (const step_t *step = plan.steps; step < plan.steps + plan.step_count; step++) {
            assert_true(step->kind != COMMAND_KERNEL ||
                        (step->groups >= 1 && step->groups <= device->max_groups));
            for (unsigned k = 0; k < step->argument_count; k++)
                assert_true(step->arguments[k].area != AREA_SCRATCH ||
                            step->arguments[k].value < plan.scratch_bytes);
        }
    }
}

static void the_source_does_not_depend_on_n(void **state)
{
    (void)state;
    device_facts_t device = invented_cpu();
    text_t sources[2] = {{0}};
    for (size_t i = 0; i < 2; i++) {
        assert_ok(
            plan_on(device, make_case("local-padded", SCAN_INCLUSIVE, TYPE_U32, OP_SUM, i ? 1 << 30 : 5)));
        assert_ok(assemble_source(&plan, &device, &sources[i], &fault));
    }
    assert_string_equal(sources[0].chars, sources[1].chars);
    assert_contains(sources[0].chars, "#define BANKS 32\n");
    assert_null(strstr(sources[0].chars, "#include"));
    text_free(&sources[0]);
    text_free(&sources[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_scan_by_tiles_adds_a_pass_at_each_power_of_the_tile),
        cmocka_unit_test(each_limit_is_named),
        cmocka_unit_test(global_and_tuned_need_no_local_memory),
        cmocka_unit_test(the_ring_runs_only_where_all_its_blocks_are_sure_to_be_resident),
        cmocka_unit_test(an_atomic_float_sum_keeps_its_chains_short),
        cmocka_unit_test(random_cases_have_a_plan_within_bounds_or_a_limit),
        cmocka_unit_test(the_source_does_not_depend_on_n),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
