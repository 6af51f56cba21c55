#include "problem.h"

const char *const primitive_names[] = {"reduce", "scan-inclusive", "scan-exclusive", "baseline"};

operand_t operand_of(const problem_t *problem, role_t role)
{
    const operand_t operands[ROLE_COUNT] = {
        [ROLE_INPUT] = {"input", problem->in, problem->n, .is_written = false},
        [ROLE_OUTPUT] = {"output", problem->out, problem->primitive == REDUCE ? 1 : problem->n,
                         .is_written = true},
    };
    operand_t operand = operands[role];
    if (__builtin_mul_overflow(operand.count, operand.type->bytes, &operand.bytes))
        operand.bytes = UINT64_MAX;
    return operand;
}

uint64_t least_traffic(const problem_t *problem)
{
    uint64_t bytes = 0;
    for (role_t role = 0; role < ROLE_COUNT; role++)
        if (!(role == ROLE_OUTPUT && problem->primitive == REDUCE) &&
            __builtin_add_overflow(bytes, operand_of(problem, role).bytes, &bytes))
            return UINT64_MAX;
    return bytes;
}
