#include "trial.h"

#include "base/base.h"
#include "device/instruments.h"
#include "peers/peers.h"
#include <inttypes.h>
#include <stdlib.h>

status_t choose_dataset(workload_t *workload, const specimen_t *specimen, dataset_t *generated,
                        fault_t *fault)
{
    const case_t *c = &specimen->c;
    const generator_t *generator = specimen->generator;
    workload->sums_exactly = generator && generator->sums_exactly;
    if (!generator) {
        dataset_free(generated);
        workload->dataset = &specimen->input->files[c->problem.in->id];
        return STATUS_OK;
    }
    generated->type = c->problem.in;
    generated->n = c->problem.n;
    workload->dataset = generated;
    return dataset_generate(generated, generator, c->problem.op, specimen->seed, fault);
}

uint64_t output_bytes(const case_t *c, const plan_t *plan)
{
    if (plan->yields == YIELDS_CHECKSUMS || plan->yields == YIELDS_NOTHING)
        return 0;
    return max_u64(output_count(c), c->in_place ? c->problem.n : 0) * c->problem.in->bytes;
}

// What a user's kernel needs is known only once it is built.
static status_t check_local_memory(const trial_t *trial, fault_t *fault)
{
    const rig_t *rig = trial->rig;
    for (unsigned i = 0; i < trial->plan.step_count; i++) {
        resources_t resources = {0};
        if (trial->kernels[i])
            rig->backend->describe_kernel(rig->device, &(launch_t){trial->kernels[i], .shape = trial->c.wg},
                                          &resources);
        if (resources.local_bytes > (double)rig->facts.local_bytes)
            return FAIL(fault, STATUS_LIMIT, "needs %.0f bytes of local memory; the device's limit is %.0f",
                        resources.local_bytes, (double)rig->facts.local_bytes);
    }
    return STATUS_OK;
}

status_t trial_build(trial_t *trial, rig_t *rig, const case_t *c, fault_t *fault)
{
    *trial = (trial_t){.c = *c, .rig = rig};
    plan_t *plan = &trial->plan;
    TRY(make_plan(c, &rig->facts, plan, fault));
    trial->launches = plan->peer || plan->step_count == 0 ? UNKNOWN_LAUNCHES : plan->step_count;
    if (c->algorithm->traits & RUNS_ON_HOST) {
        trial->pacing.timer = TIMER_HOST;
        return STATUS_OK;
    }
    if (plan->peer && plan->peer->may_block)
        trial->pacing.timer = TIMER_DEVICE_UNHELD;
    if (plan->peer && plan->peer->prepare)
        TRY(plan->peer->prepare(c, &plan->state_bytes, fault));
    TRY(rig_build(rig, plan, trial->kernels, fault));
    return plan->user ? check_local_memory(trial, fault) : STATUS_OK;
}

status_t trial_open(trial_t *trial, rig_t *rig, const case_t *c, fault_t *fault)
{
    const plan_t *plan = &trial->plan;
    TRY(trial_build(trial, rig, c, fault));
    if (plan->state_bytes == 0)
        return STATUS_OK;
    region_t *state = &trial->binding.state;
    TRY(rig_reserve(rig, &trial->state, 0, plan->state_bytes, state, fault));
    TRY(rig_poison(rig, *state, STATE_POISON, false, fault));
    return rig->backend->fill(rig->device, state->start, 0, state->bytes, fault);
}

void trial_close(trial_t *trial)
{
    rig_release(trial->rig, &trial->state);
    free(trial->host_output);
}

status_t trial_place(trial_t *trial, const workload_t *workload, fault_t *fault)
{
    rig_t *rig = trial->rig;
    const case_t *c = &trial->c;
    binding_t *binding = &trial->binding;
    TRY(rig_reserve(rig, &rig->output, c->offset * c->problem.in->bytes, output_bytes(c, &trial->plan),
                    &binding->output, fault));
    TRY(rig_reserve(rig, &rig->scratch, 0, trial->plan.scratch_bytes, &binding->scratch, fault));
    binding->input = c->in_place ? binding->output : workload->on_device;
    return STATUS_OK;
}

void trial_bind(trial_t *trial, command_t *commands)
{
    const plan_t *plan = &trial->plan;
    trial->binding.epoch++;
    for (unsigned i = 0; i < plan->step_count; i++) {
        commands[i] = bind_step(plan, i, trial->kernels[i], &trial->binding);
        if (commands[i].kind == COMMAND_LIBRARY) {
            commands[i].library = plan->peer->run;
            commands[i].library_context = &trial->c;
        }
    }
}

status_t trial_begin_run(trial_t *trial, const workload_t *workload, command_t *commands, fault_t *fault)
{
    trial_bind(trial, commands);
    region_t input = workload->on_device;
    if (!trial->c.in_place || input.bytes == 0)
        return STATUS_OK;
    command_t restore = {
        COMMAND_COPY, {input.start, trial->binding.output.start, {NULL, input.bytes}}, .argument_count = 3};
    return trial->rig->backend->enqueue(trial->rig->device, &restore, fault);
}

void trial_begin_range(const trial_t *trial)
{
    const case_t *c = &trial->c;
    char name[256];
    snprintf(name, sizeof name, "%s %s %s %s n=%" PRIu64 " wg=%u items=%u", c->algorithm->name,
             primitive_names[c->problem.primitive], c->problem.in->name, c->problem.op->name, c->problem.n,
             trial->plan.choices.wg.x * trial->plan.choices.wg.y, trial->plan.choices.items);
    range_begin(name);
}

static status_t count_library_launches(const void *context, const native_call_t *call, fault_t *fault)
{
    trial_t *trial = *(trial_t *const *)context;
    return trial->plan.peer->count_launches(&trial->c, call, &trial->launches, fault);
}

status_t trial_run(trial_t *trial, const workload_t *workload, fault_t *fault)
{
    rig_t *rig = trial->rig;
    command_t commands[MAX_STEPS];
    TRY(trial_begin_run(trial, workload, commands, fault));
    for (unsigned i = 0; i < trial->plan.step_count; i++)
        TRY(rig->backend->enqueue(rig->device, &commands[i], fault));
    if (trial->plan.peer && trial->plan.peer->count_launches && trial->binding.epoch == 1) {
        commands[0].library = count_library_launches;
        commands[0].library_context = &trial;
        TRY(rig->backend->enqueue(rig->device, &commands[0], fault));
    }
    return STATUS_OK;
}

status_t trial_sample(trial_t *trial, const workload_t *workload, stopwatch_t *stopwatch, cache_mode_t cache,
                      double *microseconds, fault_t *fault)
{
    if (trial->c.algorithm->traits & RUNS_ON_HOST) {
        *microseconds = host_sample(trial, workload, cache);
        return STATUS_OK;
    }
    TRY(trial_place(trial, workload, fault));
    for (*microseconds = 0; *microseconds == 0;) {
        command_t commands[MAX_STEPS];
        TRY(trial_begin_run(trial, workload, commands, fault));
        TRY(stopwatch_try(stopwatch, commands, trial->plan.step_count, cache, &trial->pacing, microseconds,
                          fault));
    }
    return STATUS_OK;
}
