#include "traits.h"

#include "plan/planning.h"

// As state_t in kernels/operators/in_range.cl.
static unsigned in_range_bytes(const op_t *op, const type_t *in, const type_t *out)
{
    (void)op;
    return 2 * total_type(in, out)->bytes + 4 * (unsigned)sizeof(float);
}

#define IN_RANGE .kernel_text = "#include \"operators/in_range.cl\"\n", .state_bytes = in_range_bytes

const op_t *kernel_operator(const problem_t *problem)
{
    static const op_t product = {"product", OP_PRODUCT, IN_RANGE},
                      recurrence = {"recurrence", OP_RECURRENCE, IN_RANGE, .takes_gates = true};
    if (problem->op == ops[OP_PRODUCT] && problem->out->kind == KIND_FLOAT)
        return &product;
    return problem->op == ops[OP_RECURRENCE] ? &recurrence : problem->op;
}

uint64_t longest_short_row(const problem_t *problem)
{
    return 32 * KIB / element_bytes(problem) / count_streams(problem);
}

// The flat designs hold their tiles in registers, which leaves too few for a costly operator. They also store
// a skewed output by elements.
static bool suits_flat(const case_t *c)
{
    const problem_t *problem = &c->problem;
    if (problem->primitive == REDUCE)
        return !keeps_range(problem) || problem->n <= UINT64_C(1) << 23;
    return !keeps_range(problem) && !(c->is_skewed && problem->in->bytes < 4) &&
           (problem->op != ops[OP_LOGADDEXP] || problem->in->bytes == 4);
}

layout_class_t layout_class(const case_t *c)
{
    const problem_t *problem = &c->problem;
    if (is_flat(problem) && (problem->n == 0 || suits_flat(c)))
        return FLAT;
    if (problem->n == 0)
        return NO_ELEMENTS;
    return has_columns(problem) ? COLUMNS : is_ragged(&problem->layout) ? RAGGED : ROWS;
}

unsigned state_size(const problem_t *problem)
{
    return state_bytes_of(kernel_operator(problem), problem->in, problem->out);
}

unsigned element_bytes(const problem_t *problem)
{
    return (unsigned)max_u64(problem->in->bytes, problem->out->bytes);
}

unsigned pack_length(const problem_t *problem)
{
    bool stores_wider = problem->primitive != REDUCE && problem->out->bytes > problem->in->bytes;
    return PACK_BYTES / (stores_wider ? problem->out : problem->in)->bytes;
}
