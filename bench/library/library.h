// What the files of libscanbench share.
#ifndef SCANBENCH_LIBRARY_H
#define SCANBENCH_LIBRARY_H

#include "scanbench.h"
#include "tuned/variants.h"

// An operator from a task's text.
typedef struct {
    op_t op; // first, so that a problem's operator leads back here
    unsigned state_bytes, state_alignment;
    text_t text, kernel_text;
    execution_t *measuring; // only while the plan is being prepared
} own_operator_t;

// A run of calls whose epochs all differ, on a tile status that has been zeroed as far as they use it.
typedef struct {
    uint64_t capture; // as find_capture gives it
    uint64_t next_epoch, zeroed_bytes;
} era_t;

struct scanbench_plan {
    problem_t largest; // its layout has only what the task says, and a pitch of 1 for any
    own_operator_t own;
    scanbench_arrays usual; // what scanbench_enqueue applies it to, but for the buffers

    executor_t executor;
    bool is_entered;
    bool is_on_demand;
    tuning_table_t tuning;
    variants_t variants;
    region_t scratch, state;
    buffer_t *spare; // has room for one state
    // Each of those, and any that have been outgrown: a graph may still use them. They at least double.
    buffer_t *buffers[2 * 64];
    size_t buffer_count;
    era_t plain, captured;
    bool may_be_zeroing; // the state, on the plan's own stream
};

enum { SPARE_BYTES = 256 };

// One call, with its arrays found and checked.
typedef struct {
    case_t c;
    binding_t binding;
    execution_t *execution;
    bool overwrites_initial;
} call_t;

// arguments.c. These take a caller's struct of any size, from an earlier release or a later one.
status_t read_task(const scanbench_task *given, scanbench_task *task, fault_t *fault);
status_t read_arrays(const scanbench_arrays *given, scanbench_arrays *arrays, fault_t *fault);
// Sets `largest`, and `own` but for the size of its state.
status_t take_task(scanbench_plan *plan, const scanbench_task *task, fault_t *fault);
status_t problem_of_call(const scanbench_plan *plan, const scanbench_arrays *arrays, problem_t *problem,
                         fault_t *fault);

// buffers.c. The call has its problem.
status_t bind_buffers(const scanbench_plan *plan, const scanbench_arrays *given, call_t *call,
                      fault_t *fault);

// prepare.c. The plan has its back end. After a failure it must still be released.
status_t prepare_plan(scanbench_plan *plan, void *queue, const scanbench_task *task, fault_t *fault);
// Gives a plan that compiles on demand the program and the memory for this call. The device has been entered.
status_t prepare_for_call(scanbench_plan *plan, const call_t *call, fault_t *fault);
void release_plan(scanbench_plan *plan);

// apply.c
status_t apply_plan(scanbench_plan *plan, const scanbench_arrays *arrays, fault_t *fault);

static inline uint64_t find_capture(const executor_t *executor)
{
    return executor->backend->find_capture ? executor->backend->find_capture(executor->device) : 0;
}

#endif
