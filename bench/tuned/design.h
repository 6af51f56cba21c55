// A design of `tuned` is a kernel, a planner and a row in DESIGNS. Its planner builds a
// program once for a class of problems, and then schedules that program's launches for each of them.
#ifndef SCANBENCH_DESIGN_H
#define SCANBENCH_DESIGN_H

#include "params.h"
#include "plan/planning.h"
#include "traits.h"

// The problems that one program serves. An array is taken as a matrix of `lines` by `inner`, where inner is 1
// for all but columns.
typedef struct {
    case_t sample; // which the program is shaped for
    bool is_exact; // it serves nothing else; otherwise any offset, in place or not
    bounds_t n, lines, inner;
    uint64_t longest; // of its rows; 0 for no limit
} problem_class_t;

typedef struct design design_t;

typedef struct {
    problem_class_t served;
    const device_facts_t *device;
    const design_t *design;
    tuning_t tuning;
    plan_t *plan;

    // What the program was built to do, which its schedules follow.
    unsigned pack, width;       // elements in a pack, and columns in a panel
    unsigned lanes, window;     // of a look-back
    uint64_t most_groups;       // of a flat reduction; for a matrix, those that run at once
    uint64_t most_state_bytes;  // of any call, where that does not simply grow with n
    const char *const *kernels; // that its schedules choose among, up to a NULL; may be NULL
    bool is_one_group;          // which has nobody to exchange totals with
    bool has_collector;         // a reduction's extra group
    bool is_one_pass;           // over the keys and the values
    bool crosses_tiles;         // some segment may
    bool posts_totals_first;    // in place, in a launch of their own
    bool takes_initial_and_total;
} job_t;

typedef struct search search_t;

struct design {
    family_t family;
    unsigned layouts, primitives; // a bit for each layout_class_t, and REDUCTIONS and SCANS
    const char *keys;             // of the choices that it makes
    // Whether it is the built-in choice, if no earlier row is.
    bool (*suits)(const case_t *c, const device_facts_t *device);
    void (*shape)(const case_t *c, const device_facts_t *device, tuning_t *tuning);
    // STATUS_LIMIT where the device cannot run the design in the job's shape.
    status_t (*program)(job_t *job, fault_t *fault);
    // It allocates nothing and formats no text, since the library runs it at every call.
    status_t (*schedule)(const job_t *job, const case_t *c, fault_t *fault);
    // The shapes that `tune` tries. May be NULL.
    void (*offer)(search_t *search);
};

enum { REDUCTIONS = 1, SCANS = 2 };

// In the order of preference.
// clang-format off
#define DESIGNS(X) \
    X(empty) X(ring) X(strips_scan) X(strips_reduce) X(flags) X(matrix_scan) X(matrix_reduce) \
    X(ragged_scan) X(chunks_scan) X(flat_chunks_reduce) X(chunks_reduce) X(panels) X(global)
// clang-format on
#define DESIGN_DECLARATION(name) extern const design_t name##_design;
DESIGNS(DESIGN_DECLARATION)

// designs.c
// The job has its class, its device and its plan. The sample's params, or else its tuning, override the
// built-in choices.
status_t build_program(job_t *job, fault_t *fault);
// Replaces the plan's schedule with that of a case of the job's class.
status_t schedule_case(const job_t *job, const case_t *c, fault_t *fault);

// candidates.c
struct search {
    case_t c;
    const device_facts_t *device;
    uint64_t bytes, built_in_tile_bytes;
    struct candidates *candidates;
    uint64_t *fingerprints; // of those
};

// Keeps the shape if the device can run it, and it is not an earlier one by another name.
void offer(search_t *search, const char *format, ...) PRINTF_LIKE(2);
// Whether tiles of this shape give a sensible number of groups: not a tile mostly empty, nor thousands.
bool suits_size(const search_t *search, unsigned workers, unsigned packs, uint64_t *tiles);

#endif
