// A program that uses libscanbench on CUDA, and calls the driver too.
#ifndef SCANBENCH_TESTS_LIBRARY_USER_CUDA_H
#define SCANBENCH_TESTS_LIBRARY_USER_CUDA_H

#include "library_user.h"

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
    int (*create_stream)(void **stream, unsigned flags), (*destroy_stream)(void *stream);
    int (*pop_context)(void **context);
    int (*reserve)(void **pointer, size_t bytes, size_t alignment, void *wanted, uint64_t flags);
    int (*create_memory)(uint64_t *handle, size_t bytes, const void *properties, uint64_t flags);
    int (*map)(void *pointer, size_t bytes, size_t offset, uint64_t handle, uint64_t flags);
    int (*set_access)(void *pointer, size_t bytes, const void *access, size_t count);
} driver;

static inline int open_with_driver(void **state)
{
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
                                       {"cuStreamCreate", &driver.create_stream},
                                       {"cuStreamDestroy_v2", &driver.destroy_stream},
                                       {"cuCtxPopCurrent_v2", &driver.pop_context},
                                       {"cuMemAddressReserve", &driver.reserve},
                                       {"cuMemCreate", &driver.create_memory},
                                       {"cuMemMap", &driver.map},
                                       {"cuMemSetAccess", &driver.set_access},
                                       {NULL, NULL}};
    return load_library("libcuda.so.1", NULL, symbols, &fault) != STATUS_OK || open_for_test(state);
}

static inline void *end_capture(void *stream)
{
    void *graph = NULL, *runnable = NULL;
    assert_int_equal(driver.end_capture(stream, &graph), 0);
    assert_int_equal(driver.instantiate(&runnable, graph, 0), 0);
    driver.destroy_graph(graph);
    return runnable;
}

#define CUDA_TEST(name) cmocka_unit_test_setup_teardown(name, open_with_driver, close_after_test)

#endif
