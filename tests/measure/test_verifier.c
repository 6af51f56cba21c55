// Deliberately wrong kernels, which must be rejected, each for its own reason and at no cost to the others.
#include "on_device.h"
#include "plan/planning.h"

// A correct serial inclusive scan, with places to plant a fault. `calls` counts the runs, from 1.
#define SCAN(before, element, store, after)                                                                \
    "#include \"core/value.cl\"\n"                                                                         \
    "KERNEL scan(ARRAY(value_t, in), ARRAY(value_t, out), ARRAY(value_t, scratch), ARRAY(value_t, kept), " \
    "ulong n, ulong calls) {"                                                                              \
    "SEEK(in); SEEK(out); SEEK(scratch); SEEK(kept); value_t total = IDENTITY; " before ";"                \
    "for (ulong i = 0; i < n; i++) { total = combine(total, " element "); " store "; } " after "; }"
#define RIGHT_STORE "out[i] = total"
#define RIGHT_BUT(after) SCAN("", "in[i]", RIGHT_STORE, after)

static PLANNER(plan_from_source)
{
    (void)device, (void)fault;
    plan->program.file = "planted.cl";
    plan->program.source = c->params;
    plan->choices.wg = (shape_t){1, 1};
    plan->depth = c->problem.n;
    LAUNCH(plan, "scan", 1, INPUT, OUTPUT, reserve_scratch(plan, c->problem.in->bytes),
           reserve_state(plan, c->problem.in->bytes), NUMBER(c->problem.n), EPOCH);
    return STATUS_OK;
}

static const algorithm_t planted = {.name = "planted", .scan = plan_from_source};

// Runs the kernel between two right ones.
static const outcome_t *run_planted(const char *source, type_id_t type, op_id_t op, uint64_t n)
{
    case_t cases[3];
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cases[i] = (case_t){&planted, flat_problem(SCAN_INCLUSIVE, &types[type], ops[op], n),
                            .params = i == 1 ? source : RIGHT_BUT("")};
    const outcome_t *outcomes = run_cases(cases, COUNT_OF(cases), GENERATOR_RANDOM);
    assert_right(&outcomes[0], false);
    assert_right(&outcomes[2], false);
    return &outcomes[1];
}

static void assert_rejected(const char *source, type_id_t type, op_id_t op, uint64_t n, const char *reason)
{
    const outcome_t *outcome = run_planted(source, type, op, n);
    assert_contains(outcome->reason.message, reason);
    assert_int_equal(outcome->status, STATUS_WRONG);
}

static void wrong_outputs_are_rejected(void **state)
{
    (void)state;
    assert_rejected(SCAN("", "in[i]", "out[i] = total + (i == 4500)", ""), TYPE_U32, OP_SUM, 5000,
                    "out[4500] is");
    assert_rejected(SCAN("", "in[i]", "if (i + 1 < n) out[i] = total", ""), TYPE_U32, OP_SUM, 5000,
                    "out[4999] is");
    assert_rejected(SCAN("", "in[i]", "out[i] = (uint)total", ""), TYPE_U64, OP_AFFINE, 9, "out[0] is");
    assert_rejected(SCAN("", "IDENTITY", "out[i] = total = combine(in[i], total)", ""), TYPE_U64, OP_AFFINE,
                    9, "out[1] is");
    assert_rejected(RIGHT_BUT("out[7] = from_bits(0x7fc00000)"), TYPE_F32, OP_SUM, 5000, "out[7] is nan");
}

static void each_float_check_catches_what_the_other_cannot(void **state)
{
    (void)state;
    // One element in 100,000 is far inside the tolerance.
    assert_rejected(SCAN("", "i == 99990 ? 0 : in[i]", RIGHT_STORE, ""), TYPE_F32, OP_SUM, 100000,
                    "small-integers");
    // Small integers need only the top bits of a float.
    assert_rejected(SCAN("", "from_bits(to_bits(in[i]) & 0xffff0000)", RIGHT_STORE, ""), TYPE_F32, OP_SUM,
                    1000, "out[0] is");
    // The least digit of one element in 100,000, and the low half of the last.
    assert_rejected(SCAN("", "from_bits(to_bits(in[i]) & ~1u)", RIGHT_STORE, ""), TYPE_F32, OP_SUM, 100000,
                    "full-width");
    assert_rejected(SCAN("", "i + 1 == n ? (float)in[i] : in[i]", RIGHT_STORE, ""), TYPE_F64, OP_SUM, 100000,
                    "full-width");
}

static void faults_that_uniform_data_would_hide_from_max_are_rejected(void **state)
{
    (void)state;
    assert_rejected(SCAN("", "i + 1 == n ? IDENTITY : in[i]", RIGHT_STORE, ""), TYPE_U32, OP_MAX, 50000,
                    "out[49999] is");
    assert_rejected(SCAN("", "i == 0 ? IDENTITY : in[i]", "out[i] = i ? total : in[0]", ""), TYPE_U32, OP_MAX,
                    50000, "out[1] is");
    assert_rejected(SCAN("", "i / 1024 == 30 ? IDENTITY : in[i]", RIGHT_STORE, ""), TYPE_U8, OP_MAX, 50000,
                    "out[3");
}

static void stray_accesses_are_rejected(void **state)
{
    (void)state;
    assert_rejected(RIGHT_BUT("out[n] = 1"), TYPE_U32, OP_SUM, 100, "wrote past the end of the output");
    assert_rejected(RIGHT_BUT("out[-3] = 1"), TYPE_U32, OP_SUM, 100, "wrote before the start of the output");
    assert_rejected(RIGHT_BUT("scratch[1] = 1"), TYPE_U32, OP_SUM, 100, "wrote past the end of the scratch");
    assert_rejected(RIGHT_BUT("in[42] ^= 1"), TYPE_U32, OP_SUM, 100,
                    "changed its input, first at element 42");
    assert_rejected(RIGHT_BUT("out[n - 1] += in[n]"), TYPE_U32, OP_SUM, 100, "out[99] is");
    assert_rejected(SCAN("total = *scratch", "in[i]", RIGHT_STORE, "*scratch = 0"), TYPE_U32, OP_SUM, 100,
                    "out[0] is");
}

static void damage_that_does_not_recur_leaves_no_case_verified(void **state)
{
    (void)state;
    case_t c = {&planted, flat_problem(SCAN_INCLUSIVE, &types[TYPE_U32], ops[OP_SUM], 100),
                .params = RIGHT_BUT("in[42] ^= calls == 1")};
    const outcome_t *outcome = run_cases(&c, 1, GENERATOR_RANDOM);
    assert_int_equal(outcome->status, STATUS_WRONG);
    assert_contains(outcome->reason.message, "changed the input, and did not do so again");
}

static void a_value_left_from_other_data_is_rejected(void **state)
{
    restart(state);
    settings.repeats = 1;
    assert_rejected(RIGHT_BUT("if (calls == 1) *kept = total; out[n - 1] = *kept"), TYPE_U32, OP_SUM, 100,
                    "--seed 2");
}

static void a_kernel_that_goes_wrong_during_timing_is_rejected(void **state)
{
    restart(state);
    settings.timed = true;
    assert_rejected(RIGHT_BUT("out[5] += calls > 3"), TYPE_U32, OP_SUM, 100,
                    "though an earlier run was right");
}

static void every_sample_is_checked(void **state)
{
    restart(state);
    settings.timed = true;
    // The runs before and after the timing are right.
    assert_rejected(SCAN("if (calls == 5) n = 0", "in[i]", RIGHT_STORE, ""), TYPE_U32, OP_SUM, 100,
                    "out[0] is");
    assert_rejected(SCAN("", "in[i]", "if (calls != 6 || i != 77777) out[i] = total", ""), TYPE_U8, OP_SUM,
                    100001, "out[77777] is");
    assert_rejected(SCAN("", "in[i]", "if (calls != 6 || i + 1 < n) out[i] = total", ""), TYPE_U8, OP_SUM,
                    100001, "out[100000] is");
    assert_rejected(RIGHT_BUT("if (calls == 8) out[9] *= 1.01f"), TYPE_F32, OP_SUM, 100, "out[9] is");
    const outcome_t *outcome = run_planted(
        RIGHT_BUT("if (calls == 8) out[n - 1] = from_bits(to_bits(total) + 1)"), TYPE_F32, OP_SUM, 1000);
    assert_true(outcome->status == STATUS_OK && !outcome->repeatable);
}

static void no_sample_finds_what_the_last_one_left(void **state)
{
    restart(state);
    settings.timed = true;
    const outcome_t *outcome = run_planted(
        SCAN("total += out[0] == in[0] || *scratch == 12345", "in[i]", RIGHT_STORE, "*scratch = 12345"),
        TYPE_U32, OP_SUM, 100);
    assert_right(outcome, false);
    assert_true(outcome->time.samples >= MIN_ROUNDS && outcome->host_us > 0);
    assert_rejected(RIGHT_BUT("if (calls == 1) *kept = total; out[n - 1] = *kept"), TYPE_U32, OP_SUM, 100,
                    "] changed to");
}

static void a_case_that_spoils_the_input_while_it_is_timed_is_the_one_blamed(void **state)
{
    restart(state);
    settings.timed = true;
    assert_rejected(RIGHT_BUT("in[42] += calls > 3"), TYPE_U32, OP_SUM, 100, "changed its input");
}

static void error_and_repeatability_are_measured(void **state)
{
    restart(state);
    const outcome_t *outcome = run_planted(RIGHT_BUT(""), TYPE_F32, OP_SUM, 1000);
    assert_true(outcome->status == STATUS_OK && outcome->repeatable && outcome->max_error > 1e-8 &&
                outcome->max_error < 1e-5);
    outcome = run_planted(RIGHT_BUT("if (total > 300) out[n - 1] = from_bits(to_bits(total) + calls % 2)"),
                          TYPE_F32, OP_SUM, 1000);
    assert_true(outcome->status == STATUS_OK && !outcome->repeatable);
}

static void a_kernel_that_does_not_build_or_crashes_costs_one_case(void **state)
{
    restart(state);
    const outcome_t *outcome = run_planted(RIGHT_BUT("misspelt()"), TYPE_U32, OP_SUM, 100);
    assert_int_equal(outcome->status, STATUS_FAILED);
    assert_contains(outcome->reason.message, "misspelt");
    restart(state);
    device = *crash_device(&device);
    outcome = run_planted(RIGHT_BUT("out[n << 36] = 1"), TYPE_U32, OP_SUM, 100);
    assert_true(outcome->status == STATUS_FAILED || outcome->status == STATUS_DEVICE);
}

static void an_endless_kernel_times_out(void **state)
{
    restart(state);
    device = *crash_device(&device);
    settings.timeout_seconds = 8;
    const outcome_t *outcome =
        run_planted(RIGHT_BUT("while (*(volatile GLOBAL value_t *)kept == 0) {}"), TYPE_U32, OP_SUM, 100);
    assert_int_equal(outcome->status, STATUS_TIMEOUT);
    assert_contains(outcome->reason.message, "in its first launch");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wrong_outputs_are_rejected),
        cmocka_unit_test(each_float_check_catches_what_the_other_cannot),
        cmocka_unit_test(faults_that_uniform_data_would_hide_from_max_are_rejected),
        cmocka_unit_test(stray_accesses_are_rejected),
        cmocka_unit_test(damage_that_does_not_recur_leaves_no_case_verified),
        cmocka_unit_test(a_value_left_from_other_data_is_rejected),
        cmocka_unit_test(a_kernel_that_goes_wrong_during_timing_is_rejected),
        cmocka_unit_test(every_sample_is_checked),
        cmocka_unit_test(no_sample_finds_what_the_last_one_left),
        cmocka_unit_test(a_case_that_spoils_the_input_while_it_is_timed_is_the_one_blamed),
        cmocka_unit_test(error_and_repeatability_are_measured),
        cmocka_unit_test(a_kernel_that_does_not_build_or_crashes_costs_one_case),
        cmocka_unit_test(an_endless_kernel_times_out),
    };
    return run_on_devices(argc, argv, tests, COUNT_OF(tests));
}
