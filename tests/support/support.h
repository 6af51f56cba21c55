// What the test programs share.
#ifndef SCANBENCH_TESTS_SUPPORT_H
#define SCANBENCH_TESTS_SUPPORT_H

#include "base/base.h"
#include "measure/child.h"
#include "sweep/sweep.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum { EXIT_SKIPPED = 77 };

// A fault for calls whose message a test wants to see.
extern fault_t fault;

#define assert_ok(call)                    \
    do {                                   \
        if ((call) != STATUS_OK)           \
            fail_msg("%s", fault.message); \
    } while (0)

#define assert_contains(text, part)                      \
    do {                                                 \
        if (!strstr(text, part))                         \
            fail_msg("'%s' is not in '%s'", part, text); \
    } while (0)

#define assert_fails(call, status, part)      \
    do {                                      \
        assert_int_equal(call, status);       \
        assert_contains(fault.message, part); \
    } while (0)

// The facts of an H100, through either back end, and of a CPU without sub-groups.
device_facts_t invented_hopper(backend_id_t backend);
device_facts_t invented_cpu(void);

// Whether CMake built an optional part: cuda, cupti, blackwell-counters, cub, boost, or oclgrind for its
// plug-in.
bool was_built(const char *part);

// Compiling takes most of the tests' time, so they try a covering set of programs unless SCANBENCH_THOROUGH
// is 1. A test that asks has the label `thorough`.
bool is_thorough(void);
// Unless the test is thorough, PoCL then compiles a GPU's kernels in half the time. They run more slowly.
void skip_optimiser(void);
// Whatever the `shift`, the set has each type and each operator.
bool is_in_covering_set(type_id_t type, op_id_t op, size_t shift);

// Where a test may crash or hang a kernel, since that can reset a desktop's GPU: `usual` if it is not a GPU
// or SCANBENCH_CRASH_GPU is 1, and otherwise the first CPU device. Skips the test if there is none.
const device_facts_t *crash_device(const device_facts_t *usual);

// With a work-group of 256, 4 items and 32 banks.
case_t make_case(const char *algorithm, primitive_t primitive, type_id_t type, op_id_t op, uint64_t n);

// Writes a file in a folder that is removed at exit. The path lasts until the next call.
const char *write_file(const char *name, const void *bytes, size_t size);
const char *write_text(const char *name, const char *text);
// Valid until the next call.
const char *read_text(const char *path);

#endif
