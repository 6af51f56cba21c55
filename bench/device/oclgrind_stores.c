#include "oclgrind_stores.h"

#include "base/base.h"
#include <stdlib.h>
#include <string.h>

bool oclgrind_seeks_uninitialised(void)
{
    return getenv("OCLGRIND_UNINITIALIZED") != NULL;
}

bool is_whole_buffer(cl_mem buffer, size_t bytes)
{
    cl_mem parent = NULL;
    size_t size = 0;
    clGetMemObjectInfo(buffer, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), &parent, NULL);
    clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, NULL);
    return !parent && bytes == size;
}

static cl_int store_by_kernel(const store_t *store, void *values)
{
    const char *source = "kernel void store(global uchar *to, ulong offset, global const uchar *from)"
                         "{ to[offset + get_global_id(0)] = from[get_global_id(0)]; }";
    static cl_context built_for;
    static cl_kernel kernel;
    cl_context context = NULL;
    clGetCommandQueueInfo(store->queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL);
    if (context != built_for) {
        cl_program program = clCreateProgramWithSource(built_for = context, 1, &source, NULL, NULL);
        clBuildProgram(program, 0, NULL, "", NULL, NULL);
        kernel = clCreateKernel(program, "store", NULL);
    }
    cl_mem from = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, store->bytes, values, NULL);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &store->buffer);
    clSetKernelArg(kernel, 1, sizeof(cl_ulong), &(cl_ulong){store->offset});
    clSetKernelArg(kernel, 2, sizeof(cl_mem), &from);
    return clEnqueueNDRangeKernel(store->queue, kernel, 1, NULL, &store->bytes, NULL, 0, NULL, store->event);
}

static void wait_for_turn(const store_t *store)
{
    if (store->wait_count > 0)
        clWaitForEvents(store->wait_count, store->waits);
    clFinish(store->queue);
}

cl_int store_pattern(const store_t *store, const void *pattern, size_t pattern_bytes)
{
    if (!pattern || pattern_bytes == 0)
        return CL_INVALID_VALUE;
    wait_for_turn(store);
    char *values = allocate_zeroed(store->bytes, 1);
    for (size_t i = 0; i < store->bytes; i++)
        values[i] = ((const char *)pattern)[i % pattern_bytes];
    cl_int result = is_whole_buffer(store->buffer, store->bytes)
                        ? clEnqueueWriteBuffer(store->queue, store->buffer, CL_TRUE, store->offset,
                                               store->bytes, values, 0, NULL, store->event)
                        : store_by_kernel(store, values);
    free(values);
    return result == CL_SUCCESS ? clFinish(store->queue) : result;
}

cl_int store_copy(const store_t *store, cl_mem from, size_t offset)
{
    wait_for_turn(store);
    char *values = allocate_zeroed(store->bytes, 1);
    cl_int result =
        clEnqueueReadBuffer(store->queue, from, CL_TRUE, offset, store->bytes, values, 0, NULL, NULL);
    if (result == CL_SUCCESS)
        result = store_pattern(store, values, store->bytes);
    free(values);
    return result;
}

void store_own_bytes(cl_context context, cl_mem buffer, size_t bytes)
{
    cl_device_id device = NULL;
    clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof(cl_device_id), &device, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    store_copy(&(store_t){queue, buffer, .bytes = bytes}, buffer, 0);
    clReleaseCommandQueue(queue);
}
