// What a run must do beside its outputs: leave some alone, tell of the runs of keys, and give a total.
#ifndef SCANBENCH_BESIDE_OUTPUT_H
#define SCANBENCH_BESIDE_OUTPUT_H

#include "prepared.h"

// STATUS_WRONG if an output that belongs to no segment is not as it was before the run. Those in `outputs`
// become zeros, since they mean nothing.
status_t check_untouched(const prepared_t *prepared, const workload_t *workload, void *outputs,
                         fault_t *fault);
// STATUS_WRONG if any of the other arrays that the case writes is.
status_t check_beside_output(const prepared_t *prepared, const workload_t *workload, tolerance_t tolerance,
                             fault_t *fault);

#endif
