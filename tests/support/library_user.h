// A program that uses libscanbench. The suite's back ends stand in for its own OpenCL or CUDA code.
#ifndef SCANBENCH_TESTS_LIBRARY_USER_H
#define SCANBENCH_TESTS_LIBRARY_USER_H

#include "device/backends.h"
#include "scanbench.h"
#include "support.h"

static device_facts_t facts;

enum { MAX_USER_BUFFERS = 16 };

typedef struct {
    const backend_t *backend;
    device_t *device;
    void *queue;
    buffer_t *buffers[MAX_USER_BUFFERS];
    size_t buffer_count;
} user_t;

#define assert_done(call)                      \
    do {                                       \
        if ((call) != SCANBENCH_OK)            \
            fail_msg("%s", scanbench_error()); \
    } while (0)

#define assert_refused(call, part)                 \
    do {                                           \
        assert_int_equal(call, SCANBENCH_INVALID); \
        assert_contains(scanbench_error(), part);  \
    } while (0)

// NOLINTNEXTLINE(readability-non-const-parameter): every library call has the same type.
static inline status_t note_queue(const void *user, const native_call_t *call, fault_t *unused)
{
    (void)unused;
    ((user_t *)user)->queue = call->queue;
    return STATUS_OK;
}

static inline status_t open_user(user_t *user, fault_t *why)
{
    *user = (user_t){.backend = backends[facts.backend]};
    TRY(user->backend->open(&facts, &user->device, why));
    return user->backend->enqueue(
        user->device, &(command_t){COMMAND_LIBRARY, .library = note_queue, .library_context = user}, why);
}

static inline void close_user(user_t *user)
{
    while (user->buffer_count > 0)
        user->backend->release(user->device, user->buffers[--user->buffer_count]);
    user->backend->close(user->device);
}

static inline void upload(const user_t *user, buffer_t *to, uint64_t offset, const void *from, uint64_t bytes)
{
    assert_ok(user->backend->write(user->device, (place_t){to, offset}, from, bytes, &fault));
}

static inline void download(const user_t *user, buffer_t *from, uint64_t offset, void *to, uint64_t bytes)
{
    assert_ok(user->backend->read(user->device, (place_t){from, offset}, to, bytes, &fault));
}

// It lasts until the user is closed. `values` may be NULL.
static inline buffer_t *new_buffer(user_t *user, const void *values, uint64_t bytes)
{
    assert_true(user->buffer_count < MAX_USER_BUFFERS);
    buffer_t **buffer = &user->buffers[user->buffer_count++];
    assert_ok(user->backend->allocate(user->device, bytes, buffer, &fault));
    if (values)
        upload(user, *buffer, 0, values, bytes);
    return *buffer;
}

static inline scanbench_status prepare_as_given(const user_t *user, const scanbench_task *task,
                                                scanbench_plan **plan)
{
    return facts.backend == BACKEND_CUDA ? scanbench_prepare_cuda(user->queue, task, plan)
                                         : scanbench_prepare_opencl(user->queue, task, plan);
}

static inline scanbench_status prepare(const user_t *user, scanbench_task task, scanbench_plan **plan)
{
    task.size = task.size ? task.size : sizeof task;
    return prepare_as_given(user, &task, plan);
}

static inline scanbench_status apply(scanbench_plan *plan, scanbench_arrays arrays)
{
    arrays.size = arrays.size ? arrays.size : sizeof arrays;
    return scanbench_apply(plan, &arrays);
}

static inline scanbench_task sum_task(scanbench_primitive primitive, scanbench_layout layout, uint64_t max_n)
{
    return (scanbench_task){0,      primitive,     SCANBENCH_U32, SCANBENCH_U32, SCANBENCH_SUM,
                            layout, .max_n = max_n};
}

// A USER_TEST has this one open.
static user_t tester;

static inline int open_for_test(void **state)
{
    (void)state;
    return open_user(&tester, &fault) != STATUS_OK;
}

static inline int close_after_test(void **state)
{
    (void)state;
    close_user(&tester);
    return 0;
}

#define USER_TEST(name) cmocka_unit_test_setup_teardown(name, open_for_test, close_after_test)

// Runs the tests on each GPU, or else on the first device. `backend` may name the only one to take.
static inline int run_as_user(const struct CMUnitTest *tests, size_t count, const char *backend)
{
    static device_list_t list;
    list_devices(&list);
    bool has_gpu = false;
    for (size_t i = 0; i < list.count; i++)
        has_gpu |= list.devices[i].is_gpu;
    for (size_t i = 0; i < BACKEND_COUNT; i++)
        if (list.absence[i].message[0])
            printf("not tested: %s: %s\n", backends[i]->name, list.absence[i].message);
    int failures = list.count == 0, devices = 0;
    for (size_t i = 0; i < list.count; i++) {
        facts = list.devices[i];
        if ((has_gpu ? !facts.is_gpu : i > 0) ||
            (backend && strcmp(backend, backends[facts.backend]->name) != 0))
            continue;
        printf("on %s through %s\n", facts.name, backends[facts.backend]->name);
        failures += _cmocka_run_group_tests("library", tests, count, NULL, NULL);
        devices++;
    }
    return failures ? 1 : devices ? 0 : EXIT_SKIPPED;
}

#endif
