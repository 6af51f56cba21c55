// The programs of `tuned` that between them serve the calls of a library's plan. Each is built for a class of
// problems, and is then scheduled for each call in that class.
#ifndef SCANBENCH_VARIANTS_H
#define SCANBENCH_VARIANTS_H

#include "design.h"
#include "plan/executor.h"
#include "tuning.h"

typedef struct {
    problem_class_t served; // as it was listed; a smaller shape of its job's may serve more
    case_t call;            // that it was built on demand for; else it has no algorithm
    job_t job;
    device_facts_t facts; // the device's, within the limit of the variant's own kernels
    execution_t execution;
} variant_t;

// Zero-initialise it.
typedef struct {
    variant_t **list; // a call takes the first that serves it
    size_t count, capacity, built;
    uint64_t least_n;                    // may be set before any is built, if no call has fewer elements
    uint64_t scratch_bytes, state_bytes; // enough for any call that they serve
    execution_t *latest;                 // that of the latest call, or NULL
} variants_t;

// Builds those for every call that is like `largest`, with at most its n and with its `inner` if it has one.
// If `call` is not NULL, it builds only that one's kernel, with room for the next power of two. It takes no
// memory on the device, and adds none if it fails.
status_t build_variants(variants_t *variants, executor_t *executor, const tuning_table_t *table,
                        const problem_t *largest, const case_t *call, fault_t *fault);
void variants_free(variants_t *variants);

// Whether elements of the input and of another array that are moved together lie differently in their packs.
bool are_skewed(const problem_t *problem, uint64_t in_offset, uint64_t other_offset);
// Gives the execution that is ready to run the case once it has its buffers, or NULL if none serves it. It
// compiles and allocates nothing.
status_t schedule_call(variants_t *variants, const executor_t *executor, const case_t *c,
                       execution_t **execution, fault_t *fault);

#endif
