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

unsigned state_size(const problem_t *problem)
{
    return state_bytes_of(kernel_operator(problem), problem->in, problem->out);
}

unsigned pack_length(const problem_t *problem)
{
    bool packs_outputs = problem->primitive != REDUCE || suits_one_pass(problem);
    return PACK_BYTES /
           (packs_outputs && problem->out->bytes > problem->in->bytes ? problem->out : problem->in)->bytes;
}
