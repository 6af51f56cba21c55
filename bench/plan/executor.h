// Runs plans, for the sweep, --bare and the library alike. The caller brings the buffers.
#ifndef SCANBENCH_EXECUTOR_H
#define SCANBENCH_EXECUTOR_H

#include "device/builds.h"
#include "plan.h"

// A device, and the programs built on it. Zero it, set the back end, and have that open or borrow the device.
typedef struct {
    const backend_t *backend;
    device_facts_t facts;
    device_t *device;
    // If not NULL, this may change each text before it is built.
    void (*edit_source)(void *context, const plan_t *plan, text_t *source);
    void *edit_context;

    text_t source;
    text_map_t program_numbers; // by text, from 1
    program_t **programs;
    size_t program_count, program_capacity;
    build_t *builds;
} executor_t;

// One case, ready to run as often as is wanted once `binding` has its buffers.
typedef struct {
    case_t c;
    plan_t plan;
    program_t *program; // NULL when the plan has none, or it did not build
    kernel_t *kernels[MAX_STEPS];
    const char *kernel_names[MAX_STEPS]; // of those
    uint64_t kernel_limit; // the least work-group limit of all that have been found; 0 when none is known
    binding_t binding;
    // Set for a user's program, whose COMMAND_LIBRARY step is given this in place of the case.
    void *library_context;
    watch_t *watch;
} execution_t;

// Plans the case and builds it, with smaller work-groups if its kernels turn out to need them. This takes no
// memory on the device.
status_t executor_prepare(executor_t *executor, const case_t *c, execution_t *execution, fault_t *fault);
// For a plan that the caller has put there. STATUS_FAILED with no program leaves the compiler's log in the
// fault.
status_t executor_build(executor_t *executor, execution_t *execution, fault_t *fault);
// Builds, several at once, the programs of these plans that are not built yet. One that fails is left for
// executor_build to report.
void executor_build_ahead(executor_t *executor, const plan_t *const *plans, size_t count);
// For a plan that has been scheduled again since it was built.
status_t find_kernels(const executor_t *executor, execution_t *execution, fault_t *fault);
// A kernel that takes many registers may have a lower limit than its device. If the plan is over that, this
// lowers the limit in `facts`, to plan again with, and returns true.
bool lower_to_kernel_limit(const execution_t *execution, device_facts_t *facts);
// Closing does this too, but a borrowed device must have been entered for it.
void executor_release_programs(executor_t *executor);
void executor_close(executor_t *executor);

// Starts the next run, and makes a command of each of its steps without queueing any.
void bind_run(execution_t *execution, command_t *commands);
status_t enqueue_run(const executor_t *executor, execution_t *execution, fault_t *fault);

#endif
