#include "problem.h"

const char *const primitive_names[] = {"reduce", "scan-inclusive", "scan-exclusive", "baseline"};

operand_t operand_of(const problem_t *problem, role_t role)
{
    const layout_t *layout = &problem->layout;
    uint64_t outputs = problem->primitive == REDUCE ? count_segments(layout) : problem->n;
    const operand_t operands[ROLE_COUNT] = {
        [ROLE_INPUT] = {"input", problem->in, problem->n, .is_shifted = true},
        [ROLE_OUTPUT] = {"output", problem->out, outputs, .is_written = true, .is_shifted = true},
        [ROLE_OFFSETS] = {"offsets", layout->kind == LAYOUT_OFFSETS ? &types[TYPE_U64] : NULL,
                          .count = layout->segments + 1},
    };
    operand_t operand = operands[role];
    if (!operand.type)
        operand.count = 0;
    else if (__builtin_mul_overflow(operand.count, operand.type->bytes, &operand.bytes))
        operand.bytes = UINT64_MAX;
    return operand;
}

bool resize_problem(problem_t *problem, uint64_t n)
{
    if (spec_sets_size(problem->layout.spec, &n))
        return false;
    problem->n = n;
    problem->layout = make_layout(problem->layout.spec, n);
    return true;
}

dimensions_t output_shape(const problem_t *problem)
{
    if (problem->layout.kind != LAYOUT_AXIS)
        return (dimensions_t){{operand_of(problem, ROLE_OUTPUT).count}, 1};
    const layout_spec_t *spec = problem->layout.spec;
    dimensions_t shape = {0};
    for (unsigned axis = 0; axis < spec->shape.count; axis++)
        if (problem->primitive != REDUCE || axis != spec->axis)
            shape.lengths[shape.count++] = spec->shape.lengths[axis];
    return shape;
}

uint64_t least_traffic(const problem_t *problem)
{
    uint64_t bytes = 0;
    for (role_t role = 0; role < ROLE_COUNT; role++)
        if (!(role == ROLE_OUTPUT && problem->primitive == REDUCE && problem->layout.kind == LAYOUT_FLAT) &&
            __builtin_add_overflow(bytes, operand_of(problem, role).bytes, &bytes))
            return UINT64_MAX;
    return bytes;
}
