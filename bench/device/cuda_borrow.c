// The CUDA back end on a caller's own stream.
#include "cuda_api.h"

#include "base/base.h"

status_t cuda_borrow(void *stream, device_facts_t *facts, device_t **device, fault_t *fault)
{
    device_t borrowed = {.stream = stream, .is_borrowed = true};
    TRY(cuda_start(fault));
    if (cuda.cuStreamGetCtx(stream, &borrowed.context) != CUDA_SUCCESS)
        return FAIL(fault, STATUS_USAGE,
                    "the stream has no context; for the default stream, call cudaSetDevice first");
    TRY(cuda_enter(&borrowed, fault));
    CUresult found = cuda.cuCtxGetDevice(&borrowed.card);
    cuda_leave(&borrowed);
    TRY(cuda_check(found, "finding the stream's device", fault));
    *facts = (device_facts_t){.backend = BACKEND_CUDA, .index = (unsigned)borrowed.card};
    TRY(cuda_describe(facts, fault));
    borrowed.facts = *facts;
    *device = allocate_zeroed(1, sizeof borrowed);
    **device = borrowed;
    return STATUS_OK;
}

status_t cuda_enter(device_t *device, fault_t *fault)
{
    TRY(cuda_check(cuda.cuCtxPushCurrent(device->context), "entering the stream's context", fault));
    CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
    cuda.cuStreamIsCapturing(device->stream, &capture);
    if (capture == CU_STREAM_CAPTURE_STATUS_NONE)
        return STATUS_OK;
    cuda_leave(device);
    return FAIL(fault, STATUS_LIMIT,
                "the stream is being captured; each run has a number of its own, which a graph would repeat");
}

void cuda_leave(device_t *device)
{
    CUcontext left = device->context;
    cuda.cuCtxPopCurrent(&left);
}

status_t cuda_locate(place_t place, uint64_t bytes, place_t *located, fault_t *fault)
{
    (void)bytes;
    *located = (place_t){NULL, address_of(place)};
    if ((uintptr_t)place.buffer % 16 != 0)
        return FAIL(fault, STATUS_USAGE,
                    "it is not aligned to 16 bytes; pass the start of the allocation, and give the problem "
                    "an offset");
    return STATUS_OK;
}
