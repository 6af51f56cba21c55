#include "bare.h"

#include "base/base.h"
#include "device/instruments.h"
#include "trial.h"
#include <stdlib.h>

typedef struct {
    rig_t *rig;
    trial_t trial;
    dataset_t generated;
    workload_t workload;
    region_t output, state;
    struct {
        uint64_t planned_at;
        region_t region;
    } scratch[2 * MAX_STEPS];
    size_t scratch_count;
} bare_t;

status_t bare_open(rig_t *rig, const device_facts_t *device, fault_t *fault)
{
    *rig = (rig_t){.backend = backends[device->backend], .facts = *device};
    return rig->backend->open(device, &rig->device, fault);
}

static status_t allocate_region(rig_t *rig, uint64_t offset, uint64_t bytes, region_t *region, fault_t *fault)
{
    buffer_t *buffer = NULL;
    TRY(rig->backend->allocate(rig->device, max_u64(1, offset + bytes), &buffer, fault));
    *region = (region_t){{buffer, offset}, bytes};
    return STATUS_OK;
}

// Oclgrind loses track of what is initialised unless the host writes a buffer whole. NULL writes zeros.
static status_t write_whole(rig_t *rig, region_t region, const void *values, fault_t *fault)
{
    uint64_t offset = region.start.offset, bytes = offset + region.bytes;
    place_t start = {region.start.buffer, 0};
    if (region.bytes == 0)
        return STATUS_OK;
    if (values && offset == 0)
        return rig->backend->write(rig->device, start, values, bytes, fault);
    char *whole = calloc(bytes, 1);
    if (!whole)
        return FAIL(fault, STATUS_LIMIT, "host memory has no room for a copy of the input");
    if (values)
        memcpy(whole + offset, values, region.bytes);
    status_t status = rig->backend->write(rig->device, start, whole, bytes, fault);
    free(whole);
    return status;
}

static const region_t *find_scratch(const bare_t *bare, const argument_t *array)
{
    for (size_t i = 0; i < bare->scratch_count; i++)
        if (bare->scratch[i].planned_at == array->value)
            return &bare->scratch[i].region;
    return NULL;
}

static status_t allocate_arrays(bare_t *bare, const case_t *c, fault_t *fault)
{
    rig_t *rig = bare->rig;
    plan_t *plan = &bare->trial.plan;
    uint64_t offset = c->offset * c->problem.in->bytes;
    TRY(make_plan(c, &rig->facts, plan, fault));
    TRY(allocate_region(rig, offset, c->problem.n * c->problem.in->bytes, &bare->workload.on_device, fault));
    TRY(allocate_region(rig, offset, output_bytes(c, plan), &bare->output, fault));
    for (const step_t *step = plan->steps; step < plan->steps + plan->step_count; step++) {
        for (const argument_t *array = step->arguments; array < step->arguments + step->argument_count;
             array++) {
            if (array->area != AREA_SCRATCH || find_scratch(bare, array))
                continue;
            bare->scratch[bare->scratch_count].planned_at = array->value;
            TRY(allocate_region(rig, 0, array->bytes, &bare->scratch[bare->scratch_count++].region, fault));
        }
    }
    return STATUS_OK;
}

static status_t run_steps(bare_t *bare, const step_hooks_t *hooks, fault_t *fault)
{
    rig_t *rig = bare->rig;
    trial_t *trial = &bare->trial;
    command_t commands[MAX_STEPS];
    trial->binding.output = bare->output;
    trial->binding.input = trial->c.in_place ? bare->output : bare->workload.on_device;
    trial->binding.state = bare->state;
    trial_bind(trial, commands);
    for (unsigned i = 0; i < trial->plan.step_count; i++) {
        const step_t *step = &trial->plan.steps[i];
        for (unsigned argument = 0; argument < step->argument_count; argument++)
            if (step->arguments[argument].area == AREA_SCRATCH)
                commands[i].arguments[argument] = find_scratch(bare, &step->arguments[argument])->start;
        if (hooks)
            hooks->before(hooks->context, &commands[i]);
        TRY(rig->backend->enqueue(rig->device, &commands[i], fault));
        TRY(rig->backend->finish(rig->device, fault));
        if (hooks)
            TRY(hooks->after(hooks->context, step, fault));
    }
    return STATUS_OK;
}

static status_t check_output(bare_t *bare, fault_t *fault)
{
    const case_t *c = &bare->trial.c;
    uint64_t bytes = output_count(c) * c->problem.in->bytes;
    if (bare->trial.plan.yields != YIELDS_RESULT || bytes == 0)
        return STATUS_OK;
    void *outputs = allocate_array(bytes);
    if (!outputs)
        return FAIL(fault, STATUS_LIMIT, "host memory has no room for the output");
    status_t status = bare->rig->backend->read(bare->rig->device, bare->output.start, outputs, bytes, fault);
    if (status == STATUS_OK) {
        inspection_t inspection = {0};
        reference_t *reference = reference_create(bare->workload.dataset, c->problem.op);
        bare->workload.reference = reference;
        inspect_outputs(&bare->trial, &bare->workload, &inspection, 0, outputs, output_count(c));
        status = comparison_verdict(&inspection.comparison, c->problem.in, fault);
        reference_free(reference);
    }
    free(outputs);
    return status;
}

static status_t run_case(bare_t *bare, const specimen_t *specimen, const step_hooks_t *hooks, fault_t *fault)
{
    rig_t *rig = bare->rig;
    workload_t *workload = &bare->workload;
    if (specimen->c.algorithm->traits & IS_BASELINE)
        return FAIL(fault, STATUS_LIMIT, "a baseline is not run bare");
    TRY(choose_dataset(workload, specimen, &bare->generated, fault));
    TRY(allocate_arrays(bare, &specimen->c, fault));
    region_t input = {specimen->c.in_place ? bare->output.start : workload->on_device.start,
                      workload->on_device.bytes};
    TRY(write_whole(rig, input, workload->dataset->values, fault));
    TRY(trial_build(&bare->trial, rig, &specimen->c, fault));
    TRY(allocate_region(rig, 0, bare->trial.plan.state_bytes, &bare->state, fault));
    TRY(write_whole(rig, bare->state, NULL, fault));
    trial_begin_range(&bare->trial);
    status_t status = run_steps(bare, hooks, fault);
    range_end();
    return status == STATUS_OK ? check_output(bare, fault) : status;
}

// Oclgrind gives a freed buffer's number to the next, but keeps its record of which bytes were never written.
static void release_region(rig_t *rig, region_t region)
{
    if (!rig->facts.is_oclgrind)
        rig_release(rig, &(arena_t){region.start.buffer, region.bytes});
}

status_t run_bare(rig_t *rig, const specimen_t *specimen, const step_hooks_t *hooks, fault_t *fault)
{
    bare_t *bare = allocate_zeroed(1, sizeof *bare);
    bare->rig = bare->trial.rig = rig;
    status_t status = run_case(bare, specimen, hooks, fault);
    fflush(stdout);
    release_region(rig, bare->state);
    for (size_t i = 0; i < bare->scratch_count; i++)
        release_region(rig, bare->scratch[i].region);
    release_region(rig, bare->output);
    release_region(rig, bare->workload.on_device);
    dataset_free(&bare->generated);
    free(bare);
    return status;
}
