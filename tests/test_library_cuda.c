// What libscanbench does on CUDA alone: graphs, and the kinds of memory that a pointer may be to.
#include "library_user.h"

#include <dlfcn.h>

// The tests build with no toolkit, so they have the driver's functions without its header.
typedef struct {
    int kind, number;
} location_t;

static struct {
    int (*begin_capture)(void *stream, int mode), (*end_capture)(void *stream, void **graph);
    int (*instantiate)(void **runnable, void *graph, uint64_t flags), (*launch)(void *runnable, void *stream);
    int (*destroy_graph)(void *graph), (*destroy_runnable)(void *runnable);
    int (*allocate_managed)(void **pointer, size_t bytes, unsigned flags);
    int (*allocate_in_stream)(void **pointer, size_t bytes, void *stream),
        (*free_in_stream)(void *pointer, void *stream);
    int (*create_context)(void **context, unsigned flags, int card), (*destroy_context)(void *context);
    int (*pop_context)(void **context);
    int (*reserve)(void **pointer, size_t bytes, size_t alignment, void *wanted, uint64_t flags);
    int (*create_memory)(uint64_t *handle, size_t bytes, const void *properties, uint64_t flags);
    int (*map)(void *pointer, size_t bytes, size_t offset, uint64_t handle, uint64_t flags);
    int (*set_access)(void *pointer, size_t bytes, const void *access, size_t count);
} driver;

static user_t user;

static int open_for_test(void **state)
{
    (void)state;
    static const symbol_t symbols[] = {{"cuStreamBeginCapture_v2", &driver.begin_capture},
                                       {"cuStreamEndCapture", &driver.end_capture},
                                       {"cuGraphInstantiateWithFlags", &driver.instantiate},
                                       {"cuGraphLaunch", &driver.launch},
                                       {"cuGraphDestroy", &driver.destroy_graph},
                                       {"cuGraphExecDestroy", &driver.destroy_runnable},
                                       {"cuMemAllocManaged", &driver.allocate_managed},
                                       {"cuMemAllocAsync", &driver.allocate_in_stream},
                                       {"cuMemFreeAsync", &driver.free_in_stream},
                                       {"cuCtxCreate_v2", &driver.create_context},
                                       {"cuCtxDestroy_v2", &driver.destroy_context},
                                       {"cuCtxPopCurrent_v2", &driver.pop_context},
                                       {"cuMemAddressReserve", &driver.reserve},
                                       {"cuMemCreate", &driver.create_memory},
                                       {"cuMemMap", &driver.map},
                                       {"cuMemSetAccess", &driver.set_access},
                                       {NULL, NULL}};
    return load_library("libcuda.so.1", NULL, symbols, &fault) != STATUS_OK ||
           open_user(&user, &fault) != STATUS_OK;
}

static int close_after_test(void **state)
{
    (void)state;
    close_user(&user);
    return 0;
}

static void *end_capture(void)
{
    void *graph = NULL, *runnable = NULL;
    assert_int_equal(driver.end_capture(user.queue, &graph), 0);
    assert_int_equal(driver.instantiate(&runnable, graph, 0), 0);
    driver.destroy_graph(graph);
    return runnable;
}

enum { MAX_N = 1 << 24, SMALL = 1000 };
static uint32_t values[MAX_N], sums[MAX_N];

static void renew(buffer_t *in, uint64_t n, uint64_t seed)
{
    for (uint64_t i = 0; i < n; i++)
        values[i] = (uint32_t)random_at(seed, i);
    upload(&user, in, 0, values, n * sizeof *values);
}

static void assert_sums(buffer_t *out, uint64_t n, uint64_t length)
{
    download(&user, out, 0, sums, n * sizeof *sums);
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
    buffer_t *in = new_buffer(&user, NULL, sizeof values), *out = new_buffer(&user, NULL, sizeof sums);
    uint64_t parts = layout == SCANBENCH_AXIS ? 2 : 1;
    assert_done(prepare(&user, sum_task(SCANBENCH_SCAN_INCLUSIVE, layout, MAX_N), &plan));
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        assert_int_equal(driver.begin_capture(user.queue, 0), 0);
        for (size_t k = i % 2 ? 0 : i; k <= i; k++)
            assert_done(apply(plan, (scanbench_arrays){0, in, out, sizes[k], .length = sizes[k] / parts}));
        graphs[i] = end_capture();
    }
    for (uint64_t turn = 0; turn < 80; turn++) {
        uint64_t i = random_below(random_at(1, turn / 2), COUNT_OF(sizes)), n = sizes[i];
        renew(in, n, turn);
        if (random_below(random_at(2, turn), 3))
            assert_int_equal(driver.launch(graphs[i], user.queue), 0);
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
    buffer_t *in = new_buffer(&user, NULL, sizeof values), *kept = new_buffer(&user, &total, sizeof total);
    scanbench_task task = sum_task(SCANBENCH_REDUCE, SCANBENCH_FLAT, N);
    assert_done(prepare(&user, task, &plan));
    assert_int_equal(driver.begin_capture(user.queue, 0), 0);
    assert_done(apply(plan, (scanbench_arrays){0, in, kept, N, .initial = kept}));
    assert_int_equal(prepare(&user, task, &late), SCANBENCH_UNSUPPORTED);
    assert_contains(scanbench_error(), "being captured");
    void *graph = end_capture();
    renew(in, N, 1);
    for (size_t i = 0; i < N; i++)
        once += values[i];
    for (unsigned replay = 0; replay < REPLAYS; replay++)
        assert_int_equal(driver.launch(graph, user.queue), 0);
    download(&user, kept, 0, &total, sizeof total);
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
    buffer_t *in = new_buffer(&user, NULL, sizeof values), *out = new_buffer(&user, NULL, sizeof sums);
    buffer_t *cuts = new_buffer(&user, NULL, sizeof offsets);
    assert_done(prepare(&user, sum_task(SCANBENCH_REDUCE, SCANBENCH_OFFSETS, N), &plan));
    assert_int_equal(driver.begin_capture(user.queue, 0), 0);
    for (int call = 0; call < 2; call++)
        assert_done(apply(plan, (scanbench_arrays){0, in, out, N, .segments = SEGMENTS, .offsets = cuts}));
    void *graph = end_capture();
    for (uint64_t replay = 0; replay < 10; replay++) {
        for (size_t i = 1; i < SEGMENTS; i++)
            offsets[i] = offsets[i - 1] + random_below(random_at(replay, i), N / SEGMENTS);
        upload(&user, cuts, 0, offsets, sizeof offsets);
        renew(in, N, replay);
        assert_int_equal(driver.launch(graph, user.queue), 0);
        download(&user, out, 0, sums, SEGMENTS * sizeof *sums);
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
    buffer_t *in = new_buffer(&user, NULL, BYTES), *out = new_buffer(&user, NULL, BYTES);
    void *kinds[3] = {0}, *of_graph = NULL;
    assert_done(prepare(&user, sum_task(SCANBENCH_SCAN_INCLUSIVE, SCANBENCH_AXIS, SMALL), &plan));
    assert_int_equal(driver.allocate_managed(&kinds[0], BYTES, 1), 0);
    assert_int_equal(driver.allocate_in_stream(&kinds[1], BYTES, user.queue), 0);
    assert_ok(user.backend->pin(user.device, BYTES, &kinds[2], &fault));
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        renew(in, SMALL, i);
        assert_scans_through(plan, kinds[i], in, out);
        assert_sums(out, SMALL, SMALL);
        assert_refused(apply(plan, (scanbench_arrays){0, in, kinds[i], SMALL, 0, 1, .length = 1}),
                       "out: it has 4000 bytes");
    }
    user.backend->release(user.device, kinds[0]);
    user.backend->release(user.device, kinds[1]);

    renew(in, SMALL, 9);
    assert_int_equal(driver.begin_capture(user.queue, 0), 0);
    assert_int_equal(driver.allocate_in_stream(&of_graph, BYTES, user.queue), 0);
    assert_scans_through(plan, of_graph, in, out);
    assert_int_equal(driver.free_in_stream(of_graph, user.queue), 0);
    void *graph = end_capture();
    assert_int_equal(driver.launch(graph, user.queue), 0);
    assert_sums(out, SMALL, SMALL);
    driver.destroy_runnable(graph);
    scanbench_free(plan);
}

// It is left mapped until the process ends.
static void *map_read_only(void)
{
    enum { BYTES = 2 << 20, ON_DEVICE = 1, PINNED = 1, READ = 1 };
    struct {
        int kind, handle_kinds;
        location_t location;
        uint64_t rest[2];
    } properties = {PINNED, .location = {ON_DEVICE, (int)facts.index}};
    struct {
        location_t location;
        int flags;
    } access = {properties.location, READ};
    uint64_t handle = 0;
    void *pointer = NULL;
    assert_int_equal(driver.reserve(&pointer, BYTES, 0, NULL, 0), 0);
    assert_int_equal(driver.create_memory(&handle, BYTES, &properties, 0), 0);
    assert_int_equal(driver.map(pointer, BYTES, 0, handle, 0), 0);
    assert_int_equal(driver.set_access(pointer, BYTES, &access, 1), 0);
    return pointer;
}

static void pointers_that_a_kernel_must_not_use_are_refused(void **state)
{
    (void)state;
    scanbench_plan *plan = NULL;
    void *context = NULL, *read_only = map_read_only();
    buffer_t *own = new_buffer(&user, NULL, 8), *foreign = NULL;
    assert_done(prepare(&user, sum_task(SCANBENCH_SCAN_INCLUSIVE, SCANBENCH_FLAT, SMALL), &plan));
    assert_refused(apply(plan, (scanbench_arrays){0, (char *)own + 2, own, .n = 1}),
                   "in: it is not aligned to 4 bytes");
    assert_refused(apply(plan, (scanbench_arrays){0, own, read_only, .n = 1}), "out: it is read-only");
    assert_done(apply(plan, (scanbench_arrays){0, read_only, own, .n = 1}));

    assert_int_equal(driver.create_context(&context, 0, (int)facts.index), 0);
    assert_ok(user.backend->allocate(user.device, 4, &foreign, &fault));
    driver.pop_context(&context);
    assert_refused(apply(plan, (scanbench_arrays){0, own, foreign, .n = 1}), "out: it is of another context");
    driver.destroy_context(context);
    scanbench_free(plan);
}

#define USER_TEST(name) cmocka_unit_test_setup_teardown(name, open_for_test, close_after_test)

int main(void)
{
    const struct CMUnitTest tests[] = {
        USER_TEST(graphs_replay_with_new_data_among_plain_calls),
        USER_TEST(a_graph_adds_to_a_total_at_each_replay), USER_TEST(a_graph_reduces_ragged_segments),
        USER_TEST(each_kind_of_memory_serves), USER_TEST(pointers_that_a_kernel_must_not_use_are_refused)};
    return run_as_user(tests, COUNT_OF(tests), "cuda");
}
