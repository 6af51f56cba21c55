// The OpenCL back end's programs and kernels.
#include "opencl_api.h"

#include "base/base.h"
#include "base/cache.h"
#include <pthread.h>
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

// Takes over `built`, which is made from source or from a binary.
static status_t finish_build(device_t *device, cl_program built, const char *options, program_t **program,
                             fault_t *fault)
{
    cl_uint count = 0;
    program_t *made = allocate_zeroed(1, sizeof *made);
    made->built = built;

    cl_int result = clBuildProgram(built, 1, &device->id, options, NULL, NULL);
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

status_t opencl_build_with(device_t *device, const char *source, const char *options, program_t **program,
                           fault_t *fault)
{
    cl_int result = CL_SUCCESS;
    cl_program built = clCreateProgramWithSource(device->context, 1, &source, NULL, &result);
    TRY(opencl_check(result, "creating the program", fault));
    return finish_build(device, built, options, program, fault);
}

// A caller's context may have other devices, each with a place in the program's lists.
static cl_int append_binary(const device_t *device, cl_program built, text_t *binary)
{
    cl_device_id ids[MAX_DEVICES] = {0};
    size_t sizes[MAX_DEVICES] = {0}, ids_size = 0, own = 0;
    char *binaries[MAX_DEVICES] = {0};
    cl_int result = clGetProgramInfo(built, CL_PROGRAM_DEVICES, sizeof ids, ids, &ids_size);
    if (result != CL_SUCCESS)
        return result;
    size_t count = ids_size / sizeof(cl_device_id);
    while (own + 1 < count && ids[own] != device->id)
        own++;
    clGetProgramInfo(built, CL_PROGRAM_BINARY_SIZES, count * sizeof *sizes, sizes, NULL);
    binaries[own] = allocate_zeroed(sizes[own], 1);
    result = clGetProgramInfo(built, CL_PROGRAM_BINARIES, count * sizeof *binaries, binaries, NULL);
    text_append(binary, binaries[own], sizes[own]);
    free(binaries[own]);
    return result;
}

static bool build_kept(device_t *device, const char *key, const char *options, program_t **program)
{
    text_t binary = {0};
    if (!cache_read(key, &binary))
        return false;
    const unsigned char *bytes = (const unsigned char *)binary.chars;
    cl_program built =
        clCreateProgramWithBinary(device->context, 1, &device->id, &binary.length, &bytes, NULL, NULL);
    text_free(&binary);
    fault_t unused;
    return built && finish_build(device, built, options, program, &unused) == STATUS_OK;
}

static void identify_compiler(cl_device_id id, text_t *key)
{
    static const cl_device_info queries[] = {CL_DEVICE_NAME, CL_DEVICE_VERSION, CL_DRIVER_VERSION};
    cl_platform_id platform = NULL;
    char answer[1024] = "";
    clGetDeviceInfo(id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
    clGetPlatformInfo(platform, CL_PLATFORM_VERSION, sizeof answer - 1, answer, NULL);
    text_printf(key, "%s\n", answer);
    for (size_t i = 0; i < COUNT_OF(queries); i++)
        if (clGetDeviceInfo(id, queries[i], sizeof answer - 1, answer, NULL) == CL_SUCCESS)
            text_printf(key, "%s\n", answer);
}

// Oclgrind quotes the source in its findings, and its programs share one context of LLVM's, with no lock.
static status_t build_for_oclgrind(device_t *device, const char *source, program_t **program, fault_t *fault)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    void (*callers_handler)(void) = on_no_memory;
    on_no_memory = NULL; // a jump would keep the lock
    pthread_mutex_lock(&lock);
    status_t status = opencl_build_with(device, source, device->build_options, program, fault);
    pthread_mutex_unlock(&lock);
    on_no_memory = callers_handler;
    return status;
}

// Only the host's definitions count, which come before the first file's text.
static void write_options(const device_t *device, const char *source, text_t *options)
{
    static const char definition[] = "#define " REGISTER_LIMIT_NAME " ";
    const char *limit = strstr(source, definition), *files = strstr(source, "#line ");
    text_add(options, device->build_options);
    if (limit && files && limit < files)
        text_printf(options, " -DBUILT_WITH_REGISTER_LIMIT -cl-nv-maxrregcount=%lu",
                    strtoul(limit + strlen(definition), NULL, 10));
}

status_t opencl_build(device_t *device, const char *source, program_t **program, fault_t *fault)
{
    text_t key = {0}, binary = {0}, options = {0};
    write_options(device, source, &options);
    identify_compiler(device->id, &key);
    bool is_oclgrind = strstr(key.chars, "Oclgrind") != NULL;
    bool may_keep = !device->keeps_no_binaries && !reads_other_files(source);
    text_printf(&key, "%s\n%s", options.chars, source);
    status_t status = STATUS_OK;
    if (is_oclgrind) {
        status = build_for_oclgrind(device, source, program, fault);
    } else if (!may_keep || !build_kept(device, key.chars, options.chars, program)) {
        *program = NULL;
        status = opencl_build_with(device, source, options.chars, program, fault);
        if (may_keep && *program && append_binary(device, (*program)->built, &binary) == CL_SUCCESS)
            cache_write(key.chars, binary.chars, binary.length);
    }
    text_free(&key);
    text_free(&binary);
    text_free(&options);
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
    text_t binary = {0};
    status_t status = opencl_build(device, source, &program, fault);
    if (!program)
        return status;
    cl_int result = append_binary(device, program->built, &binary);
    text_add(ptx, text_chars(&binary));
    text_free(&binary);
    opencl_release_program(program);
    return opencl_check(result, "reading the program's binary", fault);
}
