#include "opencl_api.h"

#include "base/base.h"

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
