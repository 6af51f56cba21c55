// libscanbench on segments as callers hold them: 32-bit offsets, slices, keys, vectors and rows with gaps.
#include "library_user.h"

static const uint32_t counting[] = {1, 2, 3, 4, 5, 6};

static void assert_holds(buffer_t *buffer, const uint32_t *expected, size_t bytes)
{
    uint32_t actual[COUNT_OF(counting)];
    download(&tester, buffer, 0, actual, bytes);
    assert_memory_equal(actual, expected, bytes);
}

#define ASSERT_HOLDS(buffer, ...) \
    assert_holds(buffer, (uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}))

static void apply_once(scanbench_task task, scanbench_arrays arrays)
{
    scanbench_plan *plan = NULL;
    task.on_demand = true;
    assert_done(prepare(&tester, task, &plan));
    assert_done(apply(plan, arrays));
    scanbench_free(plan);
}

static void narrow_offsets_may_be_a_slice(void **state)
{
    (void)state;
    static const int32_t offsets[] = {0, 1, 3, 3, 5, 6};
    scanbench_arrays arrays = {.in = new_buffer(&tester, counting, sizeof counting),
                               .out =
                                   new_buffer(&tester, (uint32_t[]){70, 71, 72, 73, 74, 75}, sizeof counting),
                               .n = 6,
                               .segments = 3,
                               .offsets = new_buffer(&tester, offsets, sizeof offsets),
                               .offsets_offset = 1};
    scanbench_task task = sum_task(SCANBENCH_SCAN_INCLUSIVE, SCANBENCH_OFFSETS, 6);
    task.index_bytes = 4;
    apply_once(task, arrays);
    ASSERT_HOLDS(arrays.out, 70, 2, 5, 4, 9, 75);
    task.primitive = SCANBENCH_REDUCE;
    apply_once(task, arrays);
    ASSERT_HOLDS(arrays.out, 5, 0, 9);
}

static void keys_may_cut_vectors(void **state)
{
    (void)state;
    static const int64_t keys[] = {-1, -1, UINT32_MAX};
    scanbench_arrays arrays = {.in = new_buffer(&tester, counting, sizeof counting),
                               .out = new_buffer(&tester, NULL, sizeof counting),
                               .n = 6,
                               .keys = new_buffer(&tester, keys, sizeof keys)};
    scanbench_task task = sum_task(SCANBENCH_SCAN_INCLUSIVE, SCANBENCH_KEYS, 6);
    task.inner = 2;
    apply_once(task, arrays);
    ASSERT_HOLDS(arrays.out, 1, 2, 4, 6, 5, 6);
}

// One plan takes any pitch, and none.
static void rows_may_have_gaps(void **state)
{
    (void)state;
    scanbench_task task = sum_task(SCANBENCH_SCAN_INCLUSIVE, SCANBENCH_AXIS, 6);
    task.has_pitch = task.on_demand = true;
    scanbench_plan *plan = NULL;
    assert_done(prepare(&tester, task, &plan));
    buffer_t *in = new_buffer(&tester, counting, sizeof counting),
             *out = new_buffer(&tester, NULL, sizeof counting);
    assert_done(apply(plan, (scanbench_arrays){0, in, out, 4, .length = 2, .pitch = 4}));
    ASSERT_HOLDS(out, 1, 3, 5, 11);
    assert_done(apply(plan, (scanbench_arrays){0, in, out, 4, .length = 2, .inner = 2, .pitch = 3}));
    ASSERT_HOLDS(out, 1, 2, 5, 7);
    assert_done(apply(plan, (scanbench_arrays){0, in, out, 4, .length = 2}));
    ASSERT_HOLDS(out, 1, 3, 3, 7);

    assert_refused(apply(plan, (scanbench_arrays){0, in, out, 4, .length = 2, .pitch = 5}),
                   "the call needs 28");
    assert_refused(apply(plan, (scanbench_arrays){0, in, out, 4, .length = 2, .pitch = 1}),
                   "below the last axis");
    assert_refused(apply(plan, (scanbench_arrays){0, in, in, 4, .length = 2, .pitch = 4}),
                   "only one of them has gaps");
    scanbench_free(plan);
}

enum { MOST_KEYS = 70000 };

static void assert_reduced_by_key(const scanbench_arrays *arrays, const uint32_t *keys)
{
    static uint32_t totals[MOST_KEYS], run_keys[MOST_KEYS];
    uint64_t count = 0, run = 0;
    download(&tester, arrays->run_count, 0, &count, sizeof count);
    download(&tester, arrays->out, 0, totals, sizeof totals);
    download(&tester, arrays->run_keys, 0, run_keys, sizeof run_keys);
    uint32_t total = 0;
    for (uint64_t i = 0; i < arrays->n; i++) {
        total += keys[i]; // which are the values too
        if (i + 1 < arrays->n && keys[i + 1] == keys[i])
            continue;
        assert_int_equal(totals[run], total);
        assert_int_equal(run_keys[run++], keys[i]);
        total = 0;
    }
    assert_int_equal(count, run);
}

static void one_plan_reduces_by_any_keys(void **state)
{
    (void)state;
    static uint32_t keys[MOST_KEYS];
    scanbench_task task = sum_task(SCANBENCH_REDUCE, SCANBENCH_KEYS, MOST_KEYS);
    task.index_bytes = 4;
    scanbench_plan *plan = NULL;
    assert_done(prepare(&tester, task, &plan));
    buffer_t *in = new_buffer(&tester, NULL, sizeof keys);
    scanbench_arrays arrays = {.in = in,
                               .out = new_buffer(&tester, keys, sizeof keys),
                               .keys = in,
                               .run_keys = new_buffer(&tester, keys, sizeof keys),
                               .run_count = new_buffer(&tester, NULL, sizeof(uint64_t))};
    static const uint64_t sizes[] = {MOST_KEYS, 0, 1, 4096, 4097, MOST_KEYS - 1},
                          usual_lengths[] = {1, 30, 20000};
    for (size_t turn = 0; turn < COUNT_OF(sizes) * COUNT_OF(usual_lengths); turn++) {
        for (uint64_t i = 1; i < MOST_KEYS; i++)
            keys[i] =
                random_below(random_at(turn, i), usual_lengths[turn / COUNT_OF(sizes)]) ? keys[i - 1] : i % 5;
        upload(&tester, in, 0, keys, sizeof keys);
        arrays.n = sizes[turn % COUNT_OF(sizes)];
        assert_done(apply(plan, arrays));
        assert_reduced_by_key(&arrays, keys);
    }
    scanbench_free(plan);
}

static void senseless_bounds_are_refused(void **state)
{
    (void)state;
    buffer_t *in = new_buffer(&tester, NULL, 400), *out = new_buffer(&tester, NULL, 400),
             *more = new_buffer(&tester, NULL, 400);
    const struct {
        scanbench_layout layout;
        scanbench_arrays arrays;
        const char *cause;
    } cases[] = {
        {SCANBENCH_OFFSETS,
         {0, in, out, 50, .segments = 50, .offsets = more},
         "needs 408; the task's index_bytes gives each 8 bytes"},
        {SCANBENCH_KEYS,
         {0, in, out, 51, .keys = more},
         "needs 408; the task's index_bytes gives each 8 bytes"},
        {SCANBENCH_KEYS, {0, in, out, 9, .keys = in, .run_count = more}, "run_keys: it is NULL"},
        {SCANBENCH_KEYS,
         {0, in, out, 9, .keys = in, .run_keys = more, .run_count = more},
         "run_count and run_keys overlap"},
        {SCANBENCH_KEYS, {0, in, out, 9, .inner = 3, .keys = in}, "the plan is for an inner of 1"},
        {SCANBENCH_AXIS, {0, in, out, 9, .length = 3, .pitch = 4}, "has_pitch"},
        {SCANBENCH_AXIS, {0, in, out, 9, .length = 3, .keys = more}, "SCANBENCH_KEYS"},
    };
    scanbench_plan *plan = NULL;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        scanbench_task task = sum_task(SCANBENCH_REDUCE, cases[i].layout, 100);
        task.on_demand = true;
        assert_done(prepare(&tester, task, &plan));
        assert_refused(apply(plan, cases[i].arrays), cases[i].cause);
        scanbench_free(plan);
    }
    assert_refused(prepare(&tester, (scanbench_task){.index_bytes = 2}, &plan), "not 4 or 8");
    assert_refused(prepare(&tester, (scanbench_task){.has_pitch = 1}, &plan), "not SCANBENCH_AXIS");
}

int main(void)
{
    const struct CMUnitTest tests[] = {USER_TEST(narrow_offsets_may_be_a_slice),
                                       USER_TEST(keys_may_cut_vectors), USER_TEST(rows_may_have_gaps),
                                       USER_TEST(one_plan_reduces_by_any_keys),
                                       USER_TEST(senseless_bounds_are_refused)};
    return run_as_user(tests, COUNT_OF(tests), NULL);
}
