// A kernel or a program from a user's file, which becomes an algorithm like any other. docs/kernels.md and
// docs/programs.md have the contracts.
#ifndef SCANBENCH_USER_KERNEL_H
#define SCANBENCH_USER_KERNEL_H

#include "sources.h"
#include "user_header.h"

typedef struct user_program user_program_t;

struct user_kernel {
    algorithm_t algorithm;
    kernel_header_t header;
    backend_id_t backend;
    const char *path;
    char name[KERNEL_NAME_SIZE]; // the file's stem
    sources_t sources;           // the first is the file with the header
    uint64_t digest;             // of those, of -D, and of all that went into a program's object
    uint64_t largest_n;          // that its parameter can hold
    // It has atomics or volatile accesses, as it needs to pass values between groups.
    bool synchronises_groups;
    bool has_fixed_shapes; // Python code that is not told of the axis, and suits only the shapes of the
                           // options

    user_program_t *program; // NULL for a single kernel, which has the rest
    text_t text, compiled;   // with its includes in place, and as compilers get it
    char entry[KERNEL_NAME_SIZE];
    size_t needs_linkage_at; // where extern "C" must go in the text; SIZE_MAX for nowhere
    bool has_trace;
};

// The NAME of FILE.py:NAME, which is empty for FILE.py. NULL for any other file.
const char *python_function_of(const char *word);
bool has_users_ending(const char *path);
// Sets the back end and the name that the path stands for.
status_t name_user_kernel(user_kernel_t *kernel, const char *path, fault_t *fault);
// Keeps pointers to the path and to the options' words. After a failure the kernel must still be freed.
status_t user_kernel_read(user_kernel_t *kernel, const char *path, const source_options_t *options,
                          fault_t *fault);
void user_kernel_free(user_kernel_t *kernel);
// Fills in what the text says of the kernel function, and adds each way in which that departs from the
// header. Returns whether the file's kernels or parameters are other than the contract's.
bool read_signature(user_kernel_t *kernel, fault_t *mistakes);
PLANNER(plan_user);

static inline answer_t in_place_answer(const algorithm_t *algorithm)
{
    return algorithm->user ? algorithm->user->header.in_place : UNSAID;
}

typedef enum {
    STARTER_KERNEL,
    STARTER_PROGRAM,
    STARTER_PROGRAMS_KERNELS,
    STARTER_TRITON,
    STARTER_PYOPENCL
} starter_t;

#define STARTER_KERNELS_ENDING "-kernels.cl"

// Correct code to start from. The kernel has been named.
void write_starter(starter_t starter, const user_kernel_t *kernel, primitive_t primitive, text_t *text);

#define LADDER_PRELUDE "user/ladder.cl"

// The step's own source, under a header that gives it the step's launches.
status_t write_step_copy(const algorithm_t *step, primitive_t primitive, text_t *text, fault_t *fault);

// Puts the first error's file, line and column ahead of the compiler's log, which the fault holds.
// `kernel` may be NULL.
void explain_build_error(const user_kernel_t *kernel, fault_t *fault);

// What kernels/core/trace.cl writes. The buffer starts with one record, whose `group` counts the rest.
typedef struct {
    uint64_t group, bits;
    uint32_t site, work_item;
    uint32_t kind, bytes; // a kind_t, and the width of the value as the kernel had it
} trace_record_t;

enum { MAX_TRACE_RECORDS = 1 << 20 };

// Turns on each TRACE of an assembled source, and gives each of the plan's kernels a last parameter, a
// pointer to the buffer. `labels` gets a line for each site.
void add_tracing(text_t *source, const plan_t *plan, backend_id_t backend, text_t *labels);

#endif
