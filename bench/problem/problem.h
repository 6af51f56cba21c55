// What is computed, and which arrays that takes.
#ifndef SCANBENCH_PROBLEM_H
#define SCANBENCH_PROBLEM_H

#include "layout.h"
#include "operators.h"

typedef enum { REDUCE, SCAN_INCLUSIVE, SCAN_EXCLUSIVE, BASELINE } primitive_t;
enum { PRIMITIVE_COUNT = BASELINE }; // those that users choose from
extern const char *const primitive_names[BASELINE + 1];

// Every size follows from this, through operand_of.
typedef struct {
    primitive_t primitive;
    const op_t *op;
    const type_t *in, *out;
    uint64_t n;
    layout_t layout;
    bool reverse; // each segment is taken from its end
    // A flat array may have a value that is taken before any element, and a place for the total of them all.
    bool has_initial, has_total;
} problem_t;

static inline problem_t flat_problem(primitive_t primitive, const type_t *type, const op_t *op, uint64_t n)
{
    return (problem_t){primitive, op, type, usual_output(op, type), .n = n};
}

static inline bool is_flat(const problem_t *problem)
{
    return problem->layout.kind == LAYOUT_FLAT && !problem->reverse;
}

// Whether its input, its state and its output are all of one type.
static inline bool has_one_type(const problem_t *problem)
{
    return problem->in == problem->out && !is_half(problem->in) && !problem->op->kernel_text;
}

// STATUS_LIMIT, with the reason, if the operator and the two types make no sense together.
status_t check_types(const problem_t *problem, fault_t *fault);
// Gives the problem another n, rounded down to whole lines, unless its shape or its file sets one.
bool resize_problem(problem_t *problem, uint64_t n);
dimensions_t input_shape(const problem_t *problem);
dimensions_t output_shape(const problem_t *problem);

typedef enum {
    ROLE_INPUT,
    ROLE_OUTPUT,
    ROLE_OFFSETS,
    ROLE_GATES,
    ROLE_KEYS,
    ROLE_RUN_KEYS, // a reduction by key writes these two as well
    ROLE_RUN_COUNT,
    ROLE_INITIAL,
    ROLE_TOTAL,
    ROLE_COUNT
} role_t;

// One of the arrays that a problem reads or writes. One that it does not have has no type.
typedef struct {
    const char *name;
    const type_t *type;
    uint64_t count, bytes; // `bytes` stops at UINT64_MAX
    bool is_written;
    bool is_shifted; // by --offset
    // The bytes of its array. That has gaps where there is a pitch, and with keys there may be a run in each
    // line.
    uint64_t room;
} operand_t;

operand_t operand_of(const problem_t *problem, role_t role);
// Of the output. A scan leaves the outputs of elements that are in no segment as they are.
segment_t written_part(const problem_t *problem);
// The bytes of every array moved once, which no algorithm can beat. A flat reduction's one value is not
// counted, nor are elements that lie in no segment.
uint64_t least_traffic(const problem_t *problem);

#endif
