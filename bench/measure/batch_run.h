// A batch while it runs: its cases, the input that they share, and the steps that they take in turn.
#ifndef SCANBENCH_BATCH_RUN_H
#define SCANBENCH_BATCH_RUN_H

#include "measurer.h"
#include "samples.h"

enum { HOST_SAMPLES = 31 };

typedef struct {
    prepared_t prepared;
    bool sits_out;             // of the present inspection
    uint64_t first_digests[2]; // of its first output from the batch's own input, and with the first nudge
    status_t verdict;          // of its latest inspection, until the input is known to have been intact
    fault_t complaint;
    uint64_t throttle_reasons;
    uint64_t samples;
    double fastest_us;
    double host_us[HOST_SAMPLES]; // the latest
    bool sampled;                 // in the present round
} running_case_t;

typedef struct {
    measurer_t *measurer;
    const batch_t *batch;
    outcome_t *outcomes;
    running_case_t *cases;
    size_t count;
    bool device_lost;
    bool damage_unexplained; // the input changed, and no case has yet been seen to change it

    workload_t workload;
    digester_t *digester; // NULL unless the cases are timed
    char context[96];     // what a reason must say of the present input or moment
    warning_id_t trying;  // what a failure would now be a warning of
    const algorithm_t *fatal_before;
} batch_run_t;

// Returns whether the case is still running, and if so shows the parent that it has the worker's attention.
bool begin_step(batch_run_t *run, size_t which);
// Settles a case that has failed, and returns whether it passed.
bool end_step(batch_run_t *run, size_t which, status_t status, fault_t *fault);
// After an output that passed: judges a sum that fell, and products that left the range.
status_t hold_to_promises(batch_run_t *run, size_t which, fault_t *fault);

// A NULL generator stands for the batch's file.
status_t load_input(batch_run_t *run, const generator_t *generator, uint64_t seed, fault_t *fault);
// Runs and checks each case that has none of the `excluded` traits. `values` may be NULL.
status_t inspect_all(batch_run_t *run, unsigned excluded, FILE *values, fault_t *fault);
// Takes in the case's latest output, from the batch's own input and after the first.
void note_rerun(batch_run_t *run, size_t which);

#endif
