// The arrays that a problem reads, on the host and on the device, with their reference.
#ifndef SCANBENCH_WORKLOAD_H
#define SCANBENCH_WORKLOAD_H

#include "outcome.h"

// Zero-initialise it. It may be filled again, for the same problem.
typedef struct {
    problem_t problem;
    const dataset_t *dataset;
    const generator_t *generator; // NULL for a file
    uint64_t seed;
    bool is_exact;     // no order of evaluation rounds
    bool must_rise;    // as reference.h has it
    bool is_for_falls; // and so serves only to look for those
    const void *values[ROLE_COUNT];
    region_t on_device[ROLE_COUNT];
    reference_t *reference; // of the input as one flat array

    dataset_t generated, generated_gates;
    uint64_t *offsets;
} workload_t;

// Makes or finds the replay's input on the host.
status_t fill_workload(workload_t *workload, const replay_t *replay, fault_t *fault);
status_t upload_workload(workload_t *workload, device_context_t *dc, const case_t *c, fault_t *fault);
void workload_free(workload_t *workload);

// In bytes, from the start of its buffer.
static inline uint64_t operand_shift(const case_t *c, operand_t operand)
{
    return operand.type && operand.is_shifted ? c->offset * operand.type->bytes : 0;
}

#endif
