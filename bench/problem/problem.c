#include "problem.h"

const char *const primitive_names[] = {"reduce", "scan-inclusive", "scan-exclusive", "baseline"};

operand_t operand_of(const problem_t *problem, role_t role)
{
    const layout_t *layout = &problem->layout;
    uint64_t outputs = problem->primitive == REDUCE ? count_segments(layout) : problem->n;
    const operand_t operands[ROLE_COUNT] = {
        [ROLE_INPUT] = {"input", problem->in, problem->n, .is_shifted = true},
        [ROLE_OUTPUT] = {"output", problem->out, outputs, .is_written = true, .is_shifted = true},
        [ROLE_OFFSETS] = {"offsets",
                          layout->kind == LAYOUT_OFFSETS || layout->has_offsets ? &types[TYPE_U64] : NULL,
                          .count = layout->segments + 1},
        [ROLE_GATES] = {"gates", problem->op->takes_gates ? problem->in : NULL, problem->n,
                        .is_shifted = true},
    };
    operand_t operand = operands[role];
    if (!operand.type)
        operand.count = 0;
    else if (__builtin_mul_overflow(operand.count, operand.type->bytes, &operand.bytes))
        operand.bytes = UINT64_MAX;
    return operand;
}

static status_t refuse_input(const op_t *op, fault_t *fault)
{
    fault_describe(fault, "%s is defined for", op->name);
    const char *separator = "";
    for (const type_t *type = types; type < types + TYPE_COUNT; type++) {
        if (op_takes(op, type)) {
            append_text(fault->message, sizeof fault->message, "%s %s", separator, type->name);
            separator = ",";
        }
    }
    return FAIL(fault, STATUS_LIMIT, "%s only", fault->message);
}

// NULL if nothing is wrong with it.
static const char *fault_of_pair(const op_t *op, const type_t *in, const type_t *out)
{
    if (out == usual_output(op, in) || op->path) // a user's operator converts as it likes
        return NULL;
    if (op->finds_index)
        return "an index is an i64";
    if (op->only_type)
        return "its output has the type of its input";
    if (in->kind == KIND_FLOAT && out->kind != KIND_FLOAT)
        return "an integer cannot hold a float's fraction";
    if (in->id == TYPE_F64 && is_half(out))
        return "the result would be rounded twice";
    if (op->selects && !type_holds(out, in))
        return "the output cannot hold every value of the input";
    return NULL;
}

status_t check_types(const problem_t *problem, fault_t *fault)
{
    if (!op_takes(problem->op, problem->in))
        return refuse_input(problem->op, fault);
    const char *reason = fault_of_pair(problem->op, problem->in, problem->out);
    return reason ? FAIL(fault, STATUS_LIMIT, "%s from %s to %s makes no sense: %s", problem->op->name,
                         problem->in->name, problem->out->name, reason)
                  : STATUS_OK;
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
