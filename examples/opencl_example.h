// What the OpenCL examples share: a queue on the first device, and buffers. Each function exits if it fails.
#ifndef OPENCL_EXAMPLE_H
#define OPENCL_EXAMPLE_H

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <scanbench.h>
#include <stdio.h>
#include <stdlib.h>

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;

static inline void check(scanbench_status status)
{
    if (status != SCANBENCH_OK) {
        fprintf(stderr, "%s\n", scanbench_error());
        exit(1);
    }
}

static inline void check_opencl(cl_int result)
{
    if (result != CL_SUCCESS) {
        fprintf(stderr, "OpenCL error %d\n", result);
        exit(1);
    }
}

static inline void open_queue(void)
{
    cl_platform_id platform;
    cl_int result;
    check_opencl(clGetPlatformIDs(1, &platform, NULL));
    check_opencl(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &result);
    check_opencl(result);
    queue = clCreateCommandQueue(context, device, 0, &result);
    check_opencl(result);
}

// `values` may be NULL.
static inline cl_mem new_buffer(void *values, size_t bytes)
{
    cl_int result;
    cl_mem buffer = clCreateBuffer(context, values ? CL_MEM_COPY_HOST_PTR : 0, bytes, values, &result);
    check_opencl(result);
    return buffer;
}

static inline void read_buffer(cl_mem buffer, void *values, size_t bytes)
{
    check_opencl(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, bytes, values, 0, NULL, NULL));
}

#endif
