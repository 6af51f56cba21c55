// The kernel library with an input, a state and an output of three different types.
#include "base/embedded.h"
#include "on_device.h"
#include "plan/executor.h"

// One text serves the device and the host. Its state has 160 bits, does not commute, and uses the index.
#define ON_BOTH(...) \
    __VA_ARGS__      \
    static const char wide_text[] = #__VA_ARGS__;
#define OPERATOR static
typedef uint64_t in_t, out_t;

// clang-format off
ON_BOTH(
typedef struct { unsigned a, b, c, d, weighted; } state_t;

OPERATOR state_t identity(void) { state_t none = {1, 0, 0, 1, 0}; return none; }

OPERATOR state_t lift(in_t value, long index)
{
    state_t one = {(unsigned)value, 1, 1, 0, ((unsigned)value + 1) * (unsigned)index};
    return one;
}

OPERATOR state_t combine(state_t x, state_t y)
{
    state_t both = {x.a * y.a + x.b * y.c, x.a * y.b + x.b * y.d, x.c * y.a + x.d * y.c, x.c * y.b + x.d * y.d,
                    x.weighted + y.weighted};
    return both;
}

OPERATOR out_t finish(state_t s)
{
    return (out_t)((unsigned long)(s.a ^ s.d) << 32 | (s.a + 3 * s.b + 5 * s.c + 7 * s.d + s.weighted));
}
)
// clang-format on

static unsigned wide_bytes(const op_t *op, const type_t *in, const type_t *out)
{
    (void)op, (void)in, (void)out;
    return sizeof(state_t);
}

static const op_t wide = {"wide", OP_COUNT, .kernel_text = wide_text, .state_bytes = wide_bytes,
                          .path = "wide.h"};

static void check_outputs(const problem_t *problem, const void *in, const void *out)
{
    state_t running = identity();
    bits_t sum = 0, mask = all_bits(problem->out);
    for (uint64_t i = 0; i <= problem->n; i++) {
        bits_t expected = (problem->op == &wide ? finish(running) : sum) & mask; // of the first i
        if (problem->primitive == REDUCE           ? i == problem->n
            : problem->primitive == SCAN_INCLUSIVE ? i > 0
                                                   : i < problem->n) {
            uint64_t place = problem->primitive == REDUCE ? 0 : i - (problem->primitive == SCAN_INCLUSIVE);
            assert_int_equal(element_at(problem->out, out, place), expected);
        }
        bits_t next = i < problem->n ? element_at(problem->in, in, i) : 0;
        running = combine(running, lift(next, (long)i));
        sum += next;
    }
}

static region_t make_region(const executor_t *executor, uint64_t offset, uint64_t bytes)
{
    region_t region = {{NULL, offset}, bytes};
    assert_ok(
        executor->backend->allocate(executor->device, offset + bytes + 16, &region.start.buffer, &fault));
    assert_ok(executor->backend->fill(executor->device, (place_t){region.start.buffer, 0}, 0,
                                      offset + bytes + 16, &fault));
    return region;
}

static void check_case(executor_t *executor, const case_t *c)
{
    static execution_t execution;
    const backend_t *backend = executor->backend;
    assert_ok(executor_prepare(executor, c, &execution, &fault));
    operand_t input = operand_of(&c->problem, ROLE_INPUT), output = operand_of(&c->problem, ROLE_OUTPUT);
    region_t from = make_region(executor, c->offset * input.type->bytes, input.bytes),
             to = make_region(executor, c->offset * output.type->bytes, output.bytes),
             scratch = make_region(executor, 0, execution.plan.scratch_bytes),
             state = make_region(executor, 0, execution.plan.state_bytes);
    execution.binding = (binding_t){
        .operands = {[ROLE_INPUT] = from, [ROLE_OUTPUT] = to}, .scratch = scratch, .state = state};

    void *in = allocate_zeroed(input.bytes, 1), *out = allocate_zeroed(output.bytes, 1);
    for (uint64_t seed = 1; seed <= 2; seed++) { // the second run meets the first one's tile status
        for (uint64_t i = 0; i < input.count; i++)
            set_element(input.type, in, i, random_at(seed, i));
        assert_ok(backend->write(executor->device, from.start, in, from.bytes, &fault));
        assert_ok(enqueue_run(executor, &execution, &fault));
        assert_ok(backend->read(executor->device, to.start, out, to.bytes, &fault));
        check_outputs(&c->problem, in, out);
    }
    free(in);
    free(out);
    const region_t regions[] = {from, to, scratch, state};
    for (size_t i = 0; i < COUNT_OF(regions); i++)
        backend->release(executor->device, regions[i].start.buffer);
}

static void check_design(const char *params, unsigned without, primitive_t primitive, type_id_t in,
                         type_id_t out, const op_t *op)
{
    executor_t executor = {backends[device.backend], device};
    assert_ok(executor.backend->open(&executor.facts, &executor.device, &fault));
    restrict_device(&executor.facts, without);
    case_t c = make_case("tuned", primitive, in, OP_SUM, 100003);
    c.problem.out = &types[out];
    c.problem.op = op;
    c.params = params;
    for (c.offset = 0; c.offset <= 3; c.offset += 3)
        check_case(&executor, &c);
    executor_close(&executor);
}

// With no patience, groups compute each other's totals and carries.
static void strips_take_a_wide_state(void **state)
{
    (void)state;
    const char *patient = "design=strips workers=64 rows=2 window=1 patience=50";
    const char *impatient = "design=strips workers=64 rows=2 window=1 patience=0";
    check_design(impatient, 0, SCAN_EXCLUSIVE, TYPE_U64, TYPE_U16, &wide);
    check_design(patient, 0, REDUCE, TYPE_U8, TYPE_U64, &wide);
    if (!is_thorough_on_device())
        return;
    check_design(patient, 0, SCAN_INCLUSIVE, TYPE_U8, TYPE_U64, &wide);
    check_design(patient, WITHOUT_VENDOR | WITHOUT_ATOMICS_64, SCAN_EXCLUSIVE, TYPE_U16, TYPE_U32, &wide);
}

static void the_other_designs_take_a_wide_state(void **state)
{
    (void)state;
    if (device.is_gpu && !device.has_bulk_copies)
        skip();
    if (device.is_gpu) {
        check_design("design=ring workers=64 rows=1 stages=2", 0, SCAN_INCLUSIVE, TYPE_U32, TYPE_I32, &wide);
        return;
    }
    check_design("design=chunks rows=128", 0, SCAN_INCLUSIVE, TYPE_U8, TYPE_U64, &wide);
    check_design("design=chunks rows=128", 0, REDUCE, TYPE_U64, TYPE_U16, &wide);
}

static void a_built_in_sum_may_widen(void **state)
{
    (void)state;
    check_design(NULL, 0, SCAN_EXCLUSIVE, TYPE_U8, TYPE_U32, ops[OP_SUM]);
    check_design(NULL, 0, REDUCE, TYPE_U16, TYPE_U64, ops[OP_SUM]);
}

static void check_ladder(const char *names, primitive_t primitive, const op_t *op)
{
    executor_t executor = {backends[device.backend], device};
    assert_ok(executor.backend->open(&executor.facts, &executor.device, &fault));
    for (const algorithm_t *algorithm = algorithms; algorithm < algorithms + algorithm_count; algorithm++) {
        case_t c = make_case(algorithm->name, primitive, TYPE_U8, OP_SUM, 5003);
        c.problem.out = &types[TYPE_U64];
        c.problem.op = op;
        c.wg.x = 32;
        c.items = 2;
        if (has_word(names, algorithm->name))
            check_case(&executor, &c);
    }
    executor_close(&executor);
}

// The scans by tiles, and `atomic`, keep unfinished states in the output, so those can only widen.
static void the_ladder_takes_other_types(void **state)
{
    (void)state;
    check_ladder(device.shuffles ? "global local shuffle" : "global local shuffle-emulated", REDUCE, &wide);
    check_ladder("global reduce-then-scan", SCAN_EXCLUSIVE, &wide);
    check_ladder("local hillis-steele shuffle-emulated", SCAN_INCLUSIVE, ops[OP_SUM]);
    if (device.has_atomics_64) {
        check_ladder("lookback", SCAN_INCLUSIVE, &wide);
        check_ladder("atomic", REDUCE, ops[OP_SUM]);
    }
}

// OpenCL C 1.2 has none. PoCL takes them, but NVIDIA's compiler does not.
static void no_kernel_has_a_variadic_macro(void **state)
{
    (void)state;
    for (const embedded_file_t *file = embedded_files; file->path; file++)
        if (strncmp(file->path, "kernels/", 8) == 0 && ends_with_any_case(file->path, ".cl") &&
            !strstr(file->path, "/user/"))
            assert_null(strstr(embedded_text(file->path), "__VA_ARGS__"));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(strips_take_a_wide_state),     cmocka_unit_test(the_other_designs_take_a_wide_state),
        cmocka_unit_test(a_built_in_sum_may_widen),     cmocka_unit_test(no_kernel_has_a_variadic_macro),
        cmocka_unit_test(the_ladder_takes_other_types),
    };
    skip_optimiser();
    return run_on_devices(argc, argv, tests, COUNT_OF(tests));
}
