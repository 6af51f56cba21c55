// What is computed, and which arrays that takes.
#ifndef SCANBENCH_PROBLEM_H
#define SCANBENCH_PROBLEM_H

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
} problem_t;

static inline problem_t flat_problem(primitive_t primitive, const type_t *type, const op_t *op, uint64_t n)
{
    return (problem_t){primitive, op, type, type, n};
}

typedef enum { ROLE_INPUT, ROLE_OUTPUT, ROLE_COUNT } role_t;

// One of the arrays that a problem reads or writes.
typedef struct {
    const char *name;
    const type_t *type;
    uint64_t count, bytes; // `bytes` stops at UINT64_MAX
    bool is_written;
} operand_t;

operand_t operand_of(const problem_t *problem, role_t role);
// The bytes of every array moved once, which no algorithm can beat. A reduction's one value is not counted.
uint64_t least_traffic(const problem_t *problem);

#endif
