// The programs of `tuned` that between them serve the calls of a library's plan. Each is built for a class of
// problems, and is then scheduled for each call in that class.
#ifndef SCANBENCH_VARIANTS_H
#define SCANBENCH_VARIANTS_H

#include "design.h"
#include "plan/executor.h"
#include "tuning.h"

typedef struct {
    job_t job;
    tuned_layout_t layout; // that its calls must have, unless it is TUNED_FLAT
    device_facts_t facts;  // the device's, within the limit of the variant's own kernels
    execution_t execution;
} variant_t;

// Zero-initialise it.
typedef struct {
    variant_t **list; // a call takes the first that serves it
    size_t count, capacity, built;
    uint64_t least_n;                    // may be set before they are listed, if no call has fewer elements
    uint64_t scratch_bytes, state_bytes; // enough for any call that the built ones serve
} variants_t;

// classes.c. In both, the calls are like `largest`, with at most its n and with its `inner` if it has one.

// A few wide classes that have every call, after one for each line of the table that is for some segments.
void list_variants(variants_t *variants, const problem_t *largest, const tuning_table_t *table,
                   const device_facts_t *device);
// A narrow class that has this call: its size and its layout are those of a line that `tune` would save.
void list_variant_for(variants_t *variants, const problem_t *largest, const case_t *c);

// variants.c

// Shapes and builds those that are not built yet, and drops them if that fails. It takes no memory on the
// device.
status_t build_variants(variants_t *variants, executor_t *executor, const tuning_table_t *table,
                        fault_t *fault);
void variants_free(variants_t *variants);

// Whether elements of the input and of another array that are moved together lie differently in their packs.
bool are_skewed(const problem_t *problem, uint64_t in_offset, uint64_t other_offset);
// NULL when none serves the case.
variant_t *find_variant(const variants_t *variants, const case_t *c);
// Gives the execution that is ready to run the case once it has its buffers. It compiles and allocates
// nothing.
status_t schedule_call(variants_t *variants, const executor_t *executor, const case_t *c,
                       execution_t **execution, fault_t *fault);

// The problem as a matrix. Where its segments are not columns, they have about this length.
problem_t as_matrix(problem_t problem, uint64_t lines, uint64_t inner, uint64_t length);

#endif
