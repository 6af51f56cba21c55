// primitive: scan-inclusive
// schedule: host
// size-max: 2^28
// link: -lscanbench
//
// One plan for up to 2^28 elements, as a program that bench-run checks and times beside `tuned`. The first
// line may say reduce instead.
#include <scanbench.h>
#include <scanbench_program.h>
#include <string.h>

int scanbench_setup(scanbench_call *call)
{
    scanbench_task task = {sizeof task};
    task.primitive = strcmp(call->primitive, "reduce") == 0 ? SCANBENCH_REDUCE : SCANBENCH_SCAN_INCLUSIVE;
    task.type = task.out_type = SCANBENCH_U32;
    task.max_n = 1 << 28;
    scanbench_plan *plan = nullptr;
    if (scanbench_prepare_cuda(static_cast<cudaStream_t>(call->queue), &task, &plan))
        return scanbench_fail(call, "%s", scanbench_error());
    call->state = plan;
    return 0;
}

int scanbench_launch(scanbench_call *call)
{
    scanbench_arrays arrays = {sizeof arrays, call->in, call->out, call->n};
    if (scanbench_apply(static_cast<scanbench_plan *>(call->state), &arrays))
        return scanbench_fail(call, "%s", scanbench_error());
    return 0;
}

void scanbench_teardown(scanbench_call *call)
{
    scanbench_free(static_cast<scanbench_plan *>(call->state));
}
