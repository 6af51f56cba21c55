// Decides which batch times each ceiling, so that problems which move as many bytes share one.
#include "batch_list.h"

#include "base/base.h"
#include <math.h>

static bool is_asked(const grid_t *grid, const batch_t *batch, bool scans)
{
    const axis_t *asked = &grid->axes[AXIS_PRIMITIVE];
    if (batch->is_listed)
        return scans == (batch->problem.primitive != REDUCE);
    return scans ? axis_has(asked, SCAN_INCLUSIVE) || axis_has(asked, SCAN_EXCLUSIVE)
                 : axis_has(asked, REDUCE);
}

// A small array's time is mostly its launch, so no factor turns a flat ceiling into one for more bytes.
problem_t ceiling_problem(const grid_t *grid, const batch_t *batch, primitive_t primitive)
{
    const double same_within = 0.02;
    const problem_t *problem = &batch->problem;
    problem_t flat = {primitive, problem->op, problem->in, problem->out, .n = problem->n}, cut = flat;
    cut.layout = problem->layout;
    cut.layout.has_offsets = false;
    double bytes = (double)least_traffic(&flat);
    bool differs = fabs((double)least_traffic(&cut) - bytes) > same_within * bytes;
    return differs && is_asked(grid, batch, primitive != REDUCE) ? cut : flat;
}

static bool is_first(text_map_t *timed, const batch_t *batch, const char *baseline, const layout_spec_t *spec)
{
    text_t key = start_key(batch);
    text_printf(&key, " %s %d %d", baseline, batch->cache, batch->problem.op->takes_gates);
    if (spec)
        append_spec_key(&key, spec);
    return add_key(timed, &key);
}

void share_ceilings(const grid_t *grid, batch_list_t *list)
{
    text_map_t timed = {0};
    for (batch_t *batch = list->batches; batch < list->batches + list->count; batch++) {
        fault_t unused;
        if (batch->edge_kernel || batch->is_listed != grid->is_listed ||
            check_types(&batch->problem, &unused) != STATUS_OK)
            continue;
        for (primitive_t primitive = REDUCE; primitive <= SCAN_INCLUSIVE; primitive++)
            batch->times_ceiling[primitive] =
                (!batch->is_listed || is_asked(grid, batch, primitive != REDUCE)) &&
                is_first(&timed, batch, primitive_names[primitive],
                         ceiling_problem(grid, batch, primitive).layout.spec);
        batch->times_floor = (!batch->is_listed || batch->problem.primitive == REDUCE) &&
                             is_first(&timed, batch, "floor", NULL);
    }
    text_map_free(&timed);
}
