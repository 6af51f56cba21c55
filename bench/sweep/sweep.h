// Runs a grid. Devices are used only in child processes, so a crash or a hang costs one case.
#ifndef SCANBENCH_SWEEP_H
#define SCANBENCH_SWEEP_H

#include "grid.h"
#include "measure/outcome.h"
#include "results/results.h"

typedef struct {
    void *context;
    // Any may be NULL. `done` goes from 0 to 1, in step with the time that the run should take.
    void (*progress)(void *context, double done, const device_facts_t *device, const batch_t *batch);
    status_t (*rows)(void *context, const row_t *rows, size_t count, fault_t *fault);
    void (*failure)(void *context, const failure_t *failure);
    void (*success)(void *context, const replay_t *replay, size_t row_number);
    void (*unchecked)(void *context, const char *what_and_why);
    // Called in place of `rows` when some of the new rows have taken the place of earlier ones.
    status_t (*rows_replaced)(void *context, const table_t *table, fault_t *fault);
    void (*note)(const char *message);
    // Sees each case of a user's code before it runs, and may settle it.
    status_t (*vet)(void *context, const device_facts_t *device, outcome_t *outcome, fault_t *fault);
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

typedef struct {
    sweep_t sweep;         // of which the primitives, types, operators and sizes are searched
    double budget_seconds; // shared evenly among the devices; no size is begun after it
    // `untuned_us` is 0 when that shape could not run.
    void (*found)(void *context, const tuning_entry_t *entry, uint64_t n, double untuned_us, double tuned_us);
} tune_t;

// Sets the winners in `table` as it finds them, and counts the batches that it had no time for.
status_t run_tune(const tune_t *tune, tuning_table_t *table, size_t *left_out, fault_t *fault);

#endif
