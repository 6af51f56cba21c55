// The arrays that a problem reads, on the host and on the device, with their reference.
#ifndef SCANBENCH_WORKLOAD_H
#define SCANBENCH_WORKLOAD_H

#include "outcome.h"

typedef struct {
    role_t role;
    uint64_t index;
    bits_t other; // than the element has now
} element_change_t;

// An output that the host found right, by which any case's equal output is known without reading it back.
typedef struct {
    yield_t yields;
    primitive_t primitive;
    unsigned nudge;
    uint64_t bytes;
    uint32_t digest;
    tolerance_t tolerance;
    comparison_t comparison;
    bool has_initial;
} verified_t;

// Zero-initialise it. It may be filled again, for the same problem.
typedef struct {
    problem_t problem;
    const dataset_t *dataset;
    const generator_t *generator; // NULL for a file
    uint64_t seed;
    bool is_exact;                  // no order of evaluation rounds
    bool must_rise;                 // as reference.h has it
    bool is_for_falls;              // and so serves only to look for those
    const void *values[ROLE_COUNT]; // as the reference takes them
    void *spread[ROLE_COUNT];       // with their gaps, where they have any
    region_t on_device[ROLE_COUNT];
    reference_t *reference; // of the input as one flat array

    unsigned nudge; // which changes the values have now; 0 for none
    element_change_t changes[ROLE_COUNT];
    unsigned change_count;
    reference_t *nudged_reference; // of the values as they are with `referenced_nudge`
    unsigned referenced_nudge;
    verified_t *verified;
    size_t verified_count, verified_capacity;

    dataset_t generated, generated_gates;
    void *offsets, *keys;
    bits_t initial; // for the cases that take one, as an input
} workload_t;

// What the device holds of an operand that is read.
static inline const void *stored_values(const workload_t *workload, role_t role)
{
    return workload->spread[role] ? workload->spread[role] : workload->values[role];
}

// Whether it is one of the operands, beside the output, that only some cases of a batch have.
static inline bool is_cases_own(const problem_t *problem, role_t role)
{
    operand_t operand = operand_of(problem, role);
    return operand.type && role != ROLE_OUTPUT && (operand.is_written || role == ROLE_INITIAL);
}

// As the device takes it.
static inline bits_t initial_for(const workload_t *workload, const problem_t *problem)
{
    return cast_bits(problem->in, workload->initial, operand_of(problem, ROLE_INITIAL).type);
}

// Makes or finds the replay's input on the host.
status_t fill_workload(workload_t *workload, const replay_t *replay, fault_t *fault);
status_t upload_workload(workload_t *workload, device_context_t *dc, const case_t *c, fault_t *fault);
void workload_free(workload_t *workload);

// Changes one element of each input, at places that the seed and `nudge` choose. 0 undoes that, as it must be
// before the workload is filled again or freed.
status_t nudge_workload(workload_t *workload, device_context_t *dc, unsigned nudge, fault_t *fault);
// Appends what was changed, if anything was.
void describe_nudge(const workload_t *workload, fault_t *fault);
// Of the values as they are now.
const reference_t *reference_of(workload_t *workload);

// In bytes, from the start of its buffer.
static inline uint64_t operand_shift(const case_t *c, operand_t operand)
{
    uint64_t elements = c->offset + (operand.is_written ? c->out_offset : 0);
    return operand.type && operand.is_shifted ? elements * operand.type->bytes : 0;
}

#endif
