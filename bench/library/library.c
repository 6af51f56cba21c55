// libscanbench: the suite's planner, kernels and back ends behind the five functions of scanbench.h.
#include "scanbench.h"

#include "plan/executor.h"
#include "plan/planning.h"
#include "tuned/tuning.h"
#include <inttypes.h>
#include <setjmp.h>
#include <stdlib.h>

_Static_assert((int)SCANBENCH_SCAN_EXCLUSIVE == SCAN_EXCLUSIVE && (int)SCANBENCH_F64 == TYPE_F64 &&
                   (int)SCANBENCH_PRODUCT == OP_PRODUCT,
               "the promised numbers index the suite's tables");

struct scanbench_plan {
    scanbench_problem problem;
    executor_t executor;
    execution_t execution;
    tuning_table_t tuning;
    bool entered;
};

static _Thread_local fault_t latest;
static _Thread_local jmp_buf *way_out;

static scanbench_status outcome(status_t status)
{
    if (status == STATUS_OK || status == STATUS_USAGE)
        return status == STATUS_OK ? SCANBENCH_OK : SCANBENCH_INVALID;
    return status == STATUS_LIMIT || status == STATUS_UNAVAILABLE ? SCANBENCH_UNSUPPORTED : SCANBENCH_FAILED;
}

static status_t check_problem(const scanbench_problem *problem, fault_t *fault)
{
    if ((unsigned)problem->primitive >= PRIMITIVE_COUNT || (unsigned)problem->type >= BASIC_TYPE_COUNT ||
        (unsigned)problem->op >= BASIC_OP_COUNT)
        return FAIL(fault, STATUS_USAGE,
                    "the problem's primitive, type or operator is none of those in scanbench.h");
    const op_t *op = ops[problem->op];
    if (!op_takes(op, &types[problem->type]))
        return FAIL(fault, STATUS_USAGE, "%s is defined for %s only", op->name, op->only_type->name);
    if (problem->n > MAX_ELEMENTS || problem->in_offset > MAX_ELEMENTS || problem->out_offset > MAX_ELEMENTS)
        return FAIL(fault, STATUS_USAGE, "the limit on n and on the offsets is 2^46");
    if (problem->in_place && problem->in_offset != problem->out_offset)
        return FAIL(fault, STATUS_USAGE, "in place, in_offset and out_offset must be equal");
    return STATUS_OK;
}

static case_t case_for(const scanbench_problem *problem)
{
    static const algorithm_t tuned = {"tuned", plan_tuned, plan_tuned, .traits = TAKES_PARAMS};
    case_t c = {
        &tuned,
        flat_problem((primitive_t)problem->primitive, &types[problem->type], ops[problem->op], problem->n),
        problem->in_offset, .in_place = problem->in_place != 0};
    c.output_is_skewed = c.problem.primitive != REDUCE &&
                         (problem->out_offset - problem->in_offset) * c.problem.in->bytes % PACK_BYTES != 0;
    return c;
}

static status_t allocate_area(const executor_t *executor, uint64_t bytes, region_t *region, fault_t *fault)
{
    return bytes ? executor->backend->allocate(executor->device, bytes, &region->start.buffer, fault)
                 : STATUS_OK;
}

static status_t prepare(scanbench_plan *made, void *queue, fault_t *fault)
{
    executor_t *executor = &made->executor;
    execution_t *execution = &made->execution;
    TRY(check_problem(&made->problem, fault));
    TRY(executor->backend->borrow(queue, &executor->facts, &executor->device, fault));
    TRY(executor->backend->enter(executor->device, fault));
    made->entered = true;
    case_t c = case_for(&made->problem);
    TRY(tuning_read_usual(&made->tuning, fault));
    c.tuning = tuning_find(&made->tuning, &c, &executor->facts);
    TRY(executor_prepare(executor, &c, execution, fault));
    uint64_t state_bytes = execution->plan.state_bytes;
    region_t *state = &execution->binding.state;
    TRY(allocate_area(executor, execution->plan.scratch_bytes, &execution->binding.scratch, fault));
    TRY(allocate_area(executor, state_bytes, state, fault));
    return state_bytes ? executor->backend->fill(executor->device, state->start, 0, state_bytes, fault)
                       : STATUS_OK;
}

static _Noreturn void take_way_out(void)
{
    longjmp(*way_out, 1);
}

// The suite aborts when its bookkeeping finds no memory. A library must not, so it jumps back here.
static status_t prepare_or_give_up(scanbench_plan *made, void *queue, fault_t *fault)
{
    jmp_buf here;
    way_out = &here;
    on_no_memory = take_way_out;
    if (setjmp(here))
        return FAIL(fault, STATUS_LIMIT, "the host is out of memory");
    return prepare(made, queue, fault);
}

static scanbench_status make(backend_id_t backend, void *queue, const scanbench_problem *problem,
                             scanbench_plan **plan)
{
    if (plan)
        *plan = NULL;
    if (!problem || !plan)
        return outcome(FAIL(&latest, STATUS_USAGE, "the problem or the place for the plan is NULL"));
    scanbench_plan *made = calloc(1, sizeof *made);
    if (!made)
        return outcome(FAIL(&latest, STATUS_LIMIT, "the host is out of memory"));
    made->problem = *problem;
    made->executor.backend = backends[backend];
    status_t status = prepare_or_give_up(made, queue, &latest);
    if (made->entered)
        made->executor.backend->leave(made->executor.device);
    tuning_free(&made->tuning);
    if (status == STATUS_OK)
        *plan = made;
    else
        scanbench_free(made);
    return outcome(status);
}

scanbench_status scanbench_plan_opencl(struct _cl_command_queue *queue, const scanbench_problem *problem,
                                       scanbench_plan **plan)
{
    return make(BACKEND_OPENCL, queue, problem, plan);
}

scanbench_status scanbench_plan_cuda(struct CUstream_st *stream, const scanbench_problem *problem,
                                     scanbench_plan **plan)
{
    return make(BACKEND_CUDA, stream, problem, plan);
}

// `located` gets the start in a form that can be compared with another's.
static status_t bind_operand(scanbench_plan *plan, role_t role, const void *buffer, uint64_t offset,
                             place_t *located, fault_t *fault)
{
    operand_t operand = operand_of(&plan->execution.c.problem, role);
    region_t region = {{(buffer_t *)buffer, offset * operand.type->bytes}, operand.bytes};
    plan->execution.binding.operands[role] = region;
    status_t status = buffer ? plan->executor.backend->locate(region.start, region.bytes, located, fault)
                             : FAIL(fault, STATUS_USAGE, "it is NULL");
    return status == STATUS_OK
               ? status
               : FAIL(fault, status, "%s: %s", operand.is_written ? "out" : "in", fault->message);
}

static status_t bind_buffers(scanbench_plan *plan, const void *in, void *out, fault_t *fault)
{
    const scanbench_problem *problem = &plan->problem;
    const region_t *operands = plan->execution.binding.operands;
    place_t from, to;
    TRY(bind_operand(plan, ROLE_OUTPUT, out, problem->out_offset, &to, fault));
    if (problem->n == 0) { // nothing is read, so there need be no input
        plan->execution.binding.operands[ROLE_INPUT].start =
            (place_t){out, problem->in_offset * types[problem->type].bytes};
        return STATUS_OK;
    }
    TRY(bind_operand(plan, ROLE_INPUT, in, problem->in_offset, &from, fault));
    bool overlap = from.buffer == to.buffer && from.offset < to.offset + operands[ROLE_OUTPUT].bytes &&
                   to.offset < from.offset + operands[ROLE_INPUT].bytes;
    if (problem->in_place && !(overlap && from.offset == to.offset))
        return FAIL(fault, STATUS_USAGE, "the plan is in place, but in and out are not the same");
    if (!problem->in_place && overlap)
        return FAIL(fault, STATUS_USAGE, "in and out overlap, but the plan is not in place");
    return STATUS_OK;
}

static status_t enqueue(scanbench_plan *plan, const void *in, void *out, fault_t *fault)
{
    if (!plan)
        return FAIL(fault, STATUS_USAGE, "the plan is NULL");
    if (plan->problem.n == 0 && plan->problem.primitive != SCANBENCH_REDUCE)
        return STATUS_OK;
    TRY(bind_buffers(plan, in, out, fault));
    const executor_t *executor = &plan->executor;
    TRY(executor->backend->enter(executor->device, fault));
    status_t status = enqueue_run(executor, &plan->execution, fault);
    executor->backend->leave(executor->device);
    return status;
}

scanbench_status scanbench_enqueue(scanbench_plan *plan, const void *in, void *out)
{
    return outcome(enqueue(plan, in, out, &latest));
}

void scanbench_free(scanbench_plan *plan)
{
    if (!plan)
        return;
    executor_t *executor = &plan->executor;
    const backend_t *backend = executor->backend;
    const binding_t *binding = &plan->execution.binding;
    fault_t unused;
    if (executor->device && backend->enter(executor->device, &unused) == STATUS_OK) {
        backend->finish(executor->device, &unused);
        if (binding->scratch.start.buffer)
            backend->release(executor->device, binding->scratch.start.buffer);
        if (binding->state.start.buffer)
            backend->release(executor->device, binding->state.start.buffer);
        executor_release_programs(executor);
        backend->leave(executor->device);
    }
    executor->program_count = 0; // any that are left are out of reach
    executor_close(executor);
    free(plan);
}

const char *scanbench_error(void)
{
    return latest.message;
}
