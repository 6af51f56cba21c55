#include "bare.h"

#include "base/base.h"
#include "beside_output.h"
#include "device/instruments.h"
#include "inspect.h"
#include <stdlib.h>

typedef struct {
    device_context_t *dc;
    prepared_t prepared;
    workload_t workload;
    region_t operands[ROLE_COUNT], scratch[MAX_SCRATCH_ARRAYS];
} bare_t;

static status_t allocate_region(device_context_t *dc, uint64_t offset, uint64_t bytes, region_t *region,
                                fault_t *fault)
{
    buffer_t *buffer = NULL;
    TRY(ON_DEVICE(dc, allocate, max_u64(1, offset + bytes), &buffer, fault));
    *region = (region_t){{buffer, offset}, bytes};
    return STATUS_OK;
}

// Oclgrind loses track of what is initialised unless the host writes a buffer whole. NULL writes zeros.
static status_t write_whole(device_context_t *dc, region_t region, const void *values, fault_t *fault)
{
    uint64_t offset = region.start.offset, bytes = offset + region.bytes;
    place_t start = {region.start.buffer, 0};
    if (region.bytes == 0)
        return STATUS_OK;
    if (values && offset == 0)
        return ON_DEVICE(dc, write, start, values, bytes, fault);
    char *whole = calloc(bytes, 1);
    if (!whole)
        return FAIL(fault, STATUS_LIMIT, "host memory has no room for a copy of the input");
    if (values)
        memcpy(whole + offset, values, region.bytes);
    status_t status = ON_DEVICE(dc, write, start, whole, bytes, fault);
    free(whole);
    return status;
}

// Before the build, which may make buffers of its own.
static status_t allocate_arrays(bare_t *bare, const case_t *c, fault_t *fault)
{
    device_context_t *dc = bare->dc;
    plan_t plan;
    TRY(make_plan(c, &dc->executor.facts, &plan, fault));
    for (role_t role = 0; role < ROLE_COUNT; role++) {
        operand_t operand = operand_of(&c->problem, role);
        if (operand.type)
            TRY(allocate_region(dc, operand_shift(c, operand),
                                role == ROLE_OUTPUT ? output_bytes(c, &plan) : operand.room,
                                &bare->operands[role], fault));
    }
    for (unsigned i = 0; i < plan.scratch_array_count; i++)
        TRY(allocate_region(dc, 0, plan.scratch_arrays[i].bytes, &bare->scratch[i], fault));
    return STATUS_OK;
}

static status_t bind_arrays(bare_t *bare, fault_t *fault)
{
    execution_t *execution = &bare->prepared.execution;
    binding_t *binding = &execution->binding;
    memcpy(binding->operands, bare->operands, sizeof bare->operands);
    if (execution->c.in_place)
        binding->operands[ROLE_INPUT].start = bare->operands[ROLE_OUTPUT].start;
    binding->scratch_arrays = bare->scratch;
    TRY(allocate_region(bare->dc, 0, execution->plan.state_bytes, &binding->state, fault));
    TRY(write_whole(bare->dc, binding->state, NULL, fault));
    const problem_t *problem = &execution->c.problem;
    if (written_part(problem).count < operand_of(problem, ROLE_OUTPUT).count) // zeros are then the poison
        TRY(write_whole(bare->dc, binding->operands[ROLE_OUTPUT], NULL, fault));
    for (role_t role = 0; role < ROLE_COUNT; role++)
        if (bare->workload.values[role] && operand_of(problem, role).type)
            TRY(write_whole(bare->dc, binding->operands[role],
                            role == ROLE_INITIAL ? &(bits_t){initial_for(&bare->workload, problem)}
                                                 : stored_values(&bare->workload, role),
                            fault));
    return STATUS_OK;
}

static status_t run_steps(bare_t *bare, const step_hooks_t *hooks, fault_t *fault)
{
    device_context_t *dc = bare->dc;
    prepared_t *prepared = &bare->prepared;
    command_t commands[MAX_STEPS];
    bind_run(&prepared->execution, commands);
    for (unsigned i = 0; i < prepared->execution.plan.step_count; i++) {
        if (hooks)
            hooks->before(hooks->context, &commands[i]);
        TRY(ON_DEVICE(dc, enqueue, &commands[i], fault));
        TRY(ON_DEVICE(dc, finish, fault));
        if (hooks)
            TRY(hooks->after(hooks->context, &prepared->execution.plan.steps[i], fault));
    }
    return STATUS_OK;
}

static status_t check_output(bare_t *bare, fault_t *fault)
{
    const case_t *c = &bare->prepared.execution.c;
    uint64_t bytes = operand_of(&c->problem, ROLE_OUTPUT).bytes;
    TRY(check_beside_output(&bare->prepared, &bare->workload, tolerance_of(&bare->prepared, &bare->workload),
                            fault));
    if (bare->prepared.execution.plan.yields != YIELDS_RESULT || bytes == 0)
        return STATUS_OK;
    void *outputs = allocate_array(bytes);
    if (!outputs)
        return FAIL(fault, STATUS_LIMIT, "host memory has no room for the output");
    status_t status = ON_DEVICE(bare->dc, read, bare->operands[ROLE_OUTPUT].start, outputs, bytes, fault);
    if (status == STATUS_OK)
        status = check_untouched(&bare->prepared, &bare->workload, outputs, fault);
    if (status == STATUS_OK) {
        inspection_t inspection = {0};
        inspect_outputs(&bare->prepared, &bare->workload, &inspection, 0, outputs,
                        operand_of(&c->problem, ROLE_OUTPUT).count);
        status = judge_outputs(&bare->prepared, &inspection.comparison, fault);
    }
    free(outputs);
    return status;
}

static status_t run_and_check(bare_t *bare, const replay_t *replay, const step_hooks_t *hooks, fault_t *fault)
{
    if (replay->c.algorithm->traits & IS_BASELINE)
        return FAIL(fault, STATUS_LIMIT, "a baseline is not run bare");
    TRY(fill_workload(&bare->workload, replay, fault));
    TRY(allocate_arrays(bare, &replay->c, fault));
    TRY(build_case(&bare->prepared, bare->dc, &replay->c, fault));
    TRY(bind_arrays(bare, fault));
    if (bare->prepared.program)
        TRY(set_up_program_case(bare->prepared.program, fault));
    TRY(ready_program_case(bare->prepared.program, fault));
    begin_case_range(&bare->prepared);
    status_t status = run_steps(bare, hooks, fault);
    range_end();
    TRY(status);
    TRY(collect_program_result(bare->prepared.program, fault));
    return check_output(bare, fault);
}

// Oclgrind gives a freed buffer's number to the next, but keeps its record of which bytes were never written.
static void release_region(device_context_t *dc, region_t region)
{
    if (!dc->executor.facts.is_oclgrind)
        release_arena(dc, &(arena_t){region.start.buffer, region.bytes});
}

status_t run_bare(device_context_t *dc, const replay_t *replay, const step_hooks_t *hooks, fault_t *fault)
{
    bare_t *bare = allocate_zeroed(1, sizeof *bare);
    bare->dc = bare->prepared.dc = dc;
    status_t status = run_and_check(bare, replay, hooks, fault);
    close_program_case(bare->prepared.program);
    fflush(stdout);
    release_region(dc, bare->prepared.execution.binding.state);
    for (size_t i = 0; i < MAX_SCRATCH_ARRAYS; i++)
        release_region(dc, bare->scratch[i]);
    for (role_t role = 0; role < ROLE_COUNT; role++)
        release_region(dc, bare->operands[role]);
    workload_free(&bare->workload);
    free(bare);
    return status;
}
