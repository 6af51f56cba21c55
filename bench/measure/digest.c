#include "digest.h"

#include "plan/planning.h"

enum { MOST_GROUPS = 2048, GPU_WG = 256, LEAST_GPU_SHARE = 1 << 10, LEAST_CPU_SHARE = 1 << 15 }; // in words

status_t digester_open(digester_t *digester, device_context_t *dc, fault_t *fault)
{
    const device_facts_t *facts = &dc->executor.facts;
    *digester = (digester_t){.dc = dc};
    execution_t digest = {.plan.program = {"measure/digest.cl", .type = &types[TYPE_U32],
                                           .out_type = &types[TYPE_U32], .op = ops[OP_SUM]}};
    plan_t *plan = &digest.plan;
    plan->choices.wg = (shape_t){facts->is_gpu ? (unsigned)min_u64(GPU_WG, facts->max_wg) : 1, 1};
    LAUNCH(plan, "digest", 1, INPUT, reserve_scratch(plan, MOST_GROUPS * sizeof(uint32_t)), NUMBER(0),
           NUMBER(0));
    TRY(executor_build(&dc->executor, &digest, fault));
    TRY(reserve_region(dc, &digester->sums, 0, plan->scratch_bytes, &digest.binding.scratch, fault));
    bind_run(&digest, &digester->command);
    return STATUS_OK;
}

void digester_close(digester_t *digester)
{
    release_arena(digester->dc, &digester->sums);
}

status_t digest_region(digester_t *digester, region_t region, uint32_t *digest, fault_t *fault)
{
    device_context_t *dc = digester->dc;
    uint64_t words = region.bytes / sizeof(uint32_t);
    uint64_t share =
        max_u64(dc->executor.facts.is_gpu ? LEAST_GPU_SHARE : LEAST_CPU_SHARE, divide_up(words, MOST_GROUPS));
    command_t command = digester->command;
    command.launch.groups = groups_for(words, share);
    command.arguments[0] = region.start;
    command.arguments[2].offset = region.bytes;
    command.arguments[3].offset = share;
    const uint32_t *sums = dc->staging;
    TRY(ON_DEVICE(dc, enqueue, &command, fault));
    TRY(ON_DEVICE(dc, read, command.arguments[1], dc->staging, command.launch.groups * sizeof *sums, fault));
    *digest = 0;
    for (uint64_t group = 0; group < command.launch.groups; group++)
        *digest += sums[group];
    return STATUS_OK;
}
