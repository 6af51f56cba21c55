// What libscanbench does on CUDA alone: graphs, and the kinds of memory that a pointer may be to.
#include "library_user.h"
#include "library_user_cuda.h"

enum { MAX_N = 1 << 24, SMALL = 1000 };
static uint32_t values[MAX_N], sums[MAX_N];

static void renew(buffer_t *in, uint64_t n, uint64_t seed)
{
    for (uint64_t i = 0; i < n; i++)
        values[i] = (uint32_t)random_at(seed, i);
    upload(&tester, in, 0, values, n * sizeof *values);
}

static void assert_sums(buffer_t *out, uint64_t n, uint64_t length)
{
    download(&tester, out, 0, sums, n * sizeof *sums);
    uint32_t sum = 0;
    for (uint64_t i = 0; i < n; i++) {
        sum = (i % length ? sum : 0) + values[i];
        if (sums[i] != sum)
            fail_msg("sum %zu of %zu is %u, not %u", i, n, sums[i], sum);
    }
}

// Each graph has calls of several sizes, and its last is checked. Plain calls come between some replays.
static void replay_graphs(scanbench_layout layout)
{
    static const uint64_t sizes[] = {SMALL, 70000, 1000000, MAX_N - MAX_N % SMALL};
    void *graphs[COUNT_OF(sizes)];
    scanbench_plan *plan = NULL;
    buffer_t *in = new_buffer(&tester, NULL, sizeof values), *out = new_buffer(&tester, NULL, sizeof sums);
    uint64_t parts = layout == SCANBENCH_AXIS ? 2 : 1;
    assert_done(prepare(&tester, sum_task(SCANBENCH_SCAN_INCLUSIVE, layout, MAX_N), &plan));
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        assert_int_equal(driver.begin_capture(tester.queue, 0), 0);
        for (size_t k = i % 2 ? 0 : i; k <= i; k++)
            assert_done(apply(plan, (scanbench_arrays){0, in, out, sizes[k], .length = sizes[k] / parts}));
        graphs[i] = end_capture(tester.queue);
    }
    for (uint64_t turn = 0; turn < 80; turn++) {
        uint64_t i = random_below(random_at(1, turn / 2), COUNT_OF(sizes)), n = sizes[i];
        renew(in, n, turn);
        if (random_below(random_at(2, turn), 3))
            assert_int_equal(driver.launch(graphs[i], tester.queue), 0);
        else
            assert_done(apply(plan, (scanbench_arrays){0, in, out, n, .length = n / parts}));
        assert_sums(out, n, n / parts);
    }
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        driver.destroy_runnable(graphs[i]);
    scanbench_free(plan);
}

static void graphs_replay_with_new_data_among_plain_calls(void **state)
{
    (void)state;
    replay_graphs(SCANBENCH_FLAT);
    replay_graphs(SCANBENCH_AXIS);
}

// More replays than there are epochs.
static void a_graph_adds_to_a_total_at_each_replay(void **state)
{
    (void)state;
    enum { N = 100000, REPLAYS = 70000 };
    scanbench_plan *plan = NULL, *late = NULL;
    uint32_t total = 7, once = 0;
    buffer_t *in = new_buffer(&tester, NULL, sizeof values),
             *kept = new_buffer(&tester, &total, sizeof total);
    scanbench_task task = sum_task(SCANBENCH_REDUCE, SCANBENCH_FLAT, N);
    assert_done(prepare(&tester, task, &plan));
    assert_int_equal(driver.begin_capture(tester.queue, 0), 0);
    assert_done(apply(plan, (scanbench_arrays){0, in, kept, N, .initial = kept}));
    assert_int_equal(prepare(&tester, task, &late), SCANBENCH_UNSUPPORTED);
    assert_contains(scanbench_error(), "being captured");
    void *graph = end_capture(tester.queue);
    renew(in, N, 1);
    for (size_t i = 0; i < N; i++)
        once += values[i];
    for (unsigned replay = 0; replay < REPLAYS; replay++)
        assert_int_equal(driver.launch(graph, tester.queue), 0);
    download(&tester, kept, 0, &total, sizeof total);
    assert_int_equal(total, (uint32_t)(7 + once * REPLAYS));
    driver.destroy_runnable(graph);
    scanbench_free(plan);
}

// Its three launches overlap, and the offsets are new at each replay too.
static void a_graph_reduces_ragged_segments(void **state)
{
    (void)state;
    enum { N = 1 << 22, SEGMENTS = 100 };
    uint64_t offsets[SEGMENTS + 1] = {[SEGMENTS] = N};
    scanbench_plan *plan = NULL;
    buffer_t *in = new_buffer(&tester, NULL, sizeof values), *out = new_buffer(&tester, NULL, sizeof sums);
    buffer_t *cuts = new_buffer(&tester, NULL, sizeof offsets);
    assert_done(prepare(&tester, sum_task(SCANBENCH_REDUCE, SCANBENCH_OFFSETS, N), &plan));
    assert_int_equal(driver.begin_capture(tester.queue, 0), 0);
    for (int call = 0; call < 2; call++)
        assert_done(apply(plan, (scanbench_arrays){0, in, out, N, .segments = SEGMENTS, .offsets = cuts}));
    void *graph = end_capture(tester.queue);
    for (uint64_t replay = 0; replay < 10; replay++) {
        for (size_t i = 1; i < SEGMENTS; i++)
            offsets[i] = offsets[i - 1] + random_below(random_at(replay, i), N / SEGMENTS);
        upload(&tester, cuts, 0, offsets, sizeof offsets);
        renew(in, N, replay);
        assert_int_equal(driver.launch(graph, tester.queue), 0);
        download(&tester, out, 0, sums, SEGMENTS * sizeof *sums);
        for (size_t i = 0; i < SEGMENTS; i++) {
            uint32_t sum = 0;
            for (uint64_t place = offsets[i]; place < offsets[i + 1]; place++)
                sum += values[place];
            assert_int_equal(sums[i], sum);
        }
    }
    driver.destroy_runnable(graph);
    scanbench_free(plan);
}

// The number of runs differs from replay to replay, and the host never learns it.
static void a_graph_reduces_by_key(void **state)
{
    (void)state;
    enum { N = 1 << 22 };
    scanbench_plan *plan = NULL;
    scanbench_task task = sum_task(SCANBENCH_REDUCE, SCANBENCH_KEYS, N);
    task.index_bytes = sizeof *values;
    buffer_t *in = new_buffer(&tester, NULL, N * sizeof *values);
    scanbench_arrays arrays = {.in = in,
                               .out = new_buffer(&tester, NULL, N * sizeof *sums),
                               .n = N,
                               .keys = in,
                               .run_keys = new_buffer(&tester, NULL, N * sizeof *values),
                               .run_count = new_buffer(&tester, NULL, sizeof(uint64_t))};
    assert_done(prepare(&tester, task, &plan));
    assert_int_equal(driver.begin_capture(tester.queue, 0), 0);
    for (int call = 0; call < 2; call++)
        assert_done(apply(plan, arrays));
    void *graph = end_capture(tester.queue);
    for (uint64_t length = 1, runs = 0; length <= N; length *= 8) {
        for (uint64_t i = 0; i < N; i++)
            values[i] = (uint32_t)(i / length + 1);
        upload(&tester, in, 0, values, N * sizeof *values);
        assert_int_equal(driver.launch(graph, tester.queue), 0);
        download(&tester, arrays.run_count, 0, &runs, sizeof runs);
        assert_int_equal(runs, N / length);
        download(&tester, arrays.out, 0, sums, runs * sizeof *sums);
        for (uint64_t run = 0; run < runs; run++)
            assert_int_equal(sums[run], (run + 1) * length);
    }
    driver.destroy_runnable(graph);
    scanbench_free(plan);
}

static void assert_scans_through(scanbench_plan *plan, void *between, buffer_t *in, buffer_t *out)
{
    assert_done(apply(plan, (scanbench_arrays){0, in, between, SMALL, .length = 1}));
    assert_done(apply(plan, (scanbench_arrays){0, between, out, SMALL, .length = SMALL}));
}

static void each_kind_of_memory_serves(void **state)
{
    (void)state;
    enum { BYTES = SMALL * sizeof *values };
    scanbench_plan *plan = NULL;
    buffer_t *in = new_buffer(&tester, NULL, BYTES), *out = new_buffer(&tester, NULL, BYTES);
    void *kinds[3] = {0}, *of_graph = NULL;
    assert_done(prepare(&tester, sum_task(SCANBENCH_SCAN_INCLUSIVE, SCANBENCH_AXIS, SMALL), &plan));
    assert_int_equal(driver.allocate_managed(&kinds[0], BYTES, 1), 0);
    assert_int_equal(driver.allocate_in_stream(&kinds[1], BYTES, tester.queue), 0);
    assert_ok(tester.backend->pin(tester.device, BYTES, &kinds[2], &fault));
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        renew(in, SMALL, i);
        assert_scans_through(plan, kinds[i], in, out);
        assert_sums(out, SMALL, SMALL);
        assert_refused(apply(plan, (scanbench_arrays){0, in, kinds[i], SMALL, 0, 1, .length = 1}),
                       "out: it has 4000 bytes");
    }
    tester.backend->release(tester.device, kinds[0]);
    tester.backend->release(tester.device, kinds[1]);

    renew(in, SMALL, 9);
    assert_int_equal(driver.begin_capture(tester.queue, 0), 0);
    assert_int_equal(driver.allocate_in_stream(&of_graph, BYTES, tester.queue), 0);
    assert_scans_through(plan, of_graph, in, out);
    assert_int_equal(driver.free_in_stream(of_graph, tester.queue), 0);
    void *graph = end_capture(tester.queue);
    assert_int_equal(driver.launch(graph, tester.queue), 0);
    assert_sums(out, SMALL, SMALL);
    driver.destroy_runnable(graph);
    scanbench_free(plan);
}

enum { PAGE = 2 << 20, READ = 1, READ_AND_WRITE = 3 };

// Reserves a page more than it maps, and leaves them so until the process ends.
static void *map_pages(size_t count, int flags)
{
    enum { ON_DEVICE = 1, PINNED = 1 };
    struct {
        int kind, handle_kinds;
        location_t location;
        uint64_t rest[2];
    } properties = {PINNED, .location = {ON_DEVICE, (int)facts.index}};
    struct {
        location_t location;
        int flags;
    } access = {properties.location, flags};
    void *pointer = NULL;
    assert_int_equal(driver.reserve(&pointer, (count + 1) * PAGE, 0, NULL, 0), 0);
    for (size_t i = 0; i < count; i++) {
        uint64_t handle = 0;
        assert_int_equal(driver.create_memory(&handle, PAGE, &properties, 0), 0);
        assert_int_equal(driver.map((char *)pointer + i * PAGE, PAGE, 0, handle, 0), 0);
    }
    assert_int_equal(driver.set_access(pointer, count * PAGE, &access, 1), 0);
    return pointer;
}

// As PyTorch's expandable segments are.
static void reserved_memory_serves_as_far_as_it_is_mapped(void **state)
{
    (void)state;
    enum { N = PAGE / sizeof *values * 2 };
    scanbench_plan *plan = NULL;
    void *pages = map_pages(2, READ_AND_WRITE);
    assert_done(prepare(&tester, sum_task(SCANBENCH_SCAN_INCLUSIVE, SCANBENCH_FLAT, N + 1), &plan));
    renew(pages, N, 1);
    assert_refused(apply(plan, (scanbench_arrays){0, pages, pages, .n = N + 1}),
                   "not all of them are mapped");
    assert_refused(apply(plan, (scanbench_arrays){0, pages, pages, 1, .out_offset = N}),
                   "out: the call needs");
    assert_done(apply(plan, (scanbench_arrays){0, pages, pages, .n = N}));
    assert_sums(pages, N, N);
    scanbench_free(plan);
}

static void pointers_that_a_kernel_must_not_use_are_refused(void **state)
{
    (void)state;
    scanbench_plan *plan = NULL;
    void *context = NULL, *read_only = map_pages(1, READ);
    buffer_t *own = new_buffer(&tester, NULL, 8), *foreign = NULL;
    assert_done(prepare(&tester, sum_task(SCANBENCH_SCAN_INCLUSIVE, SCANBENCH_FLAT, SMALL), &plan));
    assert_refused(apply(plan, (scanbench_arrays){0, (char *)own + 2, own, .n = 1}),
                   "in: it is not aligned to 4 bytes");
    assert_refused(apply(plan, (scanbench_arrays){0, own, read_only, .n = 1}), "out: it is read-only");
    assert_done(apply(plan, (scanbench_arrays){0, read_only, own, .n = 1}));

    assert_int_equal(driver.create_context(&context, 0, (int)facts.index), 0);
    assert_ok(tester.backend->allocate(tester.device, 4, &foreign, &fault));
    driver.pop_context(&context);
    assert_refused(apply(plan, (scanbench_arrays){0, own, foreign, .n = 1}), "out: it is of another context");
    driver.destroy_context(context);
    scanbench_free(plan);
}

int main(void)
{
    const struct CMUnitTest tests[] = {CUDA_TEST(graphs_replay_with_new_data_among_plain_calls),
                                       CUDA_TEST(a_graph_adds_to_a_total_at_each_replay),
                                       CUDA_TEST(a_graph_reduces_ragged_segments),
                                       CUDA_TEST(a_graph_reduces_by_key),
                                       CUDA_TEST(each_kind_of_memory_serves),
                                       CUDA_TEST(reserved_memory_serves_as_far_as_it_is_mapped),
                                       CUDA_TEST(pointers_that_a_kernel_must_not_use_are_refused)};
    return run_as_user(tests, COUNT_OF(tests), "cuda");
}
