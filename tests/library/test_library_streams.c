// libscanbench beside a program's other CUDA streams and threads.
#include "library_user.h"
#include "library_user_cuda.h"

#include <pthread.h>

#define ELEMENT 0x01010101U

static buffer_t *new_input(uint64_t n)
{
    buffer_t *in = new_buffer(&tester, NULL, n * sizeof(uint32_t));
    assert_ok(tester.backend->fill(tester.device, (place_t){in, 0}, 1, n * sizeof(uint32_t), &fault));
    assert_ok(tester.backend->finish(tester.device, &fault));
    return in;
}

static uint32_t value_at(buffer_t *buffer, uint64_t index)
{
    uint32_t value = 0;
    download(&tester, buffer, index * sizeof value, &value, sizeof value);
    return value;
}

enum { CALLS_A_TURN = 20, TURNS = 10, LARGE = 1 << 24 };

static struct {
    scanbench_plan *plan;
    scanbench_arrays arrays;
    pthread_barrier_t turn;
    unsigned failures;
} shared;

static void *take_turns(void *goes_second)
{
    for (int turn = 0; turn < TURNS; turn++) {
        for (int call = 0; call < CALLS_A_TURN && turn % 2 == (goes_second != NULL); call++)
            shared.failures += apply(shared.plan, shared.arrays) != SCANBENCH_OK;
        pthread_barrier_wait(&shared.turn);
    }
    return NULL;
}

// Each call adds to the last one's total, and the other thread's calls come last.
static void two_threads_take_turns_on_the_per_thread_stream(void **state)
{
    (void)state;
    user_t per_thread = {.queue = (void *)2};
    buffer_t *in = new_input(LARGE + 1), *total = new_buffer(&tester, &(uint32_t){0}, sizeof(uint32_t));
    shared.arrays = (scanbench_arrays){0, in, total, LARGE + 1, .initial = total};
    assert_done(prepare(&per_thread, sum_task(SCANBENCH_REDUCE, SCANBENCH_FLAT, LARGE + 1), &shared.plan));
    pthread_t other;
    pthread_barrier_init(&shared.turn, NULL, 2);
    assert_int_equal(pthread_create(&other, NULL, take_turns, &shared), 0);
    take_turns(NULL);
    scanbench_free(shared.plan);
    uint32_t found = value_at(total, 0);
    pthread_join(other, NULL);
    pthread_barrier_destroy(&shared.turn);
    assert_int_equal(shared.failures, 0);
    assert_int_equal(found, (uint32_t)(ELEMENT * (LARGE + 1) * CALLS_A_TURN * TURNS));
}

static void a_plan_comes_and_goes_while_another_stream_is_captured(void **state)
{
    (void)state;
    void *captured = NULL;
    scanbench_plan *plan = NULL;
    buffer_t *array = new_input(LARGE);
    assert_int_equal(driver.create_stream(&captured, 0), 0);
    assert_int_equal(driver.begin_capture(captured, 0), 0);
    assert_done(prepare(&tester, sum_task(SCANBENCH_SCAN_INCLUSIVE, SCANBENCH_FLAT, LARGE), &plan));
    assert_done(apply(plan, (scanbench_arrays){0, array, array, .n = LARGE}));
    scanbench_free(plan);
    driver.destroy_runnable(end_capture(captured));
    assert_int_equal(value_at(array, LARGE - 2), (uint32_t)(ELEMENT * (LARGE - 1)));

    // The caller's own mode is back, in which this spoils a capture.
    void *graph = NULL;
    buffer_t *refused = NULL;
    assert_int_equal(driver.begin_capture(captured, 0), 0);
    assert_int_not_equal(tester.backend->allocate(tester.device, 4, &refused, &fault), STATUS_OK);
    assert_int_not_equal(driver.end_capture(captured, &graph), 0);
    driver.destroy_stream(captured);
}

static void the_default_stream_spares_the_capture_of_a_blocking_one(void **state)
{
    (void)state;
    void *captured = NULL;
    user_t by_default = {.queue = NULL};
    scanbench_plan *plan = NULL, *late = NULL;
    scanbench_task task = sum_task(SCANBENCH_SCAN_INCLUSIVE, SCANBENCH_FLAT, LARGE);
    buffer_t *array = new_input(LARGE);
    scanbench_arrays arrays = {0, array, array, .n = LARGE};
    assert_int_equal(driver.create_stream(&captured, 0), 0);
    assert_done(prepare(&by_default, task, &plan));
    assert_done(apply(plan, arrays));
    assert_int_equal(driver.begin_capture(captured, 0), 0);
    assert_int_equal(apply(plan, arrays), SCANBENCH_UNSUPPORTED);
    assert_contains(scanbench_error(), "would spoil the capture");
    assert_int_equal(prepare(&by_default, task, &late), SCANBENCH_UNSUPPORTED);
    assert_contains(scanbench_error(), "being captured");
    scanbench_free(plan);
    driver.destroy_runnable(end_capture(captured));
    driver.destroy_stream(captured);
    assert_int_equal(value_at(array, LARGE - 2), (uint32_t)(ELEMENT * (LARGE - 1)));
}

// It says that it has started, and then spins until the result is there, or for 20 s at the most.
static const char waiter[] =
    "__device__ unsigned long long now() {\n"
    "    unsigned long long ns;\n"
    "    asm volatile(\"mov.u64 %0, %%globaltimer;\" : \"=l\"(ns));\n"
    "    return ns;\n"
    "}\n"
    "extern \"C\" __global__ void wait_for(volatile unsigned *result, volatile unsigned *report) {\n"
    "    report[0] = 1;\n"
    "    __threadfence_system();\n"
    "    for (auto start = now(); !*result && now() - start < 20000000000;) {}\n"
    "    report[1] = *result;\n"
    "}\n";

static void scan_beside_waiter(user_t *other, kernel_t *kernel, volatile uint32_t *report,
                               scanbench_task task)
{
    uint64_t n = task.max_n, last = task.reverse ? 0 : n - 1;
    scanbench_plan *plan = NULL;
    buffer_t *in = new_input(n), *out = new_buffer(&tester, NULL, n * sizeof(uint32_t));
    assert_done(prepare(&tester, task, &plan));
    upload(&tester, out, last * sizeof(uint32_t), &(uint32_t){0}, sizeof(uint32_t));
    report[0] = report[1] = 0;
    command_t wait = {COMMAND_KERNEL,
                      {{out, last * sizeof(uint32_t)}, {(buffer_t *)report, 0}},
                      {4, 8},
                      .argument_count = 2,
                      .launch = {kernel, {1, 1}, 1}};
    assert_ok(other->backend->enqueue(other->device, &wait, &fault));
    for (double start = seconds_now(); !report[0];)
        assert_true(seconds_now() - start < 60);
    assert_done(apply(plan, (scanbench_arrays){0, in, out, n, .length = n}));
    assert_ok(other->backend->finish(other->device, &fault));
    assert_int_equal(report[1], (uint32_t)(ELEMENT * n));
    scanbench_free(plan);
}

// As a collective's kernel may. A scan that needed the whole card at once would never start.
static void a_large_scan_ends_while_another_stream_waits_for_it(void **state)
{
    (void)state;
    user_t other;
    program_t *program = NULL;
    kernel_t *kernel = NULL;
    void *report = NULL;
    assert_ok(open_user(&other, &fault));
    assert_ok(other.backend->build(other.device, waiter, &program, &fault));
    assert_ok(other.backend->find_kernel(program, "wait_for", &kernel, &fault));
    assert_ok(other.backend->pin(other.device, 2 * sizeof(uint32_t), &report, &fault));
    scanbench_task task = sum_task(SCANBENCH_SCAN_INCLUSIVE, SCANBENCH_FLAT, (1 << 26) + 1);
    scan_beside_waiter(&other, kernel, report, task);
    task.reverse = true;
    scan_beside_waiter(&other, kernel, report, task);
    task = sum_task(SCANBENCH_SCAN_INCLUSIVE, SCANBENCH_AXIS, task.max_n);
    task.inner = 1;
    scan_beside_waiter(&other, kernel, report, task);
    other.backend->release_program(program);
    close_user(&other);
}

int main(void)
{
    const struct CMUnitTest tests[] = {CUDA_TEST(two_threads_take_turns_on_the_per_thread_stream),
                                       CUDA_TEST(a_plan_comes_and_goes_while_another_stream_is_captured),
                                       CUDA_TEST(the_default_stream_spares_the_capture_of_a_blocking_one),
                                       CUDA_TEST(a_large_scan_ends_while_another_stream_waits_for_it)};
    return run_as_user(tests, COUNT_OF(tests), "cuda");
}
