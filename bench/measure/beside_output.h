// What a run must do beside its outputs: leave some alone, and tell of the runs of keys.
#ifndef SCANBENCH_BESIDE_OUTPUT_H
#define SCANBENCH_BESIDE_OUTPUT_H

#include "prepared.h"

// STATUS_WRONG if an output that belongs to no segment is not as it was before the run. Those in `outputs`
// become zeros, since they mean nothing.
status_t check_untouched(const prepared_t *prepared, const workload_t *workload, void *outputs,
                         fault_t *fault);
// STATUS_WRONG if a reduction by key has not written the count of the runs and their keys.
status_t check_runs(const prepared_t *prepared, const workload_t *workload, fault_t *fault);

#endif
