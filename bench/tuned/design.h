// A design of `tuned` is a kernel, a planner and a row in DESIGNS. Its planner builds a program once for a
// class of problems, and then schedules that program's launches for each of them. Its shapes are lines in
// tuning/.
#ifndef SCANBENCH_DESIGN_H
#define SCANBENCH_DESIGN_H

#include "plan/planning.h"
#include "traits.h"
#include "tuning.h"

typedef struct design design_t;

typedef struct {
    problem_class_t served;
    const device_facts_t *device;
    const design_t *design;
    tuning_t tuning;
    plan_t *plan;

    // What the program was built to do, which its schedules follow.
    unsigned pack;              // elements in a pack
    unsigned lanes, window;     // of a look-back
    uint64_t most_groups;       // of a flat reduction; for a matrix, those that run at once
    uint64_t most_state_bytes;  // of any call, where that does not simply grow with n
    const char *const *kernels; // that its schedules choose among, from the main one to a NULL; may be NULL
    const char *only_kernel;    // of those, if the program leaves the others out
    bool is_one_group;          // which has nobody to exchange totals with
    bool has_collector;         // a reduction's extra group
    bool is_one_pass;           // over the keys and the values
    bool posts_totals_first;    // in place, in a launch of their own
    bool takes_initial_and_total;
} job_t;

enum { FLAT = 1, MIRRORED = 2, ROWS = 4, COLUMNS = 8, RAGGED = 16, NO_ELEMENTS = 32 };
enum { SEGMENTS = ROWS | RAGGED };
enum { REDUCTIONS = 1, SCANS = 2 };

struct design {
    family_t family;
    unsigned layouts, primitives; // from the two lists above
    // Each choice that it makes, and the values that `tune` tries, as a default's line would give them.
    const char *search;
    // Why it cannot take the case in any shape; NULL if it can. This and `fit` may be NULL.
    const char *(*refusal)(const case_t *c, const device_facts_t *device);
    // Holds a default's shape to what the device's registers and memory allow for the problem.
    void (*fit)(job_t *job);
    // STATUS_LIMIT where the device cannot run the design in the job's shape.
    status_t (*program)(job_t *job, fault_t *fault);
    // It allocates nothing and formats no text, since the library runs it at every call.
    status_t (*schedule)(const job_t *job, const case_t *c, fault_t *fault);
};

// clang-format off
#define DESIGNS(X) \
    X(empty) X(ring) X(strips_scan) X(strips_reduce) X(matrix_scan) X(matrix_reduce) X(flags) \
    X(chunks_scan) X(flat_chunks_reduce) X(chunks_reduce) X(panels) X(global)
// clang-format on
#define DESIGN_DECLARATION(name) extern const design_t name##_design;
DESIGNS(DESIGN_DECLARATION)

// designs.c
// NULL, with the reason, if no design of the family takes the job's sample.
const design_t *find_design(const job_t *job, family_t family, const char **reason);
// Gives the job a shape for a default's device, once that is fitted to its own.
void fit_shape(job_t *job, tuning_t shape, const tuning_entry_t *origin);

// job.c
// The job has its class, its device and its plan. The class shrinks to the problems that get the same
// program. The sample's params, or else its tuning, override the default.
status_t build_program(job_t *job, fault_t *fault);
// Replaces the plan's schedule with that of a case of the job's class.
status_t schedule_case(const job_t *job, const case_t *c, fault_t *fault);
// These leave all but one of the job's kernels out of its program, since each takes long to compile.
void keep_kernel(job_t *job, const char *kept);
void keep_chosen_kernel(job_t *job);
// Whether the program holds the kernel that the latest schedule has chosen.
bool has_chosen_kernel(const job_t *job);

// Whether the job's sample has at most so many elements. Its class then keeps only those of which that is so.
static inline bool is_at_most(job_t *job, uint64_t n)
{
    return split_bounds(&job->served.n, job->served.sample.problem.n, (bounds_t){0, n});
}

// defaults.c
typedef struct {
    tuning_entry_t entry;
    problem_t problem;
    tuning_t shape;
} default_t;

// The lines of tuning/defaults.tuning.
const default_t *list_defaults(size_t *count);
// The nearest of those whose design, of this family, takes the job's sample; NULL if there is none.
const default_t *find_default(job_t *job, family_t family);

#endif
