// Lets an OpenCL device pass for an integrated GPU. The real runtime answers, and this alters its replies.
#ifndef SCANBENCH_TESTS_PASSING_FOR_GPU_H
#define SCANBENCH_TESTS_PASSING_FOR_GPU_H

#include "device/opencl_api.h"

#include <dlfcn.h>

static bool passes_for_gpu;

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t size, void *value, size_t *size_ret)
{
    __typeof__(clGetDeviceInfo) *real = NULL;
    load_symbol(RTLD_NEXT, "clGetDeviceInfo", &real);
    cl_int result = real(device, name, size, value, size_ret);
    if (passes_for_gpu && name == CL_DEVICE_TYPE && value)
        *(cl_device_type *)value = CL_DEVICE_TYPE_GPU;
    if (passes_for_gpu && name == CL_DEVICE_HOST_UNIFIED_MEMORY && value)
        *(cl_bool *)value = CL_TRUE;
    return result;
}

#endif
