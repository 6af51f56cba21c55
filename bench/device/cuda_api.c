#include "cuda_api.h"

cuda_driver_t cuda;

status_t cuda_check(CUresult result, const char *doing, fault_t *fault)
{
    if (result == CUDA_SUCCESS)
        return STATUS_OK;
    const char *name = NULL, *meaning = NULL;
    cuda.cuGetErrorName(result, &name);
    cuda.cuGetErrorString(result, &meaning);
    bool is_limit = result == CUDA_ERROR_OUT_OF_MEMORY || result == CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES;
    return FAIL(fault, is_limit ? STATUS_LIMIT : STATUS_DEVICE, "%s: %s (%s)", doing,
                meaning ? meaning : "unknown error", name ? name : "no name");
}

static status_t load_driver(fault_t *fault)
{
#define SYMBOL(name) {QUOTED(name), &cuda.name},
    static const symbol_t symbols[] = {CUDA_FUNCTIONS(SYMBOL) SYMBOL(cuStreamGetCaptureInfo_v2){NULL, NULL}};
    TRY(load_library("libcuda.so.1", NULL, symbols, fault));
    return cuda_check(cuda.cuInit(0), "starting the NVIDIA driver", fault);
}

status_t cuda_start(fault_t *fault)
{
    static bool loaded;
    return load_once(load_driver, &loaded, fault);
}
