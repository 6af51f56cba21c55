#include "opencl_api.h"

#include "base/base.h"
#include "build_log.h"
#include <stdlib.h>

// clang-format off
#define KNOWN(code, status) {#code, code, status}
// clang-format on

status_t opencl_check(cl_int result, const char *doing, fault_t *fault)
{
    static const struct {
        const char *name;
        cl_int code;
        status_t status;
    } known[] = {
        KNOWN(CL_MEM_OBJECT_ALLOCATION_FAILURE, STATUS_LIMIT),
        KNOWN(CL_INVALID_BUFFER_SIZE, STATUS_LIMIT),
        KNOWN(CL_OUT_OF_HOST_MEMORY, STATUS_LIMIT),
        KNOWN(CL_INVALID_GLOBAL_WORK_SIZE, STATUS_LIMIT),
        KNOWN(CL_OUT_OF_RESOURCES, STATUS_DEVICE), // also how NVIDIA reports a bad access
        KNOWN(CL_DEVICE_NOT_AVAILABLE, STATUS_DEVICE),
        KNOWN(CL_INVALID_COMMAND_QUEUE, STATUS_DEVICE),
        KNOWN(CL_INVALID_WORK_GROUP_SIZE, STATUS_FAILED),
        KNOWN(CL_INVALID_KERNEL_ARGS, STATUS_FAILED),
        KNOWN(CL_INVALID_ARG_INDEX, STATUS_FAILED),
        KNOWN(CL_INVALID_ARG_SIZE, STATUS_FAILED),
        KNOWN(CL_INVALID_ARG_VALUE, STATUS_FAILED),
        KNOWN(CL_INVALID_KERNEL, STATUS_FAILED),
        KNOWN(CL_INVALID_MEM_OBJECT, STATUS_DEVICE),
        KNOWN(CL_INVALID_VALUE, STATUS_DEVICE),
    };
    if (result == CL_SUCCESS)
        return STATUS_OK;
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (known[i].code == result)
            return FAIL(fault, known[i].status, "%s: %s", doing, known[i].name);
    return FAIL(fault, STATUS_DEVICE, "%s: OpenCL error %d", doing, result);
}

status_t opencl_explain_build_failure(const device_t *device, cl_program built, cl_int result, fault_t *fault)
{
    size_t size = 0;
    clGetProgramBuildInfo(built, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = allocate_zeroed(size + 1, 1);
    clGetProgramBuildInfo(built, device->id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    size = 0;
    clGetProgramInfo(built, CL_PROGRAM_SOURCE, 0, NULL, &size);
    char *source = allocate_zeroed(size + 1, 1);
    clGetProgramInfo(built, CL_PROGRAM_SOURCE, size, source, NULL);
    text_t placed = {0};
    append_placed_log(trim(log), source, &placed);
    status_t status = placed.length ? refuse_build(placed.chars, fault)
                                    : FAIL(fault, STATUS_FAILED, "OpenCL error %d, with no log", result);
    text_free(&placed);
    free(source);
    free(log);
    return status;
}

static double kernel_figure(const device_t *device, const launch_t *launch, cl_kernel_work_group_info which)
{
    cl_ulong value = 0;
    cl_int result =
        clGetKernelWorkGroupInfo((cl_kernel)launch->kernel, device->id, which, sizeof value, &value, NULL);
    return result == CL_SUCCESS && !device->hides_kernel_memory ? (double)value : -1;
}

void opencl_describe_kernel(device_t *device, const launch_t *launch, resources_t *resources)
{
    *resources = (resources_t){kernel_figure(device, launch, CL_KERNEL_LOCAL_MEM_SIZE),
                               kernel_figure(device, launch, CL_KERNEL_PRIVATE_MEM_SIZE), -1,
                               kernel_figure(device, launch, QUERY_SPILL_MEM_SIZE_INTEL), -1};
}
