#include "problem.h"

#include "base/base.h"

const char *const primitive_names[] = {"reduce", "scan-inclusive", "scan-exclusive", "baseline"};

static uint64_t product_within_range(uint64_t a, uint64_t b)
{
    uint64_t product = 0;
    return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

// From the first element to the last.
static uint64_t count_stored(const layout_t *layout, uint64_t n)
{
    if (!layout->pitch || n == 0)
        return n;
    return min_u64(product_within_range(n / layout->row - 1, layout->pitch), INT64_MAX) + layout->row;
}

// As total_t in kernels/core/initial_and_total.cl. A user's operator has its state there, as bytes.
static operand_t describe_total(const problem_t *problem, const char *name, bool is_there, bool is_written)
{
    if (is_there && problem->op->path)
        return (operand_t){name, &types[TYPE_U8], state_bytes_of(problem->op, problem->in, problem->out),
                           .is_written = is_written};
    return (operand_t){name,
                       !is_there               ? NULL
                       : is_half(problem->out) ? &types[TYPE_F32]
                                               : problem->out,
                       1, .is_written = is_written};
}

// Its room is in elements, and 0 stands for its count.
static operand_t describe_operand(const problem_t *problem, role_t role)
{
    const layout_t *layout = &problem->layout;
    uint64_t n = problem->n;
    bool reduces = problem->primitive == REDUCE;
    const type_t *keys = layout->kind == LAYOUT_KEYS ? index_type(layout) : NULL;
    switch (role) {
    case ROLE_INPUT:
        return (operand_t){"input", problem->in, n, .is_shifted = true, count_stored(layout, n)};
    case ROLE_OUTPUT:
        return (operand_t){"output",           problem->out,       reduces ? count_segments(layout) : n,
                           .is_written = true, .is_shifted = true, keys ? n : 0};
    case ROLE_OFFSETS:
        return (operand_t){"offsets",
                           layout->kind == LAYOUT_OFFSETS || layout->has_offsets ? index_type(layout) : NULL,
                           .count = count_slabs(layout) + 1};
    case ROLE_GATES:
        return (operand_t){"gates", problem->op->takes_gates ? problem->in : NULL, n, .is_shifted = true,
                           count_stored(layout, n)};
    case ROLE_KEYS:
        return (operand_t){"keys", keys, .count = n / count_columns(layout)};
    case ROLE_RUN_KEYS:
        return (operand_t){"runs' keys", reduces ? keys : NULL, count_slabs(layout), .is_written = true,
                           .room = n / count_columns(layout)};
    case ROLE_RUN_COUNT:
        return (operand_t){"count of runs", reduces && keys ? &types[TYPE_I64] : NULL, 1, .is_written = true};
    case ROLE_INITIAL:
        return describe_total(problem, "initial value", problem->has_initial, false);
    default:
        return describe_total(problem, "total", problem->has_total, true);
    }
}

operand_t operand_of(const problem_t *problem, role_t role)
{
    operand_t operand = describe_operand(problem, role);
    if (!operand.type)
        return (operand_t){.name = operand.name, .is_written = operand.is_written};
    operand.bytes = product_within_range(operand.count, operand.type->bytes);
    operand.room = product_within_range(max_u64(operand.room, operand.count), operand.type->bytes);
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
    const layout_spec_t *spec = problem->layout.spec;
    if (spec_sets_size(spec, &n) || (spec && spec->offsets))
        return false;
    problem->n = whole_lines(spec, n);
    problem->layout = make_layout(spec, problem->n);
    return true;
}

static dimensions_t as_lines(const layout_t *layout, uint64_t count)
{
    uint64_t inner = count_columns(layout);
    return (dimensions_t){{count / inner, inner}, inner > 1 ? 2 : 1};
}

dimensions_t input_shape(const problem_t *problem)
{
    const layout_t *layout = &problem->layout;
    return layout->kind == LAYOUT_AXIS ? layout->spec->shape : as_lines(layout, problem->n);
}

dimensions_t output_shape(const problem_t *problem)
{
    if (problem->layout.kind != LAYOUT_AXIS)
        return as_lines(&problem->layout, operand_of(problem, ROLE_OUTPUT).count);
    const layout_spec_t *spec = problem->layout.spec;
    dimensions_t shape = {0};
    for (unsigned axis = 0; axis < spec->shape.count; axis++)
        if (problem->primitive != REDUCE || axis != spec->axis)
            shape.lengths[shape.count++] = spec->shape.lengths[axis];
    return shape;
}

segment_t written_part(const problem_t *problem)
{
    return problem->primitive == REDUCE ? (segment_t){0, count_segments(&problem->layout), 1}
                                        : covered_part(&problem->layout, problem->n);
}

uint64_t least_traffic(const problem_t *problem)
{
    bool reduces = problem->primitive == REDUCE;
    uint64_t bytes = 0, left_out = problem->n - covered_part(&problem->layout, problem->n).count;
    for (role_t role = 0; role < ROLE_COUNT; role++) {
        operand_t operand = operand_of(problem, role);
        if (!operand.type || (role == ROLE_OUTPUT && reduces && problem->layout.kind == LAYOUT_FLAT))
            continue;
        if (role == ROLE_INPUT || role == ROLE_GATES || (role == ROLE_OUTPUT && !reduces))
            operand.bytes -= left_out * operand.type->bytes;
        if (__builtin_add_overflow(bytes, operand.bytes, &bytes))
            return UINT64_MAX;
    }
    return bytes;
}
