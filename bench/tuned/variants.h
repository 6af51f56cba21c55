// The few programs of `tuned` that between them serve every call of a library's plan. Each is shaped for one
// sample case, as a sweep would shape it, and is then scheduled again for each call within its reach.
#ifndef SCANBENCH_VARIANTS_H
#define SCANBENCH_VARIANTS_H

#include "job.h"
#include "plan/executor.h"
#include "tuning.h"

typedef struct {
    case_t sample;
    reach_t reach;
    device_facts_t facts; // the device's, within the limit of the variant's own kernels
    tuning_t tuning;
    execution_t execution;
} variant_t;

enum { MAX_VARIANTS = 40 };

// Zero-initialise it.
typedef struct {
    variant_t *list[MAX_VARIANTS]; // a call takes the first that serves it
    size_t count;
    uint64_t least_n;                    // may be set before they are listed, if no call has fewer elements
    uint64_t scratch_bytes, state_bytes; // enough for any call
} variants_t;

// For every problem like this one with at most its n. If its layout has an `inner`, they all have that one.
// An empty one must not be in reverse.
void list_variants(variants_t *variants, const problem_t *largest);
// Shapes and builds those that are listed. This takes no memory on the device.
status_t build_variants(variants_t *variants, executor_t *executor, const tuning_table_t *table,
                        fault_t *fault);
void variants_free(variants_t *variants);

// Whether elements of the input and of another array that are moved together lie differently in their packs.
bool are_skewed(const problem_t *problem, uint64_t in_offset, uint64_t other_offset);
// Gives the execution that is ready to run the case once it has its buffers. It compiles and allocates
// nothing.
status_t schedule_call(variants_t *variants, const executor_t *executor, const case_t *c,
                       execution_t **execution, fault_t *fault);

#endif
