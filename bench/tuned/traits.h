// What the designs of `tuned` need to know of a problem.
#ifndef SCANBENCH_TRAITS_H
#define SCANBENCH_TRAITS_H

#include "plan/plan.h"

enum { FEW_COLUMNS = 64 }; // below this, each number of columns has tunings of its own

// A shape that ends in 1 has gaps within its segments, which only the kernels for columns can step over.
static inline bool has_columns(const problem_t *problem)
{
    const layout_t *layout = &problem->layout;
    return layout->inner > 1 || (layout->pitch && layout->row != layout->length);
}

static inline bool has_keys(const problem_t *problem)
{
    return problem->layout.kind == LAYOUT_KEYS;
}

// Whether lift may read its index, as USES_INDEX in the kernels.
static inline bool uses_index(const problem_t *problem)
{
    return problem->op->finds_index || problem->op->path;
}

// Whether a scan's tiles could find the runs of the keys for themselves (kernels/segmented/tile_runs.cl).
// Only the whole count of runs could place a reduction's in reverse.
static inline bool suits_one_pass(const problem_t *problem)
{
    return has_keys(problem) && !has_columns(problem) && !uses_index(problem) &&
           !(problem->primitive == REDUCE && problem->reverse);
}

// A reversed scan of a flat array, which is a forward one of its mirror image if no index tells them apart.
static inline bool is_mirrored(const problem_t *problem)
{
    return problem->layout.kind == LAYOUT_FLAT && problem->reverse && problem->primitive != REDUCE &&
           !uses_index(problem);
}

// The operator as the kernels compute it. Float products and recurrences are kept in range.
const op_t *kernel_operator(const problem_t *problem);

static inline bool keeps_range(const problem_t *problem)
{
    return kernel_operator(problem) != problem->op;
}

// As FLOAT_SUM in the kernels.
static inline bool is_float_sum(const problem_t *problem)
{
    return problem->op == ops[OP_SUM] && problem->out->kind == KIND_FLOAT;
}

// Whether the library's calls of such a problem may have an initial value and a total.
static inline bool may_have_initial(const problem_t *problem)
{
    return problem->primitive == REDUCE ? is_flat(problem) : problem->layout.kind == LAYOUT_FLAT;
}

// The arrays that are read element by element: the input, and any gates.
static inline unsigned count_streams(const problem_t *problem)
{
    return problem->op->takes_gates ? 2 : 1;
}

unsigned state_size(const problem_t *problem);
// Elements in a pack: 16 bytes of the wider of the arrays that are moved in packs.
unsigned pack_length(const problem_t *problem);

#endif
