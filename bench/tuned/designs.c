// Chooses a design and its shape, and has it build a program and schedule a case.
#include "design.h"
#include "tuning.h"

#define DESIGN_ROW(name) &name##_design,
static const design_t *const designs[] = {DESIGNS(DESIGN_ROW) NULL};

static bool takes(const design_t *design, const case_t *c)
{
    // Only in these is a flat array ever better taken as a row.
    bool has_rows = design->family == FAMILY_STRIPS || design->family == FAMILY_FLAGS;
    layout_class_t layout = is_flat(&c->problem) && !has_rows ? FLAT : layout_class(c);
    return (design->layouts & layout) &&
           (design->primitives & (c->problem.primitive == REDUCE ? REDUCTIONS : SCANS));
}

static family_t best_family(const case_t *c, const device_facts_t *device)
{
    if (device->cuts_loops_short) // the others wait in loops, or run through a long chunk in one
        return FAMILY_GLOBAL;
    bool is_empty = layout_class(c) == NO_ELEMENTS; // which any family takes
    for (const design_t *const *row = designs; *row; row++)
        if ((is_empty || takes(*row, c)) && (*row)->suits && (*row)->suits(c, device))
            return (*row)->family;
    return FAMILY_GLOBAL;
}

static status_t find_design(job_t *job, fault_t *fault)
{
    const problem_t *problem = &job->served.sample.problem;
    for (const design_t *const *row = designs; (job->design = *row); row++)
        if (takes(*row, &job->served.sample) &&
            ((*row)->family == job->tuning.family || *row == &empty_design))
            return STATUS_OK;
    if (job->device->cuts_loops_short && !is_flat(problem))
        return FAIL(fault, STATUS_LIMIT, "segments need longer loops than this device runs");
    if (job->tuning.family == FAMILY_FLAGS)
        return FAIL(fault, STATUS_LIMIT, "flags are for rows and ragged segments");
    return FAIL(fault, STATUS_LIMIT, "%s",
                is_flat(problem) ? "the ring is for scans"
                                 : "the designs for segments are strips, flags and chunks");
}

// The overrides may name another family, whose own best shape they then start from.
static status_t choose_design(job_t *job, fault_t *fault)
{
    enum { PATIENCE = 4096 }; // polls of a few hundred nanoseconds: far longer than a running group needs
    const case_t *c = &job->served.sample;
    const char *params = c->params ? c->params : c->tuning ? c->tuning : "";
    job->tuning.family = best_family(c, job->device);
    TRY(apply_params(params, &job->tuning, fault));
    job->tuning =
        (tuning_t){job->tuning.family, .workers = 256, .packs = 4, .groups = 1, .patience = PATIENCE};
    TRY(find_design(job, fault));
    if (job->design->shape)
        job->design->shape(c, job->device, &job->tuning);
    return apply_params(params, &job->tuning, fault);
}

status_t build_program(job_t *job, fault_t *fault)
{
    const case_t *c = &job->served.sample;
    plan_t *plan = job->plan;
    TRY(choose_design(job, fault));
    plan->program.op = kernel_operator(&c->problem);
    if (!job->served.is_exact) {
        job->takes_initial_and_total = may_have_initial(&c->problem) && job->design != &global_design;
        define(plan, "ANY_CALL", true);
        define(plan, "TAKES_INITIAL_AND_TOTAL", job->takes_initial_and_total);
        define(plan, "TOTAL_IS_STATE", c->problem.op->path != NULL);
    }
    status_t status = job->design->program(job, fault);
    if (!c->params) // a pinned case keeps the user's own words
        describe_tuning(&job->tuning, job->design->keys, plan);
    return status;
}

// In place, one segment's total would overwrite the elements of another, so the totals go through scratch.
static void divert_output(plan_t *plan, const problem_t *problem)
{
    argument_t totals = reserve_scratch(plan, operand_of(problem, ROLE_OUTPUT).bytes);
    for (step_t *step = plan->steps; step < plan->steps + plan->step_count; step++)
        for (argument_t *argument = step->arguments; argument < step->arguments + step->argument_count;
             argument++)
            if (argument->area == AREA_OPERAND && argument->index == ROLE_OUTPUT)
                *argument = totals;
    ADD_STEP(plan, COMMAND_COPY, NULL, 0, totals, OUTPUT, NUMBER(totals.bytes));
    plan->traffic_bytes += 2 * totals.bytes;
}

status_t schedule_case(const job_t *job, const case_t *c, fault_t *fault)
{
    plan_t *plan = job->plan;
    if ((c->problem.has_initial || c->problem.has_total) && !job->takes_initial_and_total)
        return FAIL(fault, STATUS_LIMIT,
                    "the %s design, which this device runs, takes no initial value or total",
                    family_names[job->tuning.family]);
    plan->step_count = plan->scratch_array_count = 0;
    plan->scratch_bytes = plan->state_bytes = plan->depth = 0;
    plan->traffic_bytes = least_traffic(&c->problem);
    TRY(job->design->schedule(job, c, fault));
    if (c->in_place && c->problem.primitive == REDUCE && !is_flat(&c->problem) && c->problem.n > 0)
        divert_output(plan, &c->problem);
    return check_arguments(plan, fault);
}

void list_candidates(const case_t *c, const device_facts_t *device, candidates_t *candidates)
{
    uint64_t fingerprints[MAX_CANDIDATES];
    search_t search = {*c, device, input_bytes(c), 0, candidates, fingerprints};
    search.c.params = search.c.tuning = NULL;
    candidates->count = 0;
    plan_t untuned;
    fault_t reason;
    if (make_plan(&search.c, device, &untuned, &reason) != STATUS_OK)
        return;
    offer(&search, "%s", untuned.choices.params);
    search.built_in_tile_bytes = tile_size(&untuned) * c->problem.in->bytes;

    if (device->cuts_loops_short) // where only `global` is safe
        return;
    for (const design_t *const *row = designs; *row; row++)
        if (takes(*row, c) && (*row)->offer && device->is_gpu != ((*row)->family == FAMILY_CHUNKS))
            (*row)->offer(&search);
}
