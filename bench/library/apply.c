// Queues one call of a plan.
#include "library.h"

#include "plan/planning.h"

// A word of the tile status counts as posted if it has the launch's epoch, of which it may keep only 16 bits.
// Calls of other sizes leave older words behind, so no epoch is used again until those have been zeroed.
//
// A graph repeats its epochs. So each capture is an era of its own, whose zeroing is part of the graph. Plain
// calls have the lower half of the epochs and graphs the upper, so that neither mistakes the other's words.
enum { EPOCHS_EACH = 1 << 15 };

static status_t take_epoch(scanbench_plan *plan, uint64_t state_bytes, uint64_t *epoch, fault_t *fault)
{
    const executor_t *executor = &plan->executor;
    uint64_t capture = find_capture(executor);
    if (capture == CAPTURE_ELSEWHERE)
        return FAIL(
            fault, STATUS_LIMIT,
            "a call on the default stream would spoil the capture of a stream that it waits for; prepare "
            "a plan on that stream");
    era_t *era = capture ? &plan->captured : &plan->plain;
    if (era->capture != capture || era->next_epoch == EPOCHS_EACH)
        *era = (era_t){capture, 1, AREA_ALIGNMENT}; // the counter before the slots is always left at zero
    if (state_bytes > era->zeroed_bytes) {
        // Doubling keeps the fills few, when a graph's calls grow one after another.
        uint64_t end = min_u64(UINT64_C(1) << ceil_log2(state_bytes), plan->state.bytes);
        TRY(executor->backend->fill(executor->device, (place_t){plan->state.start.buffer, era->zeroed_bytes},
                                    0, end - era->zeroed_bytes, fault));
        era->zeroed_bytes = end;
    }
    *epoch = (capture ? EPOCHS_EACH : 0) + era->next_epoch++;
    return STATUS_OK;
}

// Some work-groups may still have to read the initial value when another writes over it.
static status_t keep_initial(const scanbench_plan *plan, call_t *call, fault_t *fault)
{
    region_t *initial = &call->binding.operands[ROLE_INITIAL];
    place_t kept = {plan->spare, 0};
    command_t copy = {COMMAND_COPY, {initial->start, kept, {NULL, initial->bytes}}, .argument_count = 3};
    initial->start = kept;
    return plan->executor.backend->enqueue(plan->executor.device, &copy, fault);
}

static status_t get_ready(scanbench_plan *plan, const scanbench_arrays *arrays, call_t *call, fault_t *fault)
{
    variants_t *variants = &plan->variants;
    TRY(schedule_call(variants, &plan->executor, &call->c, &call->execution, fault));
    bool has_room =
        variants->scratch_bytes <= plan->scratch.bytes && variants->state_bytes <= plan->state.bytes;
    if (plan->is_on_demand && !(call->execution && has_room)) {
        TRY(prepare_for_call(plan, call, fault));
        TRY(schedule_call(variants, &plan->executor, &call->c, &call->execution, fault));
    }
    if (!call->execution)
        return FAIL(fault, STATUS_USAGE, "the plan was not made for these arrays");
    if (arrays->stream && plan->may_be_zeroing) {
        TRY(plan->executor.backend->finish(plan->executor.device, fault));
        plan->may_be_zeroing = false;
    }
    return STATUS_OK;
}

static status_t enqueue_call(scanbench_plan *plan, call_t *call, fault_t *fault)
{
    execution_t *execution = call->execution;
    uint64_t epoch = 0;
    TRY(take_epoch(plan, execution->plan.state_bytes, &epoch, fault));
    if (call->overwrites_initial)
        TRY(keep_initial(plan, call, fault));
    execution->binding = call->binding;
    execution->binding.scratch = plan->scratch;
    execution->binding.state = plan->state;
    execution->binding.epoch = epoch - 1; // the run counts itself
    return enqueue_run(&plan->executor, execution, fault);
}

// Changes from the plan's stream to the call's, if it has one, or back.
static void swap_streams(const executor_t *executor, const scanbench_arrays *arrays, void **idle)
{
    if (arrays->stream)
        executor->backend->swap_stream(executor->device, idle);
}

static status_t take_call(scanbench_plan *plan, const scanbench_arrays *arrays, call_t *call, fault_t *fault)
{
    void *idle = arrays->stream;
    swap_streams(&plan->executor, arrays, &idle);
    status_t status = bind_buffers(plan, arrays, call, fault);
    swap_streams(&plan->executor, arrays, &idle);
    TRY(status);
    TRY(get_ready(plan, arrays, call, fault));
    swap_streams(&plan->executor, arrays, &idle);
    status = enqueue_call(plan, call, fault);
    swap_streams(&plan->executor, arrays, &idle);
    return status;
}

status_t apply_plan(scanbench_plan *plan, const scanbench_arrays *arrays, fault_t *fault)
{
    const executor_t *executor = &plan->executor;
    call_t call = {0};
    if (arrays->stream && !executor->backend->swap_stream)
        return FAIL(fault, STATUS_USAGE, "the call has a CUDA stream, but the plan is for OpenCL");
    TRY(problem_of_call(plan, arrays, &call.c.problem, fault));
    if (operand_of(&call.c.problem, ROLE_OUTPUT).count == 0 && !arrays->total &&
        !operand_of(&call.c.problem, ROLE_RUN_COUNT).type)
        return STATUS_OK;
    TRY(executor->backend->enter(executor->device, fault));
    status_t status = take_call(plan, arrays, &call, fault);
    executor->backend->leave(executor->device);
    return status;
}
