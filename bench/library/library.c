// libscanbench: the suite's planner, kernels and back ends behind the five functions of scanbench.h.
#include "scanbench.h"

#include "plan/planning.h"
#include "tuned/tuning.h"
#include <inttypes.h>
#include <setjmp.h>
#include <stdlib.h>

_Static_assert((int)SCANBENCH_SCAN_EXCLUSIVE == SCAN_EXCLUSIVE && (int)SCANBENCH_F64 == TYPE_F64 &&
                   (int)SCANBENCH_AFFINE == OP_AFFINE,
               "the promised numbers index the suite's tables");

struct scanbench_plan {
    scanbench_problem problem;
    const backend_t *backend;
    device_facts_t facts;
    device_t *device;
    bool entered;

    tuning_table_t tuning;
    text_t source;
    plan_t plan;
    program_t *program;
    kernel_t *kernels[MAX_STEPS];
    binding_t binding;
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
    if ((unsigned)problem->primitive >= PRIMITIVE_COUNT || (unsigned)problem->type >= TYPE_COUNT ||
        (unsigned)problem->op >= OP_COUNT)
        return FAIL(fault, STATUS_USAGE,
                    "the problem's primitive, type or operator is none of those in scanbench.h");
    const op_t *op = &ops[problem->op];
    if (!op_takes(op, &types[problem->type]))
        return FAIL(fault, STATUS_USAGE, "%s is defined for %s only", op->name, op->only_type->name);
    if (problem->n > MAX_ELEMENTS || problem->in_offset > MAX_ELEMENTS || problem->out_offset > MAX_ELEMENTS)
        return FAIL(fault, STATUS_USAGE, "the limit on n and on the offsets is 2^46");
    if (problem->in_place && problem->in_offset != problem->out_offset)
        return FAIL(fault, STATUS_USAGE, "in place, in_offset and out_offset must be equal");
    return STATUS_OK;
}

static status_t choose_plan(scanbench_plan *made, fault_t *fault)
{
    static const algorithm_t tuned = {"tuned", plan_tuned, plan_tuned, .traits = TAKES_PARAMS};
    const scanbench_problem *problem = &made->problem;
    case_t c = {
        &tuned,
        flat_problem((primitive_t)problem->primitive, &types[problem->type], &ops[problem->op], problem->n),
        problem->in_offset, .in_place = problem->in_place != 0};
    c.output_is_skewed = c.problem.primitive != REDUCE &&
                         (problem->out_offset - problem->in_offset) * c.problem.in->bytes % PACK_BYTES != 0;
    TRY(tuning_read_usual(&made->tuning, fault));
    c.tuning = tuning_find(&made->tuning, &c, &made->facts);
    return make_plan(&c, &made->facts, &made->plan, fault);
}

static status_t allocate_area(scanbench_plan *made, uint64_t bytes, region_t *region, fault_t *fault)
{
    return bytes ? made->backend->allocate(made->device, bytes, &region->start.buffer, fault) : STATUS_OK;
}

static status_t prepare(scanbench_plan *made, void *queue, fault_t *fault)
{
    const backend_t *backend = made->backend;
    const plan_t *plan = &made->plan;
    TRY(check_problem(&made->problem, fault));
    TRY(backend->borrow(queue, &made->facts, &made->device, fault));
    TRY(backend->enter(made->device, fault));
    made->entered = true;
    TRY(choose_plan(made, fault));
    TRY(assemble_source(plan, &made->facts, &made->source, fault));
    TRY(backend->build(made->device, made->source.chars, &made->program, fault));
    for (unsigned i = 0; i < plan->step_count; i++)
        TRY(backend->find_kernel(made->program, plan->steps[i].kernel, &made->kernels[i], fault));
    TRY(allocate_area(made, plan->scratch_bytes, &made->binding.scratch, fault));
    TRY(allocate_area(made, plan->state_bytes, &made->binding.state, fault));
    return plan->state_bytes
               ? backend->fill(made->device, made->binding.state.start, 0, plan->state_bytes, fault)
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
    made->backend = backends[backend];
    status_t status = prepare_or_give_up(made, queue, &latest);
    if (made->entered)
        made->backend->leave(made->device);
    tuning_free(&made->tuning);
    text_free(&made->source);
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
static status_t locate(scanbench_plan *plan, const char *name, region_t region, place_t *located,
                       fault_t *fault)
{
    status_t status = region.start.buffer ? plan->backend->locate(region.start, region.bytes, located, fault)
                                          : FAIL(fault, STATUS_USAGE, "it is NULL");
    return status == STATUS_OK ? status : FAIL(fault, status, "%s: %s", name, fault->message);
}

static status_t bind_buffers(scanbench_plan *plan, const void *in, void *out, fault_t *fault)
{
    const scanbench_problem *problem = &plan->problem;
    binding_t *binding = &plan->binding;
    uint64_t size = types[problem->type].bytes;
    place_t from, to;
    binding->input = (region_t){{(buffer_t *)in, problem->in_offset * size}, problem->n * size};
    binding->output = (region_t){{out, problem->out_offset * size},
                                 (problem->primitive == SCANBENCH_REDUCE ? 1 : problem->n) * size};
    TRY(locate(plan, "out", binding->output, &to, fault));
    if (problem->n == 0) { // nothing is read, so there need be no input
        binding->input.start.buffer = out;
        return STATUS_OK;
    }
    TRY(locate(plan, "in", binding->input, &from, fault));
    bool overlap = from.buffer == to.buffer && from.offset < to.offset + binding->output.bytes &&
                   to.offset < from.offset + binding->input.bytes;
    if (problem->in_place && !(overlap && from.offset == to.offset))
        return FAIL(fault, STATUS_USAGE, "the plan is in place, but in and out are not the same");
    if (!problem->in_place && overlap)
        return FAIL(fault, STATUS_USAGE, "in and out overlap, but the plan is not in place");
    return STATUS_OK;
}

static status_t enqueue_steps(scanbench_plan *plan, fault_t *fault)
{
    plan->binding.epoch++;
    for (unsigned i = 0; i < plan->plan.step_count; i++) {
        command_t command = bind_step(&plan->plan, i, plan->kernels[i], &plan->binding);
        TRY(plan->backend->enqueue(plan->device, &command, fault));
    }
    return STATUS_OK;
}

static status_t enqueue(scanbench_plan *plan, const void *in, void *out, fault_t *fault)
{
    if (!plan)
        return FAIL(fault, STATUS_USAGE, "the plan is NULL");
    if (plan->problem.n == 0 && plan->problem.primitive != SCANBENCH_REDUCE)
        return STATUS_OK;
    TRY(bind_buffers(plan, in, out, fault));
    TRY(plan->backend->enter(plan->device, fault));
    status_t status = enqueue_steps(plan, fault);
    plan->backend->leave(plan->device);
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
    const backend_t *backend = plan->backend;
    fault_t unused;
    if (plan->device && backend->enter(plan->device, &unused) == STATUS_OK) {
        backend->finish(plan->device, &unused);
        if (plan->binding.scratch.start.buffer)
            backend->release(plan->device, plan->binding.scratch.start.buffer);
        if (plan->binding.state.start.buffer)
            backend->release(plan->device, plan->binding.state.start.buffer);
        if (plan->program)
            backend->release_program(plan->program);
        backend->leave(plan->device);
    }
    if (plan->device)
        backend->close(plan->device);
    free(plan);
}

const char *scanbench_error(void)
{
    return latest.message;
}
