// The table of designs.
#include "design.h"

#define DESIGN_ROW(name) &name##_design,
static const design_t *const designs[] = {DESIGNS(DESIGN_ROW) NULL};

static unsigned layout_of(const problem_t *problem)
{
    return is_flat(problem)              ? FLAT
           : problem->n == 0             ? NO_ELEMENTS
           : is_mirrored(problem)        ? MIRRORED | ROWS
           : has_columns(problem)        ? COLUMNS
           : is_ragged(&problem->layout) ? RAGGED
                                         : ROWS;
}

const design_t *find_design(const job_t *job, family_t family, const char **reason)
{
    const case_t *c = &job->served.sample;
    unsigned layout = layout_of(&c->problem);
    *reason =
        family == RING ? "the ring is for forward scans of flat arrays" : "that design takes no such layout";
    for (const design_t *const *row = designs; *row; row++)
        if (((*row)->family == family || layout == NO_ELEMENTS) && ((*row)->layouts & layout) &&
            ((*row)->primitives & (c->problem.primitive == REDUCE ? REDUCTIONS : SCANS)) &&
            (!(*row)->refusal || !(*reason = (*row)->refusal(c, job->device))))
            return *row;
    return NULL;
}

void fit_shape(job_t *job, tuning_t shape, const tuning_entry_t *origin)
{
    const device_facts_t *device = job->device;
    if (shape.family != RING) // the others prefetch by so many tiles for each compute unit
        shape.ahead = device->ptx_level ? shape.ahead * device->compute_units / origin->units : 0;
    // A stagger needs a first wave of known size. Only CUDA tells that where local memory limits it.
    bool knows_wave = shape.family == STRIPS || device->dialect == DIALECT_CUDA;
    if (!knows_wave || !device->ptx_level || device->ptx_level > 90) // a later card's memory is too fast
        shape.stagger = 0;
    if (device->bytes_per_cycle > origin->bytes_per_cycle) // a faster memory delivers a tile sooner
        shape.stagger =
            (unsigned)divide_up((uint64_t)shape.stagger * origin->bytes_per_cycle, device->bytes_per_cycle);
    shape.stream &= device->ptx_level || !device->is_gpu;
    shape.workers = (unsigned)min_u64(shape.workers, device->max_wg);
    job->tuning = shape;
    if (job->design->fit)
        job->design->fit(job);
}
