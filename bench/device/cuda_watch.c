// Keeps a user's program between the suite's own commands, whichever streams it uses.
#include "cuda_api.h"

#include <dlfcn.h>

// Drivers have these from CUDA 12.5 on, and older headers do not declare them.
static CUresult (*context_wait_event)(CUcontext context, CUevent event);
static CUresult (*context_record_event)(CUcontext context, CUevent event);

static bool has_context_events(void)
{
    static void *driver;
    if (!driver && (driver = dlopen("libcuda.so.1", RTLD_NOW))) {
        load_symbol(driver, "cuCtxWaitEvent", &context_wait_event);
        load_symbol(driver, "cuCtxRecordEvent", &context_record_event);
    }
    return context_wait_event && context_record_event;
}

// With an older driver the host waits instead, which the timer then reports.
status_t cuda_start_all_streams(device_t *device, CUstream stream, fault_t *fault)
{
    const char *doing = "running the kernels";
    TRY(cuda_check(cuda.cuEventRecord(device->start, device->stream), doing, fault));
    if (stream != device->stream) {
        TRY(cuda_check(cuda.cuStreamWaitEvent(stream, device->start, 0), doing, fault));
        TRY(cuda_check(cuda.cuEventRecord(device->start, stream), doing, fault));
    }
    return cuda_check(has_context_events() ? context_wait_event(device->context, device->start)
                                           : cuda.cuStreamSynchronize(stream),
                      doing, fault);
}

status_t cuda_stop_all_streams(device_t *device, CUstream stream, fault_t *fault)
{
    const char *doing = "running the kernels";
    TRY(cuda_check(cuda.cuEventRecord(device->stop, stream), doing, fault));
    if (stream != device->stream)
        TRY(cuda_check(cuda.cuStreamWaitEvent(device->stream, device->stop, 0), doing, fault));
    if (has_context_events())
        return cuda_check(context_record_event(device->context, device->stop_of_all), doing, fault);
    TRY(cuda_check(cuda.cuCtxSynchronize(), doing, fault));
    return cuda_check(cuda.cuEventRecord(device->stop_of_all, device->stream), doing, fault);
}

// The driver numbers a process's allocations in order, so one of our own shows how many came before it.
uint64_t cuda_count_allocations(device_t *device)
{
    (void)device;
    static uint64_t ours;
    CUdeviceptr probe = 0;
    unsigned long long number = 0;
    if (cuda.cuMemAlloc(&probe, 1) != CUDA_SUCCESS)
        return 0;
    cuda.cuPointerGetAttribute(&number, CU_POINTER_ATTRIBUTE_BUFFER_ID, probe);
    cuda.cuMemFree(probe);
    return number - ++ours;
}
