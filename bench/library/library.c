// libscanbench: the functions of scanbench.h.
#include "library.h"

#include <stdlib.h>

static _Thread_local fault_t latest;

static scanbench_status outcome(status_t status)
{
    if (status == STATUS_OK || status == STATUS_USAGE)
        return status == STATUS_OK ? SCANBENCH_OK : SCANBENCH_INVALID;
    return status == STATUS_LIMIT || status == STATUS_UNAVAILABLE ? SCANBENCH_UNSUPPORTED : SCANBENCH_FAILED;
}

// No call has fewer elements than `least_n`.
static status_t make(backend_id_t backend, void *queue, const scanbench_task *given, uint64_t least_n,
                     scanbench_plan **plan, fault_t *fault)
{
    if (!plan)
        return FAIL(fault, STATUS_USAGE, "the place for the plan is NULL");
    *plan = NULL;
    scanbench_task task;
    TRY(read_task(given, &task, fault));
    scanbench_plan *made = calloc(1, sizeof *made);
    if (!made)
        return FAIL(fault, STATUS_LIMIT, "the host is out of memory");
    made->executor.backend = backends[backend];
    made->variants.least_n = least_n;
    status_t status = prepare_plan(made, queue, &task, fault);
    if (status == STATUS_OK)
        *plan = made;
    else
        release_plan(made);
    return status;
}

scanbench_status scanbench_prepare_opencl(struct _cl_command_queue *queue, const scanbench_task *task,
                                          scanbench_plan **plan)
{
    return outcome(make(BACKEND_OPENCL, queue, task, 0, plan, &latest));
}

scanbench_status scanbench_prepare_cuda(struct CUstream_st *stream, const scanbench_task *task,
                                        scanbench_plan **plan)
{
    return outcome(make(BACKEND_CUDA, stream, task, 0, plan, &latest));
}

static status_t apply(scanbench_plan *plan, const scanbench_arrays *given, fault_t *fault)
{
    if (!plan)
        return FAIL(fault, STATUS_USAGE, "the plan is NULL");
    scanbench_arrays arrays;
    TRY(read_arrays(given, &arrays, fault));
    return apply_plan(plan, &arrays, fault);
}

scanbench_status scanbench_apply(scanbench_plan *plan, const scanbench_arrays *arrays)
{
    return outcome(apply(plan, arrays, &latest));
}

void scanbench_free(scanbench_plan *plan)
{
    if (plan)
        release_plan(plan);
}

const char *scanbench_error(void)
{
    return latest.message;
}

static status_t make_fixed(backend_id_t backend, void *queue, const scanbench_problem *problem,
                           scanbench_plan **plan, fault_t *fault)
{
    if (plan)
        *plan = NULL;
    if (!problem)
        return FAIL(fault, STATUS_USAGE, "the problem is NULL");
    if (problem->in_place && problem->in_offset != problem->out_offset)
        return FAIL(fault, STATUS_USAGE, "in place, in_offset and out_offset must be equal");
    scanbench_task task = {sizeof task,   problem->primitive, problem->type,
                           problem->type, problem->op,        .max_n = problem->n};
    TRY(make(backend, queue, &task, problem->n, plan, fault));
    (*plan)->usual = (scanbench_arrays){sizeof(scanbench_arrays), .n = problem->n, problem->in_offset,
                                        problem->out_offset};
    return STATUS_OK;
}

scanbench_status scanbench_plan_opencl(struct _cl_command_queue *queue, const scanbench_problem *problem,
                                       scanbench_plan **plan)
{
    return outcome(make_fixed(BACKEND_OPENCL, queue, problem, plan, &latest));
}

scanbench_status scanbench_plan_cuda(struct CUstream_st *stream, const scanbench_problem *problem,
                                     scanbench_plan **plan)
{
    return outcome(make_fixed(BACKEND_CUDA, stream, problem, plan, &latest));
}

scanbench_status scanbench_enqueue(scanbench_plan *plan, const void *in, void *out)
{
    if (plan && plan->usual.size == 0)
        return outcome(
            FAIL(&latest, STATUS_USAGE, "the plan is for a scanbench_task; give it to scanbench_apply"));
    scanbench_arrays arrays = plan ? plan->usual : (scanbench_arrays){0};
    arrays.in = in;
    arrays.out = out;
    return scanbench_apply(plan, &arrays);
}
