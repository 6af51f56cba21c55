// Runs a grid. Devices are used only in child processes, so a crash or a hang costs one case.
#ifndef SCANBENCH_RUN_H
#define SCANBENCH_RUN_H

#include "scanbench/grid.h"
#include "scanbench/results.h"
#include <signal.h>

typedef struct {
    bool timed;
    uint64_t seed;
    unsigned repeats;       // further checks, each with new data
    double timeout_seconds; // for each step of a case: its build, a check, a sample
    double sample_seconds;  // after which a case stops sampling, tight or not
    double precision;       // the half-width of a tight interval, as a share of the median
    FILE *values;           // gets the first case's output; may be NULL
    const char *values_path;
    const volatile sig_atomic_t *interrupted; // may be NULL
} settings_t;

typedef struct {
    void *context;
    // Either may be NULL. `done` goes from 0 to 1, in step with the time that the run should take.
    void (*progress)(void *context, double done, const device_facts_t *device, const batch_t *batch);
    status_t (*rows)(void *context, const row_t *rows, size_t count, fault_t *fault);
} observer_t;

typedef struct {
    const grid_t *grid;
    const device_facts_t *devices;
    size_t device_count;
    settings_t settings;
    observer_t observer;
} sweep_t;

// Adds a row to `table` for each case that it does not have yet. A case that goes wrong is a row, not a
// failure.
status_t run_sweep(const sweep_t *sweep, table_t *table, fault_t *fault);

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
