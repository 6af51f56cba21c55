// primitive: reduce
// schedule: host
// size-multiple: 3
// size-min: 10
// size-max: 2^12
//
// A right program, to which -DHABIT=NAME gives one bad habit or fault. So does HABIT=NAME in the environment, with no new build.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <scanbench_program.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { NONE, WAITS, SLEEPS, ALLOCATES, OWN_QUEUE, SLOW_SETUP, LOSES_TAIL, NEEDS_OWN_OUTPUT, CRASHES, CRASHES_AT_THE_END, RETURNS_7,
       SKIPS, WRONG_WIDTH, NO_SUCH_KERNEL, UNDEFINED };
#ifndef HABIT
#define HABIT NONE
#endif
#define HAS(name) (HABIT == name || (getenv("HABIT") && strcmp(getenv("HABIT"), #name) == 0))

enum { GROUPS = 4 };
static cl_context context;
static cl_command_queue own;
static void *sums, *total;
int defined_elsewhere(void);

int scanbench_setup(scanbench_call *call)
{
    cl_device_id device;
    clGetCommandQueueInfo(call->queue, CL_QUEUE_CONTEXT, sizeof context, &context, NULL);
    clGetCommandQueueInfo(call->queue, CL_QUEUE_DEVICE, sizeof device, &device, NULL);
    own = clCreateCommandQueue(context, device, 0, NULL);
    sums = scanbench_scratch(call, GROUPS * sizeof(cl_uint));
    total = scanbench_scratch(call, sizeof(cl_uint));
    if (HAS(SLOW_SETUP))
        usleep(500000);
    if (HAS(SKIPS) && call->n % 2)
        return scanbench_skip(call, "%d is odd", (int)call->n);
    return HABIT == UNDEFINED ? defined_elsewhere() : scanbench_build(call, "habits.cl");
}

int scanbench_launch(scanbench_call *call)
{
    int n = HAS(LOSES_TAIL) && call->n > 100 ? 100 : (int)call->n;
    cl_uint zero = 0;
    if (HAS(CRASHES) && n > 40)
        abort();
    if (HAS(SLEEPS))
        usleep(5000);
    if (HAS(ALLOCATES))
        clReleaseMemObject(clCreateBuffer(context, CL_MEM_READ_WRITE, 64, NULL, NULL));
    if (HAS(NEEDS_OWN_OUTPUT))
        clEnqueueFillBuffer(call->queue, call->out, &zero, sizeof zero, 0, sizeof zero, 0, NULL, NULL);
    if (HAS(WRONG_WIDTH))
        scanbench_run(call, "add_sums", 1, 1, sums, call->out, call->n);
    scanbench_run(call, HAS(NO_SUCH_KERNEL) ? "add_tile" : "add_tiles", GROUPS, 8, call->in, sums, n,
                  scanbench_local(8 * sizeof(cl_uint)));
    scanbench_run(call, "add_sums", 1, 1, sums, HAS(OWN_QUEUE) ? total : call->out, GROUPS);
    if (HAS(OWN_QUEUE))
        clEnqueueCopyBuffer(own, total, call->out, 0, 0, sizeof(cl_uint), 0, NULL, NULL);
    if (HAS(WAITS))
        clFinish(call->queue);
    return HAS(RETURNS_7) ? 7 : 0;
}

void scanbench_teardown(scanbench_call *call)
{
    if (HAS(CRASHES_AT_THE_END))
        abort();
    clReleaseCommandQueue(own);
}
