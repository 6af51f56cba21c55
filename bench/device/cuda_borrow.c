// The CUDA back end on a caller's own stream.
#include "cuda_api.h"

#include "base/base.h"
#include <dlfcn.h>
#include <inttypes.h>

// A green context is a part of the card's primary one, whose memory it shares. They came with CUDA 12.4.
static bool is_green(CUstream stream)
{
    CUresult (*find_green)(CUstream stream, void **context) = NULL;
    void *driver = dlopen("libcuda.so.1", RTLD_NOW), *context = NULL;
    if (load_symbol(driver, "cuStreamGetGreenCtx", &find_green))
        find_green(stream, &context);
    dlclose(driver);
    return context != NULL;
}

static status_t describe_stream(device_t *device, fault_t *fault)
{
    device->is_green = is_green(device->stream);
    TRY(cuda_check(cuda.cuCtxGetDevice(&device->card), "finding the stream's device", fault));
    device->facts = (device_facts_t){.backend = BACKEND_CUDA, .index = (unsigned)device->card};
    TRY(cuda_describe(&device->facts, fault));
    if (device->stream != CU_STREAM_PER_THREAD)
        return STATUS_OK;
    return cuda_check(cuda.cuEventCreate(&device->last_call, CU_EVENT_DISABLE_TIMING), "making an event",
                      fault);
}

status_t cuda_borrow(void *stream, device_facts_t *facts, device_t **device, fault_t *fault)
{
    device_t borrowed = {.stream = stream, .is_borrowed = true};
    TRY(cuda_start(fault));
    TRY(nvrtc_check_driver(false, fault));
    uint64_t capture = cuda_find_capture(&borrowed);
    if (capture)
        return FAIL(fault, STATUS_LIMIT, "%s is being captured; prepare the plan before that begins",
                    capture == CAPTURE_ELSEWHERE ? "a stream that the default one waits for" : "the stream");
    if (cuda.cuStreamGetCtx(stream, &borrowed.context) != CUDA_SUCCESS)
        return FAIL(fault, STATUS_USAGE,
                    "the stream has no context; for the default stream, call cudaSetDevice first");
    *device = allocate_zeroed(1, sizeof borrowed);
    **device = borrowed;
    TRY(cuda_enter(*device, fault));
    status_t status = describe_stream(*device, fault);
    cuda_leave(*device);
    *facts = (*device)->facts;
    return status;
}

// In CUDA's default mode, to allocate or wait in any thread spoils every capture that is under way.
static _Thread_local CUstreamCaptureMode callers_mode;
static _Thread_local unsigned depth;

// A graph's place among the calls is the caller's to set, by where it is launched.
static bool orders_calls(device_t *device)
{
    return device->last_call && !cuda_find_capture(device);
}

status_t cuda_enter(device_t *device, fault_t *fault)
{
    TRY(cuda_check(cuda.cuCtxPushCurrent(device->context), "entering the stream's context", fault));
    if (depth++ == 0) {
        callers_mode = CU_STREAM_CAPTURE_MODE_RELAXED;
        cuda.cuThreadExchangeStreamCaptureMode(&callers_mode);
    }
    if (orders_calls(device))
        cuda.cuStreamWaitEvent(device->stream, device->last_call, 0);
    return STATUS_OK;
}

void cuda_leave(device_t *device)
{
    CUcontext left = device->context;
    if (orders_calls(device))
        cuda.cuEventRecord(device->last_call, device->stream);
    if (--depth == 0)
        cuda.cuThreadExchangeStreamCaptureMode(&callers_mode);
    cuda.cuCtxPopCurrent(&left);
}

uint64_t cuda_find_capture(device_t *device)
{
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    cuuint64_t id = 0;
    if (cuda.cuStreamGetCaptureInfo_v2(device->stream, &status, &id, NULL, NULL, NULL) ==
        CUDA_ERROR_STREAM_CAPTURE_IMPLICIT)
        return CAPTURE_ELSEWHERE;
    return status == CU_STREAM_CAPTURE_STATUS_NONE ? 0 : id + 1;
}

// All zero for an address that CUDA does not know.
typedef struct {
    CUdeviceptr start;
    size_t bytes;
    unsigned access, kind, is_managed; // the first is the card's, whatever the context
    CUdevice card;
    CUcontext context; // NULL for a pool's memory, and for a range that the caller has mapped
    CUmemoryPool pool;
} allocation_t;

static allocation_t allocation_at(CUdeviceptr address)
{
    allocation_t found = {0};
    CUpointer_attribute names[] = {
        CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE,
        CU_POINTER_ATTRIBUTE_ACCESS_FLAGS,     CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
        CU_POINTER_ATTRIBUTE_IS_MANAGED,       CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
        CU_POINTER_ATTRIBUTE_CONTEXT,          CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE};
    void *values[] = {&found.start,      &found.bytes, &found.access,  &found.kind,
                      &found.is_managed, &found.card,  &found.context, &found.pool};
    cuda.cuPointerGetAttributes(COUNT_OF(names), names, values, address);
    return found;
}

static bool is_mapped(CUdeviceptr address)
{
    unsigned mapped = 0;
    cuda.cuPointerGetAttribute(&mapped, CU_POINTER_ATTRIBUTE_MAPPED, address);
    return mapped;
}

// A graph's own memory is not there until it runs, and some machines let a kernel read any of the host's.
static bool may_be_unknown(device_t *device)
{
    int reads_host = 0;
    cuda.cuDeviceGetAttribute(&reads_host, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, device->card);
    return reads_host || cuda_find_capture(device);
}

// All contexts share pinned and managed memory, and another card's serves once peer access is on.
static bool is_foreign(const device_t *device, const allocation_t *found)
{
    if (found->access == CU_POINTER_ATTRIBUTE_ACCESS_FLAG_NONE)
        return true;
    return found->context && found->context != device->context && !device->is_green &&
           found->card == device->card && found->kind == CU_MEMORYTYPE_DEVICE && !found->is_managed;
}

status_t cuda_locate(device_t *device, place_t place, uint64_t bytes, bool is_written, place_t *located,
                     fault_t *fault)
{
    CUdeviceptr pointer = (uintptr_t)place.buffer, end = address_of(place) + bytes;
    allocation_t found = allocation_at(pointer);
    *located = (place_t){NULL, address_of(place)};
    if (found.bytes == 0)
        return may_be_unknown(device) ? STATUS_OK
                                      : FAIL(fault, STATUS_USAGE, "it is not memory that CUDA has allocated");
    // The range is then all that the caller has reserved. Such ranges side by side make one array.
    bool is_reserved = !found.context && !found.pool;
    if (is_reserved && !(is_mapped(address_of(place)) && is_mapped(end - 1)))
        return FAIL(fault, STATUS_USAGE, "the call needs %" PRIu64 " bytes, and not all of them are mapped",
                    place.offset + bytes);
    if (is_foreign(device, &found))
        return FAIL(fault, STATUS_USAGE, "it is of another context than the stream");
    if (is_written && found.access == CU_POINTER_ATTRIBUTE_ACCESS_FLAG_READ)
        return FAIL(fault, STATUS_USAGE, "it is read-only");
    if (!is_reserved && end > found.start + found.bytes)
        return FAIL(fault, STATUS_USAGE, "it has %" PRIu64 " bytes, and the call needs %" PRIu64,
                    (uint64_t)(found.start + found.bytes - pointer), place.offset + bytes);
    return STATUS_OK;
}
