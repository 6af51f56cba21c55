// The CUDA driver and NVRTC, loaded at run time so that the program starts on a machine that has neither.
#ifndef SCANBENCH_CUDA_API_H
#define SCANBENCH_CUDA_API_H

#include "backends.h"
#include <cuda.h>

// cuda.h renames many functions, as cuMemAlloc to cuMemAlloc_v2. The names expand wherever they are used,
// so the field, its type and the symbol always agree.
// clang-format off
#define CUDA_FUNCTIONS(X) \
    X(cuInit) X(cuDriverGetVersion) X(cuGetErrorName) X(cuGetErrorString) X(cuDeviceGetCount) \
    X(cuDeviceGet) X(cuDeviceGetName) X(cuDeviceGetUuid) X(cuDeviceGetAttribute) X(cuDeviceTotalMem) \
    X(cuDevicePrimaryCtxRetain) X(cuDevicePrimaryCtxRelease) X(cuCtxSetCurrent) X(cuStreamCreate) \
    X(cuStreamDestroy) X(cuStreamSynchronize) X(cuEventCreate) X(cuEventDestroy) X(cuEventRecord) \
    X(cuEventQuery) X(cuEventElapsedTime) X(cuMemAlloc) X(cuMemFree) X(cuMemAllocHost) X(cuMemFreeHost) \
    X(cuMemcpyHtoDAsync) X(cuMemcpyDtoHAsync) X(cuMemcpyDtoDAsync) X(cuMemsetD8Async) X(cuModuleLoadData) \
    X(cuModuleUnload) X(cuModuleGetFunction) X(cuFuncGetAttribute) X(cuFuncSetAttribute) X(cuLaunchKernel) \
    X(cuOccupancyMaxActiveBlocksPerMultiprocessor) X(cuCtxGetCurrent) \
    X(cuCtxPushCurrent) X(cuCtxPopCurrent) X(cuCtxGetDevice) X(cuStreamGetCtx) X(cuPointerGetAttributes) \
    X(cuCtxSynchronize) X(cuStreamWaitEvent) X(cuPointerGetAttribute) X(cuLaunchKernelEx) \
    X(cuThreadExchangeStreamCaptureMode)
// clang-format on

#define FUNCTION_POINTER(name) __typeof__(name) *(name);
#define QUOTED(name) #name

typedef struct {
    CUDA_FUNCTIONS(FUNCTION_POINTER)
    // Toolkits declare this with different parameters, but every driver has this form.
    CUresult (*cuStreamGetCaptureInfo_v2)(CUstream stream, CUstreamCaptureStatus *status, cuuint64_t *id,
                                          void *graph, void *nodes, void *count);
} cuda_driver_t;

// Valid once cuda_start has succeeded.
extern cuda_driver_t cuda;

struct device {
    CUdevice card;
    CUcontext context;
    CUstream stream;
    CUevent start, stop, stop_of_all;
    void *pinned;
    device_facts_t facts;
    CUevent last_call; // on the per-thread stream, which is another one in each thread; else NULL
    bool is_borrowed, is_green;
};

static inline CUdeviceptr address_of(place_t place)
{
    return (uintptr_t)place.buffer + place.offset;
}

status_t cuda_start(fault_t *fault);
status_t cuda_check(CUresult result, const char *doing, fault_t *fault);
status_t cuda_list(device_list_t *list, fault_t *fault);
// Fills in the facts of the card with their index, but for the versions.
status_t cuda_describe(device_facts_t *facts, fault_t *fault);

// As in backend_t.
status_t cuda_borrow(void *stream, device_facts_t *facts, device_t **device, fault_t *fault);
status_t cuda_enter(device_t *device, fault_t *fault);
void cuda_leave(device_t *device);
status_t cuda_locate(device_t *device, place_t place, uint64_t bytes, bool is_written, place_t *located,
                     fault_t *fault);
uint64_t cuda_find_capture(device_t *device);
uint64_t cuda_count_allocations(device_t *device);

// Records the device's `start` on the stream, behind the device's own work and ahead of all later work, on
// any stream.
status_t cuda_start_all_streams(device_t *device, CUstream stream, fault_t *fault);
// Records `stop` on the stream. With `stops_all`, `stop_of_all` follows, behind all earlier work on any.
status_t cuda_stop_streams(device_t *device, CUstream stream, bool stops_all, fault_t *fault);
// Whether the next timed run should have that second event.
bool cuda_times_all_streams(watch_t *watch);
// Waits for all streams, and adds to a run's time what was seen of the others.
status_t cuda_count_other_streams(device_t *device, watch_t *watch, bool stopped_all, timing_t *timing,
                                  fault_t *fault);

status_t nvrtc_describe(char *version, size_t size, fault_t *fault);
// STATUS_UNAVAILABLE, naming both versions, if the driver is too old for NVRTC's machine code, or for its
// PTX.
status_t nvrtc_check_driver(bool for_ptx, fault_t *fault);
status_t cuda_write_ptx(const device_facts_t *facts, const char *source, text_t *ptx, fault_t *fault);

#endif
