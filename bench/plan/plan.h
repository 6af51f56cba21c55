// An algorithm turns a case and a device's facts into a plan: a program, and a schedule of launches, as data.
#ifndef SCANBENCH_PLAN_H
#define SCANBENCH_PLAN_H

#include "device/device.h"
#include "problem/problem.h"

typedef struct algorithm algorithm_t;
typedef struct peer peer_t;
typedef struct user_kernel user_kernel_t;

typedef struct {
    uint64_t least, most;
} bounds_t;

typedef struct {
    const algorithm_t *algorithm;
    problem_t problem;
    uint64_t offset; // in elements
    bool in_place;
    uint64_t out_offset; // the further elements by which the output alone is shifted
    // Only `tuned` minds this.
    bool is_skewed; // the output or the gates are not as far past a boundary of packs as the input is
    // Each of these is used only by the algorithms that have the trait.
    shape_t wg;
    unsigned items, banks;
    unsigned sub_group; // 0: the device's own choice
    const char *params; // overrides of what `tuned` would choose; may be NULL
    const char *tuning; // what a tuning file says `tuned` should choose; may be NULL
    unsigned way;       // which of a baseline's ways of doing its job
} case_t;

typedef enum {
    AREA_NONE,  // the argument is a number
    AREA_EPOCH, // the argument is the number of this run of the plan, from 1
    AREA_OPERAND,
    AREA_SCRATCH, // holds anything at the start of each run
    AREA_STATE,   // zeroed once, then kept from run to run
} area_t;

typedef struct {
    area_t area;
    uint64_t value;  // the number, or the offset in bytes
    uint64_t bytes;  // of a reservation, or of what a pointer points to
    bool is_pointer; // as in command_t
    unsigned index;  // an operand's role, or a scratch array's place in the plan's list
    passing_t passing;
} argument_t;

typedef struct {
    command_kind_t kind;
    const char *kernel;
    uint64_t groups;
    argument_t arguments[MAX_ARGUMENTS];
    unsigned argument_count;
    bool overlaps; // as in launch_t
} step_t;

// How a plan's output is checked.
typedef enum {
    YIELDS_RESULT,    // of the case's primitive
    YIELDS_COPY,      // of the input
    YIELDS_CHECKSUMS, // 32-bit words at the start of scratch, which add up to the input's aligned words
    YIELDS_NOTHING,
} yield_t;

enum { MAX_STEPS = 100, MAX_SCRATCH_ARRAYS = 2 * MAX_STEPS, PARAMS_SIZE = 160, GUARD_BYTES = 4096 };
enum { MAX_STRUCTURE_BYTES = 320 };
// Keeps every count of bytes far from overflow, and a binary tree within MAX_STEPS.
#define MAX_ELEMENTS (UINT64_C(1) << 46)

// The choices behind a plan, as its result row shows them. Zeros mean that there is no such choice.
typedef struct {
    shape_t wg;
    unsigned items;
    char params[PARAMS_SIZE];
} choices_t;

// With the work-group's shape and the device, all that decides the text to compile. Many sizes share one.
typedef struct {
    const char *file;      // under kernels/; NULL when the plan launches no kernel of ours
    const char *source;    // stands in for the file's text, if not NULL
    const char *user_text; // follows the file's, if not NULL; our definitions then start with SCANBENCH_
    const type_t *type, *out_type; // as the kernels see them
    const op_t *op;
    char defines[1024];
} program_spec_t;

typedef struct {
    choices_t choices;
    program_spec_t program;
    bool is_yardstick; // a ceiling or a reference, which is the device's own whatever --without hides

    // The schedule, which is for one n.
    step_t steps[MAX_STEPS];
    argument_t scratch_arrays[MAX_SCRATCH_ARRAYS];
    unsigned step_count, scratch_array_count;
    uint64_t structure[MAX_STRUCTURE_BYTES / sizeof(uint64_t)]; // that its launches may take
    library_call_t library; // runs the COMMAND_LIBRARY step, and is given the case
    const peer_t *peer;     // whose call that is
    uint64_t scratch_bytes, state_bytes;
    // A ceiling moves as many bytes as the case. Where the input has another number, it reads these, which
    // end its state.
    uint64_t ballast_bytes;
    uint64_t traffic_bytes; // that its launches must read and write in global memory; 0 when unknown
    uint64_t local_bytes;
    unsigned dynamic_local_bytes;
    bool lost_arguments; // a step had no room for them, so the plan must not run

    yield_t yields;
    uint64_t depth; // the longest chain of operations behind one output, which bounds a float sum's error
    bool flushes_subnormals;
} plan_t;

typedef enum {
    TAKES_SHAPE = 1 << 0, // --wg and --items
    TAKES_BANKS = 1 << 1,
    TAKES_SUB_GROUP = 1 << 2,
    TAKES_PARAMS = 1 << 3,
    IS_REFERENCE = 1 << 4,
    IS_BASELINE = 1 << 5,
    IGNORES_OP = 1 << 6,
    RUNS_ON_HOST = 1 << 7,
    STANDS_IN_FOR_SHUFFLES = 1 << 8,
    TAKES_SEGMENTS = 1 << 9,   // any layout, in either direction
    IS_FOR_SEGMENTS = 1 << 10, // and so is left out of flat runs, unless it is named
    TAKES_GATES = 1 << 11,
    KNOWS_ITS_TYPES = 1 << 12, // a reference that itself refuses the types and operators that it lacks
    IS_PYTHON = 1 << 13,       // a user's file, or a peer that runs only when it is named or offered
    IS_CEILING = 1 << 14,      // moves as many bytes as the problem must, in any layout
} trait_t;

// Fails with STATUS_LIMIT, naming the limit, when the case cannot run on the device.
typedef status_t (*planner_t)(const case_t *c, const device_facts_t *device, plan_t *plan, fault_t *fault);
#define PLANNER(name) \
    status_t name(const case_t *c, const device_facts_t *device, plan_t *plan, fault_t *fault)

// In a default sweep, a scan's `wg` and `items` stand in for the usual work-group size that suits it least.
// With a `wg` of 0 that size is left out, for a reduction too.
typedef struct {
    unsigned usual_wg, wg, items;
} swap_t;

struct algorithm {
    const char *name;
    planner_t reduce, scan; // NULL for a primitive that it lacks; a baseline has the one it stands beside
    unsigned traits;
    unsigned ways;       // a baseline's row is the fastest of this many; 0 means 1
    const char *backend; // NULL: any
    const char *summary, *needs;
    swap_t swaps[2];
    const user_kernel_t *user; // NULL for a built-in
};

planner_t planner_for(const algorithm_t *algorithm, primitive_t primitive);

// `plan->choices` is set even when this fails.
status_t make_plan(const case_t *c, const device_facts_t *device, plan_t *plan, fault_t *fault);
// The device as the plan knows it.
device_facts_t facts_for(const plan_t *plan, const device_facts_t *device);
// The whole text that the device compiles. It does not depend on n, so builds can be reused.
status_t assemble_source(const plan_t *plan, const device_facts_t *device, text_t *source, fault_t *fault);

typedef struct {
    place_t start;
    uint64_t bytes;
} region_t;

// What a plan's arguments refer to.
typedef struct {
    region_t operands[ROLE_COUNT];
    region_t scratch, state;
    const region_t *scratch_arrays; // if not NULL, one for each of the plan's, in place of `scratch`
    uint64_t epoch;
} binding_t;

// For a step whose arguments, from `given` on, are the problem's operands in the order of their roles.
void find_operands(const problem_t *problem, void *const *given, void *arrays[ROLE_COUNT]);

// A word in the params of a row whose choices were the user's, not the algorithm's.
#define PINNED_PARAM "pinned=true"
// Starts the word that says what --without took from the device.
#define WITHOUT_PARAM "without="

#endif
