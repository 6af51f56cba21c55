// Gives a plan its device, its programs and its memory, and takes them back.
#include "library.h"

#include "plan/planning.h"
#include "problem/op_parts.h"
#include <setjmp.h>
#include <stdlib.h>

static status_t run_measure(scanbench_plan *plan, execution_t *execution, uint32_t sizes[2], fault_t *fault)
{
    executor_t *executor = &plan->executor;
    const problem_t *task = &plan->largest;
    execution->plan.program = (program_spec_t){"operators/measure_state.cl", .type = task->in,
                                               .out_type = task->out, .op = task->op};
    execution->plan.choices = (choices_t){{1, 1}, .items = 1};
    execution->binding.scratch.start.buffer = plan->spare;
    LAUNCH(&execution->plan, "measure_state", 1, reserve_scratch(&execution->plan, 2 * sizeof *sizes));
    status_t status = executor_build(executor, execution, fault);
    if (status == STATUS_FAILED)
        return FAIL(fault, STATUS_USAGE, "op_text does not compile:\n%s", fault->message);
    TRY(status);
    TRY(enqueue_run(executor, execution, fault));
    return executor->backend->read(executor->device, (place_t){plan->spare, 0}, sizes, 2 * sizeof *sizes,
                                   fault);
}

// The shapes depend on the size of the state, and the host need have no compiler of its own to tell it.
static status_t measure_state(scanbench_plan *plan, fault_t *fault)
{
    uint32_t sizes[2] = {0};
    execution_t *execution = plan->own.measuring = allocate_zeroed(1, sizeof *execution);
    TRY(run_measure(plan, execution, sizes, fault));
    if (sizes[0] == 0 || sizes[0] > MAX_STATE_BYTES)
        return FAIL(fault, STATUS_USAGE, "op_text: state_t has %u bytes; it may have 1 to %d", sizes[0],
                    MAX_STATE_BYTES);
    plan->own.state_bytes = sizes[0];
    plan->own.state_alignment = sizes[1];
    return STATUS_OK;
}

// The user's own tuning file may be broken. That can only cost speed.
static status_t read_tunings(scanbench_plan *plan, fault_t *fault)
{
    if (tuning_read_usual(&plan->tuning, fault) == STATUS_OK)
        return STATUS_OK;
    tuning_free(&plan->tuning);
    return tuning_read_shipped(&plan->tuning, fault);
}

static status_t allocate_buffer(scanbench_plan *plan, uint64_t bytes, buffer_t **buffer, fault_t *fault)
{
    TRY(plan->executor.backend->allocate(plan->executor.device, bytes, buffer, fault));
    plan->buffers[plan->buffer_count++] = *buffer;
    return STATUS_OK;
}

static status_t make_room(scanbench_plan *plan, region_t *region, uint64_t bytes, fault_t *fault)
{
    if (bytes <= region->bytes)
        return STATUS_OK;
    region_t larger = {.bytes = max_u64(bytes, 2 * region->bytes)};
    TRY(allocate_buffer(plan, larger.bytes, &larger.start.buffer, fault));
    if (region == &plan->state) {
        TRY(plan->executor.backend->fill(plan->executor.device, larger.start, 0, larger.bytes, fault));
        plan->plain = (era_t){0, 1, larger.bytes};
        plan->captured = (era_t){0}; // a graph under capture has zeroed only the old one
        plan->may_be_zeroing = true;
    }
    *region = larger;
    return STATUS_OK;
}

// For one call, or with NULL for all.
static status_t build_for(scanbench_plan *plan, const call_t *call, fault_t *fault)
{
    if (!call || !call->execution) // else only its memory was lacking
        TRY(build_variants(&plan->variants, &plan->executor, &plan->tuning, &plan->largest,
                           call ? &call->c : NULL, fault));
    TRY(make_room(plan, &plan->scratch, plan->variants.scratch_bytes, fault));
    return make_room(plan, &plan->state, plan->variants.state_bytes, fault);
}

static status_t prepare(scanbench_plan *plan, void *queue, const scanbench_task *task, fault_t *fault)
{
    executor_t *executor = &plan->executor;
    TRY(take_task(plan, task, fault));
    TRY(executor->backend->borrow(queue, &executor->facts, &executor->device, fault));
    TRY(executor->backend->enter(executor->device, fault));
    plan->is_entered = true;
    plan->is_on_demand = task->on_demand != 0;
    plan->plain.next_epoch = 1;
    TRY(allocate_buffer(plan, SPARE_BYTES, &plan->spare, fault));
    if (plan->own.op.path)
        TRY(measure_state(plan, fault));
    TRY(read_tunings(plan, fault));
    return plan->is_on_demand ? STATUS_OK : build_for(plan, NULL, fault);
}

// The suite aborts when its bookkeeping finds no memory. A library must not, so it jumps back to its caller.
static _Thread_local jmp_buf way_out;

static _Noreturn void take_way_out(void)
{
    longjmp(way_out, 1);
}

static status_t give_up(fault_t *fault)
{
    return FAIL(fault, STATUS_LIMIT, "the host is out of memory");
}

status_t prepare_plan(scanbench_plan *plan, void *queue, const scanbench_task *task, fault_t *fault)
{
    status_t status = STATUS_OK;
    on_no_memory = take_way_out;
    if (setjmp(way_out))
        status = give_up(fault);
    else
        status = prepare(plan, queue, task, fault);
    on_no_memory = NULL;
    if (plan->is_entered)
        plan->executor.backend->leave(plan->executor.device);
    free(plan->own.measuring);
    return status;
}

status_t prepare_for_call(scanbench_plan *plan, const call_t *call, fault_t *fault)
{
    if (find_capture(&plan->executor))
        return FAIL(fault, STATUS_LIMIT,
                    "the plan cannot compile for this call during a capture; make a call like it first");
    status_t status = STATUS_OK;
    on_no_memory = take_way_out;
    if (setjmp(way_out))
        status = give_up(fault);
    else
        status = build_for(plan, call, fault);
    on_no_memory = NULL;
    return status;
}

static void release_on_device(scanbench_plan *plan)
{
    executor_t *executor = &plan->executor;
    fault_t unused;
    uint64_t capture = find_capture(executor);
    if (capture && capture != CAPTURE_ELSEWHERE) // its graph may need these
        return;
    if (!capture) // to wait would spoil one, and CUDA frees no memory while a kernel may still use it
        executor->backend->finish(executor->device, &unused);
    for (size_t i = 0; i < plan->buffer_count; i++)
        executor->backend->release(executor->device, plan->buffers[i]);
    executor_release_programs(executor);
}

void release_plan(scanbench_plan *plan)
{
    executor_t *executor = &plan->executor;
    fault_t unused;
    if (executor->device && executor->backend->enter(executor->device, &unused) == STATUS_OK) {
        release_on_device(plan);
        executor->backend->leave(executor->device);
    }
    executor->program_count = 0; // any that are left are out of reach
    executor_close(executor);
    variants_free(&plan->variants);
    tuning_free(&plan->tuning);
    text_free(&plan->own.text);
    text_free(&plan->own.kernel_text);
    free(plan);
}
