// One case, made ready to run: on the device, or for the host baselines on the CPU.
#ifndef SCANBENCH_TRIAL_H
#define SCANBENCH_TRIAL_H

#include "stopwatch.h"
#include "sweep/run.h"

// One input, on the host and on the device, with its reference.
typedef struct {
    const dataset_t *dataset;
    const reference_t *reference;
    region_t on_device;
    bool sums_exactly;
} workload_t;

// Points the workload at the specimen's file, or at `generated`, which this then fills.
status_t choose_dataset(workload_t *workload, const specimen_t *specimen, dataset_t *generated,
                        fault_t *fault);

status_t upload_workload(rig_t *rig, const case_t *c, workload_t *workload, fault_t *fault);

#define UNKNOWN_LAUNCHES UINT32_MAX

typedef struct {
    execution_t execution;
    rig_t *rig;
    unsigned launches;
    pacing_t pacing;
    arena_t state;
    void *host_output;
} trial_t;

// Plans and builds, and takes no memory on the device.
status_t trial_build(trial_t *trial, rig_t *rig, const case_t *c, fault_t *fault);
// After a failure the trial must still be closed.
status_t trial_open(trial_t *trial, rig_t *rig, const case_t *c, fault_t *fault);
void trial_close(trial_t *trial);

// Finds the trial's places in the rig's arenas, which other trials may have moved.
status_t trial_place(trial_t *trial, const workload_t *workload, fault_t *fault);
// Makes a command of each step and, in place, a fresh copy of the input to overwrite.
status_t trial_begin_run(trial_t *trial, const workload_t *workload, command_t *commands, fault_t *fault);
// Opens an NVTX range named after the case.
void trial_begin_range(const trial_t *trial);
// Queues one whole run.
status_t trial_run(trial_t *trial, const workload_t *workload, fault_t *fault);
status_t trial_sample(trial_t *trial, const workload_t *workload, stopwatch_t *stopwatch, cache_mode_t cache,
                      double *microseconds, fault_t *fault);

// The bytes that a case's output region takes on the device.
uint64_t output_bytes(const case_t *c, const plan_t *plan);

enum { STATE_POISON = 0xa5 };

// What an inspection does with the output, and what it found.
typedef struct {
    unsigned number; // successive inspections use different poisons
    FILE *values;    // gets the output, if not NULL
    const char *values_path;
    comparison_t comparison;
} inspection_t;

// Runs the trial once, between poisoned guards, and checks its output and the guards.
status_t trial_inspect(trial_t *trial, const workload_t *workload, inspection_t *inspection, fault_t *fault);
// STATUS_WRONG when the device's copy of the input has changed, which this then mends.
status_t check_input_intact(rig_t *rig, const workload_t *workload, fault_t *fault);
// Compares outputs from number `first` on with the reference.
void inspect_outputs(const trial_t *trial, const workload_t *workload, inspection_t *inspection,
                     uint64_t first, const void *outputs, uint64_t count);
uint8_t poison_for(const inspection_t *inspection);

// The same two jobs for the host baselines.
status_t host_inspect(trial_t *trial, const workload_t *workload, inspection_t *inspection, fault_t *fault);
double host_sample(trial_t *trial, const workload_t *workload, cache_mode_t cache);

#endif
