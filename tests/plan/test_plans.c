// Plans are data, so they are tested with no device.
#include "fake_backend.h"
#include "plan/executor.h"
#include "plan/planning.h"
#include "support.h"

static plan_t plan;

static status_t plan_on(device_facts_t device, case_t c)
{
    return make_plan(&c, &device, &plan, &fault);
}

static void a_scan_by_tiles_adds_a_pass_at_each_power_of_the_tile(void **state)
{
    (void)state;
    static const uint64_t expected[][2] = {{0, 1}, {1024, 1}, {1025, 3}, {1 << 20, 3}, {(1 << 20) + 1, 5}};
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        assert_ok(
            plan_on(invented_cpu(), make_case("local", SCAN_INCLUSIVE, TYPE_U32, OP_SUM, expected[i][0])));
        assert_int_equal(plan.step_count, expected[i][1]);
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

static void the_ring_runs_only_where_there_are_bulk_copies(void **state)
{
    (void)state;
    device_facts_t device = invented_hopper(BACKEND_CUDA);
    case_t c = make_case("tuned", SCAN_INCLUSIVE, TYPE_U32, OP_SUM, 1 << 28);
    assert_ok(plan_on(device, c));
    assert_true(strstr(plan.program.file, "ring") && plan.steps[0].groups == device.compute_units);
    device.has_bulk_copies = false;
    assert_ok(plan_on(device, c));
    assert_null(strstr(plan.program.file, "ring"));
}

static void without_hides_features_from_our_kernels_alone(void **state)
{
    (void)state;
    device_facts_t whole = invented_hopper(BACKEND_OPENCL), bare = whole;
    restrict_device(&bare, WITHOUT_VENDOR | WITHOUT_ATOMICS_64);
    assert_fails(plan_on(bare, make_case("shuffle", REDUCE, TYPE_U32, OP_SUM, 9)), STATUS_LIMIT,
                 "no sub-group shuffles");
    assert_fails(plan_on(bare, make_case("lookback", SCAN_INCLUSIVE, TYPE_U32, OP_SUM, 9)), STATUS_LIMIT,
                 "64-bit atomics");
    assert_ok(plan_on(bare, make_case("local", REDUCE, TYPE_U32, OP_SUM, 9)));
    assert_string_equal(plan.choices.params, "without=vendor,atomics-64");
    assert_int_equal(facts_for(&plan, &bare).ptx_level, 0);
    assert_true(runs_by_default(find_algorithm("shuffle-emulated"), &bare));
    assert_false(runs_by_default(find_algorithm("shuffle-emulated"), &whole));

    assert_ok(plan_on(bare, make_case("read", REDUCE, TYPE_U32, OP_SUM, 1 << 20)));
    assert_null(strstr(plan.choices.params, "without"));
    assert_int_equal(facts_for(&plan, &bare).warp_width, 32);
}

// Another maker's compiler would refuse the build option that the limit becomes.
static void only_nvidias_opencl_is_given_a_register_limit(void **state)
{
    (void)state;
    device_facts_t device = invented_hopper(BACKEND_OPENCL);
    case_t c = make_case("tuned", SCAN_INCLUSIVE, TYPE_U32, OP_SUM, 1 << 26);
    assert_ok(plan_on(device, c));
    static const char definition[] = "#define " REGISTER_LIMIT_NAME " ";
    assert_contains(plan.program.defines, definition);
    unsigned long registers =
        strtoul(strstr(plan.program.defines, definition) + strlen(definition), NULL, 10);
    assert_in_range(registers, 16, 255);                    // what NVIDIA's compiler takes
    assert_true(registers * plan.choices.wg.x <= 64 * KIB); // a multiprocessor's
    restrict_device(&device, WITHOUT_VENDOR);
    assert_ok(plan_on(device, c));
    assert_null(strstr(plan.program.defines, REGISTER_LIMIT_NAME));
    assert_ok(plan_on(invented_hopper(BACKEND_CUDA), c));
    assert_null(strstr(plan.program.defines, REGISTER_LIMIT_NAME));
}

static void in_place_lookback_needs_a_fence(void **state)
{
    (void)state;
    device_facts_t device = invented_hopper(BACKEND_OPENCL);
    case_t c = make_case("lookback", SCAN_INCLUSIVE, TYPE_U32, OP_SUM, 9);
    c.in_place = true;
    assert_ok(plan_on(device, c));
    restrict_device(&device, WITHOUT_VENDOR);
    assert_fails(plan_on(device, c), STATUS_LIMIT, "fence");
}

static execution_t execution;

static void sizes_share_a_program(void **state)
{
    (void)state;
    executor_t executor = {&fake_backend, .facts = invented_cpu()};
    fake = (fake_t){0};
    for (uint64_t n = 1024; n <= 1025; n++) {
        case_t c = make_case("local", SCAN_INCLUSIVE, TYPE_U32, OP_SUM, n);
        assert_ok(executor_prepare(&executor, &c, &execution, &fault));
        assert_ok(enqueue_run(&executor, &execution, &fault));
    }
    assert_int_equal(fake.builds, 1);
    assert_int_equal(fake.launches, 1 + 3);
    executor_close(&executor);
}

static void a_kernels_own_limit_brings_a_smaller_shape_or_is_named(void **state)
{
    (void)state;
    fake = (fake_t){.work_group_limit = 96};
    executor_t executor = {&fake_backend, .facts = invented_hopper(BACKEND_CUDA)};
    for (primitive_t primitive = 0; primitive < PRIMITIVE_COUNT; primitive++) {
        case_t c = make_case("tuned", primitive, TYPE_U32, OP_SUM, 1 << 28);
        assert_ok(executor_prepare(&executor, &c, &execution, &fault));
        assert_in_range(execution.plan.choices.wg.x, 1, 96);
        assert_int_equal(execution.plan.choices.wg.x % executor.facts.warp_width, 0);
    }
    case_t c = make_case("local", REDUCE, TYPE_U32, OP_SUM, 1000);
    assert_fails(executor_prepare(&executor, &c, &execution, &fault), STATUS_LIMIT,
                 "a work-group of 256 exceeds this kernel's limit of 96");
    c.wg.x = 96;
    assert_ok(executor_prepare(&executor, &c, &execution, &fault));
    executor_close(&executor);
}

static PLANNER(plan_long_launch)
{
    (void)device, (void)fault;
    LAUNCH(plan, "kernel", 1, INPUT);
    for (uint64_t i = 1; i < c->problem.n; i++)
        append_argument(plan, NUMBER(i));
    return STATUS_OK;
}

static void a_launch_with_too_many_arguments_is_refused(void **state)
{
    (void)state;
    case_t c = make_case("local", REDUCE, TYPE_U32, OP_SUM, MAX_ARGUMENTS - 1);
    c.algorithm = &(algorithm_t){"long", plan_long_launch, .ways = 1};
    assert_ok(plan_on(invented_cpu(), c));
    c.problem.n++;
    assert_fails(plan_on(invented_cpu(), c), STATUS_FAILED, "a launch has more than");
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
    unsigned planned[32] = {0};
    assert_true(algorithm_count <= COUNT_OF(planned));
    for (uint64_t i = 0; i < 20000; i++) {
        uint64_t stream = random_at(11, i);
#define DRAW(index, limit) random_below(random_at(stream, index), limit)
        const device_facts_t *device = &devices[i % COUNT_OF(devices)];
        case_t c = make_case(algorithms[DRAW(0, algorithm_count)].name, DRAW(1, PRIMITIVE_COUNT),
                             DRAW(2, TYPE_COUNT), DRAW(3, OP_COUNT), random_at(stream, 4) >> DRAW(5, 64));
        c.wg = (shape_t){1 + (unsigned)DRAW(6, 1 << DRAW(7, 12)), 1 + (unsigned)DRAW(8, 2)};
        c.items = 1 + (unsigned)DRAW(9, 1 << DRAW(10, 6));
        static const layout_spec_t hundreds = {.least = 100, .most = 100};
        if (c.algorithm->traits & IS_FOR_SEGMENTS)
            c.problem.layout = (layout_t){LAYOUT_OFFSETS, c.problem.n / 100 + 1, .spec = &hundreds};
        status_t status = plan_on(*device, c);
        if (status != STATUS_OK) {
            assert_int_equal(status, STATUS_LIMIT);
            bool is_tuned = strcmp(c.algorithm->name, "tuned") == 0;
            assert_false(is_tuned && op_takes(c.problem.op, c.problem.in) &&
                         c.problem.n < device->memory_bytes / 8);
            continue;
        }
        planned[c.algorithm - algorithms]++;
        for (const step_t *step = plan.steps; step < plan.steps + plan.step_count; step++) {
            assert_true(step->kind != COMMAND_KERNEL ||
                        (step->groups >= 1 && step->groups <= device->max_groups));
            for (unsigned k = 0; k < step->argument_count; k++)
                assert_true(step->arguments[k].area != AREA_SCRATCH ||
                            step->arguments[k].value < plan.scratch_bytes);
        }
    }
    for (size_t i = 0; i < algorithm_count; i++)
        if (!(algorithms[i].traits & IS_REFERENCE)) // which a build may lack
            assert_in_range(planned[i], 50, 20000);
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
        cmocka_unit_test(the_ring_runs_only_where_there_are_bulk_copies),
        cmocka_unit_test(without_hides_features_from_our_kernels_alone),
        cmocka_unit_test(only_nvidias_opencl_is_given_a_register_limit),
        cmocka_unit_test(in_place_lookback_needs_a_fence),
        cmocka_unit_test(sizes_share_a_program),
        cmocka_unit_test(a_kernels_own_limit_brings_a_smaller_shape_or_is_named),
        cmocka_unit_test(a_launch_with_too_many_arguments_is_refused),
        cmocka_unit_test(an_atomic_float_sum_keeps_its_chains_short),
        cmocka_unit_test(random_cases_have_a_plan_within_bounds_or_a_limit),
        cmocka_unit_test(the_source_does_not_depend_on_n),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
