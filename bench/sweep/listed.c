// Makes batches of problems that were drawn or listed, each of which has one primitive and one ceiling.
#include "batch_list.h"

#include "base/base.h"
#include <inttypes.h>

static bool is_new_as(batch_list_t *list, const batch_t *batch, primitive_t primitive)
{
    const problem_t *problem = &batch->problem;
    const layout_spec_t *spec = problem->layout.spec;
    text_t key = start_key(batch);
    text_printf(&key, " %d %s %d %d %" PRIu64 " %s %u %u %u", primitive, problem->op->name, problem->reverse,
                batch->in_place, batch->out_offset, batch->edge_kernel ? batch->edge_kernel->name : "",
                batch->wg.x, batch->wg.y, batch->items);
    if (spec)
        append_spec_key(&key, spec);
    return add_key(&list->problems, &key);
}

bool is_new_problem(batch_list_t *list, const batch_t *batch)
{
    for (; list->known < list->count; list->known++) {
        const batch_t *earlier = &list->batches[list->known];
        for (primitive_t primitive = REDUCE; primitive < BASELINE && !earlier->is_listed; primitive++)
            is_new_as(list, earlier, primitive);
    }
    return is_new_as(list, batch, batch->problem.primitive);
}

void add_listed_batch(const grid_t *grid, const device_facts_t *device, batch_t batch, batch_list_t *list)
{
    enum { SURVEYED_BY_PYTHON = 40 }; // whose peers may compile for each problem, or take seconds over one
    problem_t *problem = &batch.problem;
    batch.is_listed = true;
    batch.spares_python =
        grid->draw.is_survey && list->count >= SURVEYED_BY_PYTHON * grid->axes[AXIS_CACHE].count;
    batch.is_brief |= grid->draw.is_survey && grid->kernel_count == 0 && problem->n > MIB;
    problem->layout = layout_on(grid, device, problem->layout.spec, problem->n);
    for (size_t i = 0; i < grid->axes[AXIS_CACHE].count; i++) {
        batch.cache = (cache_mode_t)grid->axes[AXIS_CACHE].values[i];
        add_batch(list, &batch);
    }
}
