#include "prepared.h"

#include "base/base.h"
#include "device/instruments.h"
#include "peers/programs.h"
#include <inttypes.h>
#include <stdlib.h>

uint64_t output_bytes(const case_t *c, const plan_t *plan)
{
    if (plan->yields == YIELDS_CHECKSUMS || plan->yields == YIELDS_NOTHING)
        return 0;
    if (plan->ballast_bytes > 0)
        return plan->ballast_bytes;
    return max_u64(operand_of(&c->problem, ROLE_OUTPUT).room,
                   c->in_place ? operand_of(&c->problem, ROLE_INPUT).bytes : 0);
}

// What a user's kernel needs is known only once it is built.
static status_t check_local_memory(const prepared_t *prepared, fault_t *fault)
{
    const device_context_t *dc = prepared->dc;
    for (unsigned i = 0; i < prepared->execution.plan.step_count; i++) {
        resources_t resources = {0};
        if (prepared->execution.kernels[i])
            ON_DEVICE(dc, describe_kernel,
                      &(launch_t){prepared->execution.kernels[i], .shape = prepared->execution.c.wg},
                      &resources);
        if (resources.local_bytes > (double)dc->executor.facts.local_bytes)
            return FAIL(fault, STATUS_LIMIT, "needs %.0f bytes of local memory; the device's limit is %.0f",
                        resources.local_bytes, (double)dc->executor.facts.local_bytes);
    }
    return STATUS_OK;
}

status_t build_case(prepared_t *prepared, device_context_t *dc, const case_t *c, fault_t *fault)
{
    *prepared = (prepared_t){.dc = dc};
    plan_t *plan = &prepared->execution.plan;
    enter_stage(dc, STAGE_BUILD);
    status_t status = executor_prepare(&dc->executor, c, &prepared->execution, fault);
    if (status == STATUS_FAILED && !prepared->execution.program)
        explain_build_error(c->algorithm->user, fault);
    TRY(status);
    prepared->launches = plan->peer || plan->step_count == 0 ? UNKNOWN_LAUNCHES : plan->step_count;
    if (c->algorithm->traits & RUNS_ON_HOST) {
        prepared->pacing.timer = TIMER_HOST;
        return STATUS_OK;
    }
    if (plan->peer && plan->peer->may_block)
        prepared->pacing.timer = TIMER_DEVICE_UNHELD;
    if (plan->peer && plan->peer->prepare)
        TRY(plan->peer->prepare(c, &plan->state_bytes, fault));
    if (runs_on_host_arrays(c->algorithm, dc->executor.facts.backend))
        prepared->pacing.timer = TIMER_HOST;
    if (plan->peer == &program_peer || plan->peer == &python_peer)
        return open_program_case(&dc->executor, &prepared->execution, &prepared->program, fault);
    return c->algorithm->user ? check_local_memory(prepared, fault) : STATUS_OK;
}

status_t open_case(prepared_t *prepared, device_context_t *dc, const case_t *c, fault_t *fault)
{
    const plan_t *plan = &prepared->execution.plan;
    TRY(build_case(prepared, dc, c, fault));
    if (prepared->program)
        prepared->program->is_guarded = true;
    if (plan->state_bytes == 0)
        return STATUS_OK;
    region_t *state = &prepared->execution.binding.state;
    TRY(reserve_region(dc, &prepared->state, 0, plan->state_bytes, state, fault));
    TRY(poison_region(dc, *state, STATE_POISON, false, fault));
    return ON_DEVICE(dc, fill, state->start, plan->ballast_bytes ? BALLAST_BYTE : 0, state->bytes, fault);
}

void close_case(prepared_t *prepared)
{
    release_arena(prepared->dc, &prepared->state);
    free(prepared->host_output);
    close_program_case(prepared->program);
}

// Other cases may have moved the arenas.
static status_t place_case(prepared_t *prepared, const workload_t *workload, fault_t *fault)
{
    device_context_t *dc = prepared->dc;
    const case_t *c = &prepared->execution.c;
    binding_t *binding = &prepared->execution.binding;
    TRY(reserve_region(dc, &dc->operands[ROLE_OUTPUT], (c->offset + c->out_offset) * c->problem.out->bytes,
                       output_bytes(c, &prepared->execution.plan), &binding->operands[ROLE_OUTPUT], fault));
    TRY(reserve_region(dc, &dc->scratch, 0, prepared->execution.plan.scratch_bytes, &binding->scratch,
                       fault));
    for (role_t role = 0; role < ROLE_COUNT; role++) {
        if (is_cases_own(&c->problem, role))
            TRY(reserve_region(dc, &dc->operands[role], 0, operand_of(&c->problem, role).room,
                               &binding->operands[role], fault));
        if (workload->on_device[role].start.buffer)
            binding->operands[role] = workload->on_device[role];
    }
    if (c->in_place)
        binding->operands[ROLE_INPUT] = binding->operands[ROLE_OUTPUT];
    return STATUS_OK;
}

status_t begin_run(prepared_t *prepared, const workload_t *workload, uint8_t poison, command_t *commands,
                   fault_t *fault)
{
    const binding_t *binding = &prepared->execution.binding;
    TRY(place_case(prepared, workload, fault));
    if (prepared->program) {
        enter_stage(prepared->dc, is_python_case(prepared->program) ? STAGE_PYTHON : STAGE_SETUP);
        TRY(set_up_program_case(prepared->program, fault));
        TRY(ON_DEVICE(prepared->dc, finish, fault));
    }
    enter_stage(prepared->dc, prepared->checked_runs > 1 ? STAGE_LAUNCH : STAGE_FIRST_LAUNCH);
    for (unsigned i = 0; prepared->program && i < prepared->program->scratch_count; i++)
        TRY(poison_region(prepared->dc, prepared->program->scratch[i], poison, true, fault));
    prepared->poison = poison;
    for (role_t role = 0; role < ROLE_COUNT; role++)
        if (role == ROLE_OUTPUT || is_cases_own(&prepared->execution.c.problem, role))
            TRY(poison_region(prepared->dc, binding->operands[role], poison, true, fault));
    TRY(poison_region(prepared->dc, binding->scratch, poison, true, fault));
    const problem_t *problem = &prepared->execution.c.problem;
    if (problem->has_initial)
        TRY(ON_DEVICE(prepared->dc, write, binding->operands[ROLE_INITIAL].start,
                      &(bits_t){initial_for(workload, problem)}, binding->operands[ROLE_INITIAL].bytes,
                      fault));
    bind_run(&prepared->execution, commands);
    region_t input = workload->on_device[ROLE_INPUT];
    command_t restore = {
        COMMAND_COPY,
        {input.start, prepared->execution.binding.operands[ROLE_OUTPUT].start, {NULL, input.bytes}},
        .argument_count = 3};
    if (prepared->execution.c.in_place && input.bytes > 0)
        TRY(ON_DEVICE(prepared->dc, enqueue, &restore, fault));
    return ready_program_case(prepared->program, fault);
}

void begin_case_range(const prepared_t *prepared)
{
    const case_t *c = &prepared->execution.c;
    char name[256];
    snprintf(name, sizeof name, "%s %s %s %s n=%" PRIu64 " wg=%u items=%u", c->algorithm->name,
             primitive_names[c->problem.primitive], c->problem.in->name, c->problem.op->name, c->problem.n,
             prepared->execution.plan.choices.wg.x * prepared->execution.plan.choices.wg.y,
             prepared->execution.plan.choices.items);
    range_begin(name);
}

static status_t count_library_launches(const void *context, const native_call_t *call, fault_t *fault)
{
    prepared_t *prepared = *(prepared_t *const *)context;
    return prepared->execution.plan.peer->count_launches(&prepared->execution.c, call, &prepared->launches,
                                                         fault);
}

status_t run_case(prepared_t *prepared, const workload_t *workload, uint8_t poison, fault_t *fault)
{
    device_context_t *dc = prepared->dc;
    command_t commands[MAX_STEPS];
    TRY(begin_run(prepared, workload, poison, commands, fault));
    bool may_compile = is_python_case(prepared->program) && !prepared->program->has_launched;
    if (may_compile)
        enter_stage(dc, STAGE_PYTHON);
    for (unsigned i = 0; i < prepared->execution.plan.step_count; i++)
        TRY(ON_DEVICE(dc, enqueue, &commands[i], fault));
    if (may_compile)
        enter_stage(dc, STAGE_FIRST_LAUNCH);
    if (prepared->execution.plan.peer && prepared->execution.plan.peer->count_launches &&
        prepared->execution.binding.epoch == 1) {
        commands[0].library = count_library_launches;
        commands[0].library_context = &prepared;
        TRY(ON_DEVICE(dc, enqueue, &commands[0], fault));
    }
    if (prepared->program && prepared->program->watch.launches > 0)
        prepared->launches = prepared->program->watch.launches;
    TRY(ON_DEVICE(dc, finish, fault));
    return collect_program_result(prepared->program, fault);
}
