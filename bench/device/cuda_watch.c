// Keeps a user's program between the suite's own commands, whichever streams it uses.
#include "cuda_api.h"

#include "base/base.h"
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

status_t cuda_stop_streams(device_t *device, CUstream stream, bool stops_all, fault_t *fault)
{
    const char *doing = "running the kernels";
    TRY(cuda_check(cuda.cuEventRecord(device->stop, stream), doing, fault));
    if (stream != device->stream)
        TRY(cuda_check(cuda.cuStreamWaitEvent(device->stream, device->stop, 0), doing, fault));
    if (!stops_all)
        return STATUS_OK;
    if (has_context_events())
        return cuda_check(context_record_event(device->context, device->stop_of_all), doing, fault);
    TRY(cuda_check(cuda.cuCtxSynchronize(), doing, fault));
    return cuda_check(cuda.cuEventRecord(device->stop_of_all, device->stream), doing, fault);
}

// While `stop_of_all` waits, launches on the default stream take 1.5 to 3 us longer on an H100.
static bool can_spare_event(const watch_t *watch)
{
    return watch->uses_default_stream && !watch->uses_other_streams && has_context_events();
}

// Half of the held runs still have it, and the program cannot know which.
bool cuda_times_all_streams(watch_t *watch)
{
    return !watch->was_held || !can_spare_event(watch) || random_at((uint64_t)(seconds_now() * 1e9), 0) % 2;
}

// A program that keeps to one stream is timed by the same two events as all else. On an H100 or an H200,
// `stop_of_all` then comes under 2.5 us after `stop`, and 3 us at the least once the shortest kernel is on
// another stream.
status_t cuda_count_other_streams(device_t *device, watch_t *watch, bool stopped_all, timing_t *timing,
                                  fault_t *fault)
{
    const double usual_lag_us = 2.7;
    float milliseconds = 0;
    TRY(cuda_check(cuda.cuCtxSynchronize(), "running the kernels", fault));
    watch->was_held = timing->held;
    if (!stopped_all)
        return STATUS_OK;
    TRY(cuda_check(cuda.cuEventElapsedTime(&milliseconds, device->start, device->stop_of_all), "timing",
                   fault));
    bool lags = milliseconds * 1e3 > timing->microseconds + usual_lag_us;
    if (lags)
        timing->microseconds = milliseconds * 1e3;
    // Unless the queue was held, the lag may be the host's. One may be noise too, so the next run can undo
    // this.
    if (timing->held)
        watch->uses_other_streams = lags;
    timing->is_disturbed = timing->held && can_spare_event(watch);
    return STATUS_OK;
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
