// Gives a plan its device, its programs and its memory, and takes them back.
#include "library.h"

#include "plan/planning.h"
#include "problem/op_parts.h"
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

// The user's own tuning file may be broken, or name a shape that does not build. It can only cost speed.
static status_t build_programs_of(scanbench_plan *plan, fault_t *fault)
{
    list_variants(&plan->variants, &plan->largest);
    if (tuning_read_usual(&plan->tuning, fault) == STATUS_OK) {
        status_t status = build_variants(&plan->variants, &plan->executor, &plan->tuning, fault);
        if (status == STATUS_OK || !tuning_covers(&plan->tuning, &plan->executor.facts))
            return status;
    }
    tuning_free(&plan->tuning);
    TRY(tuning_read_shipped(&plan->tuning, fault));
    return build_variants(&plan->variants, &plan->executor, &plan->tuning, fault);
}

static status_t allocate_memory(scanbench_plan *plan, fault_t *fault)
{
    const backend_t *backend = plan->executor.backend;
    device_t *device = plan->executor.device;
    const variants_t *variants = &plan->variants;
    plan->plain = (era_t){0, 1, variants->state_bytes};
    if (variants->scratch_bytes > 0)
        TRY(backend->allocate(device, variants->scratch_bytes, &plan->scratch, fault));
    if (variants->state_bytes == 0)
        return STATUS_OK;
    TRY(backend->allocate(device, variants->state_bytes, &plan->state, fault));
    return backend->fill(device, (place_t){plan->state, 0}, 0, variants->state_bytes, fault);
}

status_t prepare_plan(scanbench_plan *plan, void *queue, fault_t *fault)
{
    executor_t *executor = &plan->executor;
    TRY(executor->backend->borrow(queue, &executor->facts, &executor->device, fault));
    TRY(executor->backend->enter(executor->device, fault));
    plan->is_entered = true;
    TRY(executor->backend->allocate(executor->device, SPARE_BYTES, &plan->spare, fault));
    if (plan->own.op.path)
        TRY(measure_state(plan, fault));
    TRY(build_programs_of(plan, fault));
    return allocate_memory(plan, fault);
}

void end_preparing(scanbench_plan *plan)
{
    if (plan->is_entered)
        plan->executor.backend->leave(plan->executor.device);
    tuning_free(&plan->tuning);
    free(plan->own.measuring);
}

static void release_on_device(scanbench_plan *plan)
{
    executor_t *executor = &plan->executor;
    buffer_t *buffers[] = {plan->scratch, plan->state, plan->spare};
    fault_t unused;
    uint64_t capture = find_capture(executor);
    if (capture && capture != CAPTURE_ELSEWHERE) // its graph may need these
        return;
    if (!capture) // to wait would spoil one, and CUDA frees no memory while a kernel may still use it
        executor->backend->finish(executor->device, &unused);
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        if (buffers[i])
            executor->backend->release(executor->device, buffers[i]);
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
    text_free(&plan->own.text);
    text_free(&plan->own.kernel_text);
    free(plan);
}
