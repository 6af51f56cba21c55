#include "cuda_api.h"

#include <dlfcn.h>

cuda_driver_t cuda;

status_t cuda_check(CUresult result, const char *doing, fault_t *fault)
{
    if (result == CUDA_SUCCESS)
        return STATUS_OK;
    const char *name = NULL, *meaning = NULL;
    cuda.cuGetErrorName(result, &name);
    cuda.cuGetErrorString(result, &meaning);
    bool is_limit = result == CUDA_ERROR_OUT_OF_MEMORY || result == CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES ||
                    result == CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE;
    return FAIL(fault, is_limit ? STATUS_LIMIT : STATUS_DEVICE, "%s: %s (%s)", doing,
                meaning ? meaning : "unknown error", name ? name : "no name");
}

status_t cuda_start(fault_t *fault)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    if (!library)
        return FAIL(fault, STATUS_UNAVAILABLE, "no NVIDIA driver was found (%s)", dlerror());

#define SYMBOL(name) {QUOTED(name), &cuda.name},
    static const struct {
        const char *name;
        void *pointer;
    } symbols[] = {CUDA_FUNCTIONS(SYMBOL)};
    for (size_t i = 0; i < sizeof symbols / sizeof symbols[0]; i++)
        if (!load_symbol(library, symbols[i].name, symbols[i].pointer))
            return FAIL(fault, STATUS_UNAVAILABLE, "the NVIDIA driver is too old for CUDA %d: it lacks %s",
                        CUDA_VERSION / 1000, symbols[i].name);
    return cuda_check(cuda.cuInit(0), "starting the NVIDIA driver", fault);
}
