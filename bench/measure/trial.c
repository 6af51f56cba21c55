#include "trial.h"

#include "base/base.h"
#include "device/instruments.h"
#include "peers/peers.h"
#include "user/user_kernel.h"
#include <inttypes.h>
#include <stdlib.h>

status_t choose_dataset(workload_t *workload, const specimen_t *specimen, dataset_t *generated,
                        fault_t *fault)
{
    const case_t *c = &specimen->c;
    const generator_t *generator = specimen->generator;
    workload->generator = generator;
    workload->seed = specimen->seed;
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

status_t upload_workload(rig_t *rig, const case_t *c, workload_t *workload, fault_t *fault)
{
    operand_t input = operand_of(&c->problem, ROLE_INPUT);
    TRY(rig_reserve(rig, &rig->operands[ROLE_INPUT], c->offset * input.type->bytes, input.bytes,
                    &workload->on_device, fault));
    return rig_upload(rig, workload->on_device, workload->dataset->values, fault);
}

uint64_t output_bytes(const case_t *c, const plan_t *plan)
{
    if (plan->yields == YIELDS_CHECKSUMS || plan->yields == YIELDS_NOTHING)
        return 0;
    return max_u64(operand_of(&c->problem, ROLE_OUTPUT).bytes,
                   c->in_place ? operand_of(&c->problem, ROLE_INPUT).bytes : 0);
}

// What a user's kernel needs is known only once it is built.
static status_t check_local_memory(const trial_t *trial, fault_t *fault)
{
    const rig_t *rig = trial->rig;
    for (unsigned i = 0; i < trial->execution.plan.step_count; i++) {
        resources_t resources = {0};
        if (trial->execution.kernels[i])
            ON_DEVICE(rig, describe_kernel,
                      &(launch_t){trial->execution.kernels[i], .shape = trial->execution.c.wg}, &resources);
        if (resources.local_bytes > (double)rig->executor.facts.local_bytes)
            return FAIL(fault, STATUS_LIMIT, "needs %.0f bytes of local memory; the device's limit is %.0f",
                        resources.local_bytes, (double)rig->executor.facts.local_bytes);
    }
    return STATUS_OK;
}

status_t trial_build(trial_t *trial, rig_t *rig, const case_t *c, fault_t *fault)
{
    *trial = (trial_t){.rig = rig};
    plan_t *plan = &trial->execution.plan;
    status_t status = executor_prepare(&rig->executor, c, &trial->execution, fault);
    if (status == STATUS_FAILED && !trial->execution.program)
        explain_build_error(plan->user, fault);
    TRY(status);
    trial->launches = plan->peer || plan->step_count == 0 ? UNKNOWN_LAUNCHES : plan->step_count;
    if (c->algorithm->traits & RUNS_ON_HOST) {
        trial->pacing.timer = TIMER_HOST;
        return STATUS_OK;
    }
    if (plan->peer && plan->peer->may_block)
        trial->pacing.timer = TIMER_DEVICE_UNHELD;
    if (plan->peer && plan->peer->prepare)
        TRY(plan->peer->prepare(c, &plan->state_bytes, fault));
    return plan->user ? check_local_memory(trial, fault) : STATUS_OK;
}

status_t trial_open(trial_t *trial, rig_t *rig, const case_t *c, fault_t *fault)
{
    const plan_t *plan = &trial->execution.plan;
    TRY(trial_build(trial, rig, c, fault));
    if (plan->state_bytes == 0)
        return STATUS_OK;
    region_t *state = &trial->execution.binding.state;
    TRY(rig_reserve(rig, &trial->state, 0, plan->state_bytes, state, fault));
    TRY(rig_poison(rig, *state, STATE_POISON, false, fault));
    return ON_DEVICE(rig, fill, state->start, 0, state->bytes, fault);
}

void trial_close(trial_t *trial)
{
    rig_release(trial->rig, &trial->state);
    free(trial->host_output);
}

// Other cases may have moved the arenas.
static status_t trial_place(trial_t *trial, const workload_t *workload, fault_t *fault)
{
    rig_t *rig = trial->rig;
    const case_t *c = &trial->execution.c;
    binding_t *binding = &trial->execution.binding;
    TRY(rig_reserve(rig, &rig->operands[ROLE_OUTPUT], c->offset * c->problem.out->bytes,
                    output_bytes(c, &trial->execution.plan), &binding->operands[ROLE_OUTPUT], fault));
    TRY(rig_reserve(rig, &rig->scratch, 0, trial->execution.plan.scratch_bytes, &binding->scratch, fault));
    binding->operands[ROLE_INPUT] = c->in_place ? binding->operands[ROLE_OUTPUT] : workload->on_device;
    return STATUS_OK;
}

status_t trial_begin_run(trial_t *trial, const workload_t *workload, uint8_t poison, command_t *commands,
                         fault_t *fault)
{
    const binding_t *binding = &trial->execution.binding;
    TRY(trial_place(trial, workload, fault));
    TRY(rig_poison(trial->rig, binding->operands[ROLE_OUTPUT], poison, true, fault));
    TRY(rig_poison(trial->rig, binding->scratch, poison, true, fault));
    bind_run(&trial->execution, commands);
    region_t input = workload->on_device;
    if (!trial->execution.c.in_place || input.bytes == 0)
        return STATUS_OK;
    command_t restore = {
        COMMAND_COPY,
        {input.start, trial->execution.binding.operands[ROLE_OUTPUT].start, {NULL, input.bytes}},
        .argument_count = 3};
    return ON_DEVICE(trial->rig, enqueue, &restore, fault);
}

void trial_begin_range(const trial_t *trial)
{
    const case_t *c = &trial->execution.c;
    char name[256];
    snprintf(name, sizeof name, "%s %s %s %s n=%" PRIu64 " wg=%u items=%u", c->algorithm->name,
             primitive_names[c->problem.primitive], c->problem.in->name, c->problem.op->name, c->problem.n,
             trial->execution.plan.choices.wg.x * trial->execution.plan.choices.wg.y,
             trial->execution.plan.choices.items);
    range_begin(name);
}

static status_t count_library_launches(const void *context, const native_call_t *call, fault_t *fault)
{
    trial_t *trial = *(trial_t *const *)context;
    return trial->execution.plan.peer->count_launches(&trial->execution.c, call, &trial->launches, fault);
}

status_t trial_run(trial_t *trial, const workload_t *workload, uint8_t poison, fault_t *fault)
{
    rig_t *rig = trial->rig;
    command_t commands[MAX_STEPS];
    TRY(trial_begin_run(trial, workload, poison, commands, fault));
    for (unsigned i = 0; i < trial->execution.plan.step_count; i++)
        TRY(ON_DEVICE(rig, enqueue, &commands[i], fault));
    if (trial->execution.plan.peer && trial->execution.plan.peer->count_launches &&
        trial->execution.binding.epoch == 1) {
        commands[0].library = count_library_launches;
        commands[0].library_context = &trial;
        TRY(ON_DEVICE(rig, enqueue, &commands[0], fault));
    }
    return ON_DEVICE(rig, finish, fault);
}
