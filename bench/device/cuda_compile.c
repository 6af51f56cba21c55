// Compiles kernels with NVRTC.
#include "cuda_api.h"

#include "scanbench/base.h"
#include <dlfcn.h>
#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>

// clang-format off
#define NVRTC_FUNCTIONS(X) \
    X(nvrtcVersion) X(nvrtcGetErrorString) X(nvrtcGetNumSupportedArchs) X(nvrtcGetSupportedArchs) \
    X(nvrtcCreateProgram) X(nvrtcDestroyProgram) X(nvrtcCompileProgram) X(nvrtcGetProgramLogSize) \
    X(nvrtcGetProgramLog) X(nvrtcGetCUBINSize) X(nvrtcGetCUBIN) X(nvrtcGetPTXSize) X(nvrtcGetPTX)
// clang-format on

static struct {
    NVRTC_FUNCTIONS(FUNCTION_POINTER)
} nvrtc;

static status_t load_nvrtc(fault_t *fault)
{
    void *library = dlopen(NVRTC_NAME, RTLD_NOW);
    if (!library)
        library = dlopen(NVRTC_FOLDER "/" NVRTC_NAME, RTLD_NOW);
    if (!library)
        return FAIL(fault, STATUS_UNAVAILABLE,
                    "the CUDA toolkit's %s was not found; add its folder to LD_LIBRARY_PATH", NVRTC_NAME);
    size_t missing = 0;
#define LOAD(name) missing += !load_symbol(library, #name, &nvrtc.name);
    NVRTC_FUNCTIONS(LOAD)
    return missing ? FAIL(fault, STATUS_UNAVAILABLE, "%s is too old", NVRTC_NAME) : STATUS_OK;
}

status_t nvrtc_describe(char *version, size_t size, fault_t *fault)
{
    int major = 0, minor = 0;
    TRY(load_nvrtc(fault));
    nvrtc.nvrtcVersion(&major, &minor);
    snprintf(version, size, "NVRTC %d.%d", major, minor);
    return STATUS_OK;
}

// The newest architecture that NVRTC knows and the card can run; 0 when the card is too old.
static unsigned nearest_arch(unsigned card)
{
    int count = 0;
    nvrtc.nvrtcGetNumSupportedArchs(&count);
    int *known = allocate_zeroed((size_t)count, sizeof *known);
    nvrtc.nvrtcGetSupportedArchs(known);
    unsigned nearest = 0;
    for (int i = 0; i < count; i++)
        if ((unsigned)known[i] <= card && (unsigned)known[i] > nearest)
            nearest = (unsigned)known[i];
    free(known);
    return nearest;
}

static status_t explain_failure(nvrtcProgram program, nvrtcResult result, fault_t *fault)
{
    size_t size = 0;
    nvrtc.nvrtcGetProgramLogSize(program, &size);
    char *log = allocate_zeroed(size + 1, 1);
    nvrtc.nvrtcGetProgramLog(program, log);
    fault_describe(fault, "the kernel did not build: %s", *log ? log : nvrtc.nvrtcGetErrorString(result));
    free(log);
    return STATUS_FAILED;
}

status_t cuda_compile(const char *source, unsigned arch, cuda_image_t *image, fault_t *fault)
{
    TRY(load_nvrtc(fault));
    unsigned target = nearest_arch(arch);
    if (target == 0)
        return FAIL(fault, STATUS_LIMIT, "%s no longer compiles for sm_%u", NVRTC_NAME, arch);
    bool native = target == arch;
    char option[48];
    snprintf(option, sizeof option, "--gpu-architecture=%s_%u", native ? "sm" : "compute", target);
    const char *options[] = {option, "--disable-warnings"};

    nvrtcProgram program = NULL;
    nvrtcResult result = nvrtc.nvrtcCreateProgram(&program, source, "kernel.cu", 0, NULL, NULL);
    if (result != NVRTC_SUCCESS)
        return FAIL(fault, STATUS_FAILED, "NVRTC: %s", nvrtc.nvrtcGetErrorString(result));
    result = nvrtc.nvrtcCompileProgram(program, COUNT_OF(options), options);
    status_t status = result == NVRTC_SUCCESS ? STATUS_OK : explain_failure(program, result, fault);
    if (status == STATUS_OK) {
        (native ? nvrtc.nvrtcGetCUBINSize : nvrtc.nvrtcGetPTXSize)(program, &image->size);
        image->bytes = allocate_zeroed(image->size, 1);
        (native ? nvrtc.nvrtcGetCUBIN : nvrtc.nvrtcGetPTX)(program, image->bytes);
    }
    nvrtc.nvrtcDestroyProgram(&program);
    return status;
}
