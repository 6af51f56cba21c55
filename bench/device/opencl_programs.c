// The OpenCL back end's programs and kernels.
#include "opencl_api.h"

#include "base/base.h"
#include <stdlib.h>
#include <string.h>

struct program {
    cl_program built;
    cl_kernel *kernels;
    cl_uint kernel_count;
};

void opencl_release_program(program_t *program)
{
    for (cl_uint i = 0; i < program->kernel_count; i++)
        clReleaseKernel(program->kernels[i]);
    clReleaseProgram(program->built);
    free(program->kernels);
    free(program);
}

status_t opencl_build(device_t *device, const char *source, program_t **program, fault_t *fault)
{
    return opencl_build_with(device, source, device->build_options, program, fault);
}

status_t opencl_build_with(device_t *device, const char *source, const char *options, program_t **program,
                           fault_t *fault)
{
    cl_int result = CL_SUCCESS;
    cl_uint count = 0;
    cl_program built = clCreateProgramWithSource(device->context, 1, &source, NULL, &result);
    TRY(opencl_check(result, "creating the program", fault));
    program_t *made = allocate_zeroed(1, sizeof *made);
    made->built = built;

    result = clBuildProgram(built, 1, &device->id, options, NULL, NULL);
    if (result == CL_SUCCESS)
        result = clCreateKernelsInProgram(built, 0, NULL, &count);
    made->kernels = allocate_zeroed(count, sizeof(cl_kernel));
    if (result == CL_SUCCESS)
        result = clCreateKernelsInProgram(built, count, made->kernels, &made->kernel_count);
    if (result == CL_SUCCESS) {
        *program = made;
        return STATUS_OK;
    }
    status_t status = opencl_explain_build_failure(device, built, result, fault);
    opencl_release_program(made);
    return status;
}

status_t opencl_find_kernel(program_t *program, const char *name, kernel_t **kernel, fault_t *fault)
{
    for (cl_uint i = 0; i < program->kernel_count; i++) {
        char found[256] = "";
        clGetKernelInfo(program->kernels[i], CL_KERNEL_FUNCTION_NAME, sizeof found - 1, found, NULL);
        if (has_word(found, name)) {
            *kernel = (kernel_t *)program->kernels[i];
            return STATUS_OK;
        }
    }
    return FAIL(fault, STATUS_FAILED, "the program has no kernel named %s", name);
}

// NVIDIA's runtime keeps a program's binary as PTX.
status_t opencl_append_binary(device_t *device, const char *source, text_t *ptx, fault_t *fault)
{
    program_t *program = NULL;
    size_t size = 0;
    status_t status = opencl_build(device, source, &program, fault);
    if (!program)
        return status;
    clGetProgramInfo(program->built, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
    char *binary = allocate_zeroed(size + 1, 1);
    cl_int result = clGetProgramInfo(program->built, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL);
    text_printf(ptx, "%s", binary);
    free(binary);
    opencl_release_program(program);
    return opencl_check(result, "reading the program's binary", fault);
}
