// Runs a grid. Devices are used only in child processes, so a crash or a hang costs one case.
#ifndef SCANBENCH_RUN_H
#define SCANBENCH_RUN_H

#include "grid.h"
#include "problem/reference.h"
#include "results/results.h"
#include <signal.h>

typedef enum { SANITIZE_KERNELS, SANITIZE_ALL, SANITIZE_NONE } sanitize_t;

typedef struct {
    bool timed;
    bool bare;        // each case runs once, in this process, in buffers of its exact sizes
    bool tries_edges; // each case also meets its operator's edge inputs and NaN, and runs in place
    sanitize_t sanitize;
    uint64_t seed;
    unsigned repeats;       // further checks, each with new data
    double timeout_seconds; // for each step of a case: its build, a check, a sample
    double sample_seconds;  // after which a case stops sampling, tight or not
    double precision;       // the half-width of a tight interval, as a share of the median
    FILE *values;           // gets the first case's output; may be NULL
    const char *values_path;
    const volatile sig_atomic_t *interrupted; // may be NULL
} settings_t;

// One case, with all that it takes to run it again.
typedef struct {
    const device_facts_t *device;
    case_t c;
    choices_t choices;
    const input_t *input;
    const generator_t *generator; // stands in for the input, if not NULL
    uint64_t seed;
} specimen_t;

typedef enum { FAILURE_BUILD, FAILURE_RESULT, FAILURE_TIMEOUT, FAILURE_FINDING } failure_kind_t;

// A warning is about a case that is right as it was asked for.
typedef enum {
    NO_WARNING,
    WARNING_NAN,
    WARNING_IN_PLACE,
    WARNING_UNINITIALISED, // such values reach no output
    WARNING_EXCHANGE,      // a race between work-groups, which fences or atomics may well make safe
    WARNING_COUNT
} warning_id_t;
extern const char *const warning_summaries[WARNING_COUNT];

typedef struct {
    specimen_t specimen;
    warning_id_t warning;
    failure_kind_t kind; // a crash is a result; a finding is a sanitizer's
    comparison_t comparison;
    fault_t reason;
} failure_t;

typedef struct {
    void *context;
    // Any may be NULL. `done` goes from 0 to 1, in step with the time that the run should take.
    void (*progress)(void *context, double done, const device_facts_t *device, const batch_t *batch);
    status_t (*rows)(void *context, const row_t *rows, size_t count, fault_t *fault);
    void (*failure)(void *context, const failure_t *failure);
    void (*success)(void *context, const specimen_t *specimen, size_t row_number);
    void (*unchecked)(void *context, const char *what_and_why);
    // Called in place of `rows` when some of the new rows have taken the place of earlier ones.
    status_t (*rows_replaced)(void *context, const table_t *table, fault_t *fault);
    void (*note)(const char *message);
} observer_t;

typedef struct {
    const grid_t *grid;
    const device_facts_t *devices;
    size_t device_count;
    settings_t settings;
    observer_t observer;
} sweep_t;

// Adds a row to `table` for each case that it does not have yet, and replaces those that no longer hold. A
// case that goes wrong is a row, not a failure.
status_t run_sweep(const sweep_t *sweep, table_t *table, fault_t *fault);

// Replaces a wrong result with one at a size so small that one element fewer is right.
status_t shrink_failure(const sweep_t *sweep, failure_t *failure, fault_t *fault);

// The words of a command line; zero-initialise it.
typedef struct {
    char **words; // ends with NULL
    size_t count, capacity;
} command_line_t;

void add_argument(command_line_t *line, const char *format, ...) PRINTF_LIKE(2);
// Adds the options that make `check` run this case, on whichever device.
void add_case_options(command_line_t *line, const specimen_t *specimen);
void command_line_free(command_line_t *line);

// Runs the case once with TRACE turned on, and appends what it recorded.
status_t trace_case(const specimen_t *specimen, const settings_t *settings, text_t *out, fault_t *fault);
status_t compile_to_ptx(const device_facts_t *device, const plan_t *plan, text_t *ptx, fault_t *fault);

typedef struct {
    sweep_t sweep;         // of which the primitives, types, operators and sizes are searched
    double budget_seconds; // shared evenly among the devices; no size is begun after it
    // `untuned_us` is 0 when that shape could not run.
    void (*found)(void *context, const tuning_entry_t *entry, uint64_t n, double untuned_us, double tuned_us);
} tune_t;

// Sets the winners in `table` as it finds them, and counts the batches that it had no time for.
status_t run_tune(const tune_t *tune, tuning_table_t *table, size_t *left_out, fault_t *fault);

// As list_devices, but in a child, which leaves this process free to fork.
status_t discover_devices(device_list_t *list, fault_t *fault);

#endif
