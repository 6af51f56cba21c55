// Chooses a design and its shape, and has it build a program and schedule a case. A sweep and the library
// both come this way.
#include "design.h"

#include <string.h>

// `strips` also stands for the other two designs that run on any GPU, where it cannot take the problem.
static status_t resolve_family(const job_t *job, family_t *family, fault_t *fault)
{
    const device_facts_t *device = job->device;
    const problem_t *problem = &job->served.sample.problem;
    const char *reason = NULL;
    bool has_room = device->local_bytes >= 4 * KIB && device->max_wg >= device->warp_width;
    if (device->cuts_loops_short && !is_flat(problem) && problem->n > 0)
        return FAIL(fault, STATUS_LIMIT, "segments need longer loops than this device runs");
    if (*family == ANY_FAMILY) { // the others wait in loops, or run through a long chunk in one
        if (device->cuts_loops_short || (device->is_gpu && !has_room && is_flat(problem)))
            *family = GLOBAL;
        return STATUS_OK;
    }
    for (family_t last = *family == STRIPS ? FLAGS : *family; *family <= last; ++*family)
        if (find_design(job, *family, &reason))
            return STATUS_OK;
    return FAIL(fault, STATUS_LIMIT, "%s", reason);
}

// The overrides may name a family, whose own default they then start from.
static status_t choose_design(job_t *job, fault_t *fault)
{
    const case_t *c = &job->served.sample;
    const char *params = c->params ? c->params : c->tuning ? c->tuning : "", *reason = NULL;
    tuning_t named = {.family = ANY_FAMILY};
    TRY(apply_params(params, &named, fault));
    family_t family = (family_t)named.family;
    TRY(resolve_family(job, &family, fault));
    const default_t *line = find_default(job, family);
    if (!line)
        return FAIL(fault, STATUS_LIMIT, "no design takes this problem on this device");
    job->design = find_design(job, (family_t)line->shape.family, &reason);
    fit_shape(job, line->shape, &line->entry);
    TRY(apply_params(params, &job->tuning, fault));
    job->tuning.family = line->shape.family;
    return STATUS_OK;
}

status_t build_program(job_t *job, fault_t *fault)
{
    const case_t *c = &job->served.sample;
    plan_t *plan = job->plan;
    char params[PARAMS_SIZE];
    is_at_most(job, 0); // an empty array is a class of its own
    TRY(choose_design(job, fault));
    plan->program.op = kernel_operator(&c->problem);
    job->pack = pack_length(&c->problem);
    job->takes_initial_and_total = may_have_initial(&c->problem) && job->design != &global_design;
    define(plan, "TAKES_INITIAL_AND_TOTAL", job->takes_initial_and_total);
    define(plan, "TOTAL_IS_STATE", c->problem.op->path != NULL);
    describe_tuning(job->tuning, job->design->search, params);
    if (!c->params) // a pinned case keeps the user's own words
        add_param(plan, "%s", params);
    return job->design->program(job, fault);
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

static bool launches(const plan_t *plan, const char *kernel)
{
    for (const step_t *step = plan->steps; step < plan->steps + plan->step_count; step++)
        if (step->kind == COMMAND_KERNEL && strcmp(step->kernel, kernel) == 0)
            return true;
    return false;
}

void keep_kernel(job_t *job, const char *kept)
{
    program_spec_t *program = &job->plan->program;
    job->only_kernel = kept;
    for (const char *const *kernel = job->kernels; *kernel; kernel++)
        if (*kernel != kept)
            append_text(program->defines, sizeof program->defines, "#define WITHOUT_KERNEL_%s 1\n", *kernel);
}

void keep_chosen_kernel(job_t *job)
{
    for (const char *const *kernel = job->kernels; kernel && *kernel; kernel++)
        if (launches(job->plan, *kernel))
            keep_kernel(job, *kernel);
}

bool has_chosen_kernel(const job_t *job)
{
    return !job->only_kernel || launches(job->plan, job->only_kernel);
}

PLANNER(plan_tuned)
{
    job_t job = {class_of(c), device, .plan = plan};
    TRY(build_program(&job, fault));
    return schedule_case(&job, &job.served.sample, fault);
}
