// What the planners behind `tuned` share.
#ifndef SCANBENCH_JOB_H
#define SCANBENCH_JOB_H

#include "plan/planning.h"

typedef enum { DESIGN_GLOBAL, DESIGN_CHUNKS, DESIGN_STRIPS, DESIGN_RING, DESIGN_COUNT } design_t;

// docs/tuning.md says what each means to each design. The key of `packs` is `rows`.
typedef struct {
    unsigned design;
    unsigned workers, packs, ahead, stages, groups, stream, patience, window, stagger, width;
} tuning_t;

typedef struct {
    const case_t *c;
    const device_facts_t *device;
    tuning_t tuning;
    plan_t *plan;
} job_t;

// As plan_tuned, with the tuning already chosen.
status_t plan_job(const job_t *job, fault_t *fault);

// A pinned case keeps the user's own words as its params.
#define DESCRIBE(job, ...) ((job)->c->params ? (void)0 : add_param((job)->plan, __VA_ARGS__))

// The operator as the kernels compute it. Float products and recurrences are kept in range.
const op_t *kernel_operator(const problem_t *problem);
static inline bool keeps_range(const problem_t *problem)
{
    return kernel_operator(problem) != problem->op;
}
// As FLOAT_SUM in kernels/lib/value.cl.
static inline bool is_float_sum(const problem_t *problem)
{
    return problem->op == ops[OP_SUM] && problem->out->kind == KIND_FLOAT;
}
// Whether the kernels for segments take it. Their work-items walk along many consecutive elements, which also
// suits a flat scan whose states are costly to combine.
bool is_walked(const problem_t *problem);
unsigned state_size(const problem_t *problem);
// The packs that a work-item can hold in registers.
unsigned most_packs(const device_facts_t *device);
// The groups that a multiprocessor of NVIDIA's has registers for, if each work-item needs `registers`.
uint64_t groups_with_registers(uint64_t workers, uint64_t registers);
// The most registers that each work-item can have, with that many groups on such a multiprocessor.
uint64_t registers_with_groups(uint64_t workers, uint64_t groups);
unsigned power_of_two_between(uint64_t least, uint64_t wanted, uint64_t most);
// As SLOT_WORDS in kernels/lib/tile_status.cl.
unsigned slot_words(const problem_t *problem, const device_facts_t *device);
// The local memory that one work-group should take at most.
uint64_t local_room(const device_facts_t *device);

// Whether the program must be able to work in place.
static inline bool may_overwrite(const job_t *job)
{
    return job->c->in_place || job->c->reach;
}

// For take_ticket in kernels/lib/atomics.cl. It starts the state of every plan, and the slots come after it,
// so plans can share their state.
argument_t reserve_counter(const job_t *job);
// The slots of kernels/lib/tile_status.cl. Half of each word is the epoch.
argument_t reserve_slots(const job_t *job, uint64_t slots, uint64_t per_lane);
// The totals and carries of kernels/lib/carry.cl: `chains` runs of `tiles` each, in which `lanes` work-items
// look `window` tiles back.
argument_t reserve_carries(const job_t *job, uint64_t chains, uint64_t tiles, unsigned lanes,
                           unsigned window);

// Whether the library's calls of such a problem may have an initial value and a total.
static inline bool may_have_extras(const problem_t *problem)
{
    return problem->primitive == REDUCE ? is_flat(problem) : problem->layout.kind == LAYOUT_FLAT;
}

// Ends the latest launch's arguments with the EXTRA_PARAMETERS of kernels/lib/extras.cl, if it takes any.
void add_extras(const job_t *job);

#endif
