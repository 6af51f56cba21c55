// Runs a case, timed or not, and checks that run.
#ifndef SCANBENCH_INSPECT_H
#define SCANBENCH_INSPECT_H

#include "prepared.h"

// What an inspection does with the output, and what it found.
typedef struct {
    digester_t *digester; // if not NULL, an output with the digest of a verified one is not read back
    FILE *values;         // gets the output, if not NULL
    const char *values_path;
    comparison_t comparison;
    double host_seconds; // spent comparing
    double last_output;  // of the piece before
} inspection_t;

// Runs the case between poisoned guards, and checks its output and the guards.
status_t inspect_case(prepared_t *prepared, workload_t *workload, inspection_t *inspection, fault_t *fault);
// Checks the output of the run that has just been queued.
status_t check_run(prepared_t *prepared, workload_t *workload, inspection_t *inspection, fault_t *fault);
// STATUS_WRONG when the device's copy of the input has changed, which this then mends.
status_t check_input_intact(device_context_t *dc, const workload_t *workload, fault_t *fault);

tolerance_t tolerance_of(const prepared_t *prepared, const workload_t *workload);
// Compares outputs from number `first` on with the reference. Only a flat problem may take them in pieces.
void inspect_outputs(const prepared_t *prepared, workload_t *workload, inspection_t *inspection,
                     uint64_t first, const void *outputs, uint64_t count);
// As comparison_verdict. But what a loss of range alone means depends on the algorithm, so that passes here.
status_t judge_outputs(const prepared_t *prepared, const comparison_t *comparison, fault_t *fault);

#endif
