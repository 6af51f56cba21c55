// A user's program: a peer that is loaded at run time, with a state for each case.
#ifndef SCANBENCH_USER_PROGRAM_H
#define SCANBENCH_USER_PROGRAM_H

#include "plan/executor.h"
#include "scanbench_program.h"
#include "user_kernel.h"
#include <limits.h>

// The shared object, loaded once more. Cases are open side by side, and each needs static variables of its
// own.
typedef struct {
    int (*setup)(scanbench_call *call), (*launch)(scanbench_call *call);
    void (*teardown)(scanbench_call *call);
    // These two are the header's own, in C++ and in CUDA.
    int (*call_and_catch)(int (*function)(scanbench_call *call), scanbench_call *call);
    const char *(*take_cuda_error)(void);
    bool is_taken;
} program_copy_t;

struct user_program {
    char folder[PATH_MAX];
    text_t object;   // the path of the shared object; empty until it has been compiled
    fault_t failure; // why it did not compile; else empty

    const char *function, *framework; // of a Python file; the first is empty where none was named

    program_copy_t *copies;
    size_t copy_count, copy_capacity;
};

enum { MAX_PROGRAM_SCRATCH = 64, MAX_PROGRAM_BUILDS = 16 };

// One case of a program.
typedef struct {
    scanbench_call call; // first, so that the helpers can find the rest
    const executor_t *executor;
    execution_t *execution;
    user_program_t *loaded;
    size_t copy;
    watch_t watch;
    bits_t identity;
    bool is_guarded, is_set_up;
    place_t bound[MAX_ARGUMENTS]; // the arrays that it is set up for
    void *arrays[ROLE_COUNT];     // the same, as it gets them
    double launch_seconds;        // that the host spent in its latest launch

    region_t scratch[MAX_PROGRAM_SCRATCH];
    program_t *builds[MAX_PROGRAM_BUILDS];
    void *retained[MAX_ARGUMENTS + MAX_PROGRAM_SCRATCH]; // OpenCL's sub-buffers
    unsigned scratch_count, build_count, retained_count;
    status_t helpers_status; // of the first helper that failed
    fault_t helpers_fault;

    // For Python.
    bool has_launched, is_on_host;
    char *mirrors[ROLE_COUNT]; // on the host, the arrays that it gets
} program_case_t;

// Takes NULL too.
static inline bool is_python_case(const program_case_t *program)
{
    return program && (program->execution->c.algorithm->traits & IS_PYTHON);
}

// Whether it is Python code for which the device only keeps the arrays.
bool runs_on_host_arrays(const algorithm_t *algorithm, backend_id_t backend);
extern const program_copy_t python_functions;
// These go before a launch, and after it has finished, and are not timed. They take NULL too.
status_t ready_program_case(const program_case_t *program, fault_t *fault);
status_t collect_program_result(const program_case_t *program, fault_t *fault);

// Sets the program's object for these devices, and completes its digest. It fails as build_shared_object
// does.
status_t compile_program(user_kernel_t *kernel, const device_list_t *devices,
                         void (*tell)(const char *message), fault_t *fault);

extern const struct scanbench_helpers program_helpers;
// Keeps an array's native handle valid until the helpers' memory is released.
void keep_handle(program_case_t *program, void *handle);
void release_helpers_memory(program_case_t *program);

// Makes the execution's COMMAND_LIBRARY step call the program. `*opened` must be closed, if it is set.
status_t open_program_case(const executor_t *executor, execution_t *execution, program_case_t **opened,
                           fault_t *fault);
// For the arrays that the execution is bound to. It does nothing if the case is set up for those already.
status_t set_up_program_case(program_case_t *program, fault_t *fault);
// Takes NULL too.
void close_program_case(program_case_t *program);

#endif
