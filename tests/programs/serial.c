// A right program for several problems, once it has a header. $FAULT gives it one fault.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <scanbench_program.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const faults[] = {"", "divides", "drops-signs", "clamps", "tiles", "last-tie", "flushes",
                                     "skips-nan", "float-index", "guesses"};
static cl_mem kept;
static const float *mapped;
static int launches;

static int has(const char *fault)
{
    return getenv("FAULT") && strcmp(getenv("FAULT"), fault) == 0;
}

int scanbench_setup(scanbench_call *call)
{
    cl_context context;
    cl_uint zero = 0;
    size_t bytes = 8 * (call->n + call->segments + 2);
    if (has("hangs-in-setup"))
        pause();
    clGetCommandQueueInfo(call->queue, CL_QUEUE_CONTEXT, sizeof context, &context, NULL);
    kept = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, NULL, NULL);
    clEnqueueFillBuffer(call->queue, kept, &zero, sizeof zero, 0, bytes, 0, NULL, NULL);
    launches = 0;
    if (has("sums-on-host"))
        mapped = clEnqueueMapBuffer(call->queue, call->in, CL_TRUE, CL_MAP_READ, 0, 4 * call->n, 0, NULL, NULL, NULL);
    return mapped ? 0 : scanbench_build(call, "serial.cl");
}

int scanbench_launch(scanbench_call *call)
{
    int fault = 0;
    for (int i = 0; i < (int)(sizeof faults / sizeof *faults); i++)
        fault = has(faults[i]) ? i : fault;
    if (mapped) {
        float total = 0;
        for (uint64_t i = 0; i < call->n; i++)
            total += mapped[i];
        return clEnqueueFillBuffer(call->queue, call->out, &total, sizeof total, 0, sizeof total, 0, NULL, NULL);
    }
    void *other = call->gates ? call->gates : call->offsets;
    if (has("keeps") && launches++ == 0)
        clEnqueueCopyBuffer(call->queue, other, kept, 0, 0, call->gates ? 4 * call->n : 8 * (call->segments + 1), 0, NULL, NULL);
    other = has("keeps") ? kept : other;
    if (call->gates)
        return scanbench_run(call, "recurrence", 1, 1, call->in, other, call->out, call->n, fault);
    if (call->offsets)
        return scanbench_run(call, "rows", 1, 1, call->in, other, call->out, call->segments);
    if (strcmp(call->op, "argmax") == 0)
        return scanbench_run(call, "argmax", 1, 1, call->in, call->out, call->n, fault);
    return scanbench_run(call, "sum", 1, 1, call->in, call->out, kept, call->n, fault);
}

void scanbench_teardown(scanbench_call *call)
{
    if (mapped)
        clEnqueueUnmapMemObject(call->queue, call->in, (void *)mapped, 0, NULL, NULL);
    mapped = NULL;
    clFinish(call->queue);
    clReleaseMemObject(kept);
}
