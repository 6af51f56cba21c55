#include "variants.h"

#include <stdlib.h>

void variants_free(variants_t *variants)
{
    while (variants->count > 0)
        free(variants->list[--variants->count]);
    free(variants->list);
    *variants = (variants_t){0};
}

// A wide class of segments has no one line of its own.
static const char *tuning_of(const variant_t *variant, const tuning_table_t *table)
{
    case_t c = variant->job.served.sample;
    c.problem.n = variant->job.served.n.most;
    return is_flat(&c.problem) || variant->layout.kind != TUNED_FLAT ? tuning_find(table, &c, &variant->facts)
                                                                     : NULL;
}

static status_t try_shape(variant_t *variant, const char *tuning, fault_t *fault)
{
    job_t *job = &variant->job;
    *job = (job_t){job->served, job->device, .plan = job->plan};
    case_t *sample = &job->served.sample;
    sample->tuning = tuning;
    TRY(begin_plan(sample, job->device, job->plan, fault));
    TRY(build_program(job, fault));
    TRY(schedule_case(job, sample, fault));
    return check_plan(sample, job->device, job->plan, fault);
}

// A tuning may be another device's, with limits that this one lacks.
static status_t shape_variant(variant_t *variant, const char *tuning, fault_t *fault)
{
    return tuning && try_shape(variant, tuning, fault) == STATUS_OK ? STATUS_OK
                                                                    : try_shape(variant, NULL, fault);
}

static status_t schedule(variant_t *variant, const executor_t *executor, const case_t *c, fault_t *fault)
{
    variant->execution.c = *c;
    TRY(schedule_case(&variant->job, c, fault));
    return find_kernels(executor, &variant->execution, fault);
}

// What a schedule reserves grows with the lines and with the columns, but a call cannot have the most of
// both. So this goes through the lines in short ranges. For each, it schedules a matrix that has the range's
// most lines, and as many columns as its fewest lines leave room for. No call in the range needs more than
// that.
static status_t find_room(variants_t *variants, variant_t *variant, const executor_t *executor,
                          fault_t *fault)
{
    const problem_class_t *served = &variant->job.served;
    const plan_t *plan = &variant->execution.plan;
    case_t c = served->sample;
    c.offset = pack_length(&c.problem) - 1;
    variants->state_bytes = max_u64(variants->state_bytes, variant->job.most_state_bytes);
    for (bounds_t lines = served->lines; lines.least <= served->lines.most; lines.least = lines.most + 1) {
        lines.most = min_u64(lines.least + lines.least / 8, served->lines.most);
        uint64_t inner = min_u64(served->inner.most, max_u64(1, served->n.most / max_u64(1, lines.least)));
        c.problem = as_matrix(c.problem, lines.most, inner, served->longest ? served->longest : MAX_ELEMENTS);
        TRY(schedule(variant, executor, &c, fault));
        variants->scratch_bytes = max_u64(variants->scratch_bytes, plan->scratch_bytes);
        variants->state_bytes = max_u64(variants->state_bytes, plan->state_bytes);
    }
    if (c.problem.layout.kind == LAYOUT_OFFSETS) { // very many have a launch of their own
        c.problem.layout.segments = UINT32_MAX * c.problem.layout.inner;
        TRY(schedule(variant, executor, &c, fault));
    }
    for (const char *const *name = variant->job.kernels; name && *name; name++) {
        variant->execution.plan.steps[0].kernel = *name;
        TRY(find_kernels(executor, &variant->execution, fault));
    }
    return STATUS_OK;
}

// Finding the room also finds every kernel that a call may launch. A tuning whose shape does not build can
// only cost speed.
static status_t build_variant(variants_t *variants, variant_t *variant, executor_t *executor, fault_t *fault)
{
    for (const char *tuning = variant->job.served.sample.tuning;;) {
        status_t status = executor_build(executor, &variant->execution, fault);
        if (status != STATUS_OK && tuning) {
            tuning = NULL;
        } else {
            TRY(status);
            TRY(find_room(variants, variant, executor, fault));
            if (!lower_to_kernel_limit(&variant->execution, &variant->facts))
                return STATUS_OK;
        }
        TRY(shape_variant(variant, tuning, fault));
    }
}

static status_t build_from(size_t first, variants_t *variants, executor_t *executor,
                           const tuning_table_t *table, fault_t *fault)
{
    enum { AT_ONCE = 64 };
    const plan_t *plans[AT_ONCE];
    for (size_t i = first, count = 0; i < variants->count; i++) {
        variant_t *variant = variants->list[i];
        variant->facts = executor->facts;
        TRY(shape_variant(variant, tuning_of(variant, table), fault));
        plans[count++] = &variant->execution.plan;
        if (count == AT_ONCE || i + 1 == variants->count) {
            executor_build_ahead(executor, plans, count);
            count = 0;
        }
    }
    for (size_t i = first; i < variants->count; i++)
        TRY(build_variant(variants, variants->list[i], executor, fault));
    return STATUS_OK;
}

status_t build_variants(variants_t *variants, executor_t *executor, const tuning_table_t *table,
                        fault_t *fault)
{
    status_t status = build_from(variants->built, variants, executor, table, fault);
    while (status != STATUS_OK && variants->count > variants->built)
        free(variants->list[--variants->count]);
    variants->built = variants->count;
    return status;
}

bool are_skewed(const problem_t *problem, uint64_t in_offset, uint64_t other_offset)
{
    return (other_offset - in_offset) % pack_length(problem) != 0;
}

static bool is_within(bounds_t bounds, uint64_t value)
{
    return value >= bounds.least && value <= bounds.most;
}

variant_t *find_variant(const variants_t *variants, const case_t *c)
{
    uint64_t n = c->problem.n, inner = has_columns(&c->problem) ? c->problem.layout.inner : 1;
    for (size_t i = 0; i < variants->built; i++) {
        variant_t *variant = variants->list[i];
        const problem_class_t *served = &variant->job.served;
        if (is_within(served->n, n) && is_within(served->lines, n / inner) &&
            is_within(served->inner, inner) &&
            (!served->longest || c->problem.layout.length <= served->longest) &&
            (!c->is_skewed || served->sample.is_skewed) &&
            (variant->layout.kind == TUNED_FLAT ||
             compare_tuned_layouts(variant->layout, tuned_layout_of(&c->problem)) == 0))
            return variant;
    }
    return NULL;
}

status_t schedule_call(variants_t *variants, const executor_t *executor, const case_t *c,
                       execution_t **execution, fault_t *fault)
{
    variant_t *variant = find_variant(variants, c);
    if (!variant)
        return FAIL(fault, STATUS_USAGE, "the plan was not made for these arrays");
    *execution = &variant->execution;
    const plan_t *plan = &variant->execution.plan;
    TRY(schedule(variant, executor, c, fault));
    if (plan->scratch_bytes > variants->scratch_bytes || plan->state_bytes > variants->state_bytes)
        return FAIL(fault, STATUS_FAILED, "the plan has too little scratch memory for this shape");
    return STATUS_OK;
}
