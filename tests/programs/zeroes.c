// primitive: reduce
// schedule: host
// size-min: 1
// in-place: no
//
// Has a buffer of its own with four sums, of which the host sets the last COUNT to 0 in the way that -DWAY names.
// The kernels write the first two. It is right with a COUNT of 2.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <scanbench_program.h>
#include <string.h>

enum { FILL, WRITE, COPY, MAP, HOST_MEMORY };
#ifndef COUNT
#define COUNT 2
#endif

static cl_uint zeros[4];
static cl_context context;

int scanbench_setup(scanbench_call *call)
{
    clGetCommandQueueInfo(call->queue, CL_QUEUE_CONTEXT, sizeof context, &context, NULL);
    clReleaseMemObject(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 4, zeros, NULL));
    return scanbench_build(call, "habits.cl");
}

int scanbench_launch(scanbench_call *call)
{
    cl_uint on_host[4] = {0};
    size_t bytes = COUNT * sizeof(cl_uint), offset = sizeof zeros - bytes;
    cl_mem sums = clCreateBuffer(context, WAY == HOST_MEMORY ? CL_MEM_USE_HOST_PTR : 0, sizeof zeros,
                                 WAY == HOST_MEMORY ? on_host : NULL, NULL);
    cl_mem source = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof zeros, zeros, NULL);
    scanbench_run(call, "add_tiles", 2, 8, call->in, sums, (int)call->n, scanbench_local(8 * sizeof(cl_uint)));
    if (WAY == FILL)
        clEnqueueFillBuffer(call->queue, sums, zeros, sizeof(cl_uint), offset, bytes, 0, NULL, NULL);
    if (WAY == WRITE)
        clEnqueueWriteBuffer(call->queue, sums, CL_FALSE, offset, bytes, zeros, 0, NULL, NULL);
    if (WAY == COPY)
        clEnqueueCopyBuffer(call->queue, source, sums, 0, offset, bytes, 0, NULL, NULL);
    if (WAY == MAP) {
        void *mapped = clEnqueueMapBuffer(call->queue, sums, CL_TRUE, CL_MAP_WRITE, offset, bytes, 0, NULL, NULL, NULL);
        memset(mapped, 0, bytes);
        clEnqueueUnmapMemObject(call->queue, sums, mapped, 0, NULL, NULL);
    }
    scanbench_run(call, "add_sums", 1, 1, sums, call->out, 4);
    clFinish(call->queue);
    clReleaseMemObject(source);
    return clReleaseMemObject(sums);
}
