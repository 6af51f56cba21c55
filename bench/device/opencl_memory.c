// The OpenCL back end's buffers.
#include "opencl_api.h"

#include "base/base.h"
#include <string.h>

static void drop_view(view_t *view)
{
    if (view->memory)
        clReleaseMemObject(view->memory);
    *view = (view_t){0};
}

// Views are kept, so that making one is no part of a case's time.
status_t opencl_view(device_t *device, place_t place, uint64_t bytes, cl_mem *memory, fault_t *fault)
{
    *memory = memory_of(place);
    if (place.offset == 0)
        return STATUS_OK;
    view_t *view = device->views;
    while (view < device->views + MAX_VIEWS &&
           (view->of.buffer != place.buffer || view->of.offset != place.offset || view->bytes != bytes))
        view++;
    if (view == device->views + MAX_VIEWS) {
        view = &device->views[device->views_made++ % MAX_VIEWS];
        drop_view(view);
        size_t size = 0;
        cl_int result = clGetMemObjectInfo(memory_of(place), CL_MEM_SIZE, sizeof size, &size, NULL);
        cl_buffer_region region = {place.offset, bytes ? bytes : size - place.offset};
        if (result == CL_SUCCESS)
            view->memory =
                clCreateSubBuffer(memory_of(place), 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &result);
        TRY(opencl_check(result, "making a sub-buffer", fault));
        view->of = place;
        view->bytes = bytes;
    }
    *memory = view->memory;
    return STATUS_OK;
}

status_t opencl_allocate(device_t *device, uint64_t bytes, buffer_t **buffer, fault_t *fault)
{
    cl_int result = CL_SUCCESS;
    *buffer = (buffer_t *)clCreateBuffer(device->context, CL_MEM_READ_WRITE, bytes, NULL, &result);
    return opencl_check(result, "allocating device memory", fault);
}

void opencl_release(device_t *device, buffer_t *buffer)
{
    for (view_t *view = device->views; view < device->views + MAX_VIEWS; view++)
        if (view->of.buffer == buffer)
            drop_view(view);
    clReleaseMemObject((cl_mem)buffer);
}

status_t opencl_pin(device_t *device, uint64_t bytes, void **memory, fault_t *fault)
{
    cl_int result = CL_SUCCESS;
    device->pinned = clCreateBuffer(device->context, CL_MEM_ALLOC_HOST_PTR, bytes, NULL, &result);
    if (result == CL_SUCCESS)
        device->pinned_memory =
            clEnqueueMapBuffer(device->queue, device->pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes,
                               0, NULL, NULL, &result);
    *memory = device->pinned_memory;
    return opencl_check(result, "pinning host memory", fault);
}

status_t opencl_write(device_t *device, place_t to, const void *from, uint64_t bytes, fault_t *fault)
{
    return opencl_check(
        clEnqueueWriteBuffer(device->queue, memory_of(to), CL_TRUE, to.offset, bytes, from, 0, NULL, NULL),
        "writing to the device", fault);
}

status_t opencl_read(device_t *device, place_t from, void *to, uint64_t bytes, fault_t *fault)
{
    return opencl_check(
        clEnqueueReadBuffer(device->queue, memory_of(from), CL_TRUE, from.offset, bytes, to, 0, NULL, NULL),
        "reading from the device", fault);
}

// NVIDIA's clEnqueueFillBuffer keeps its offset in a signed 32-bit number, so beyond that we fill by kernel.
static status_t fill_far(device_t *device, place_t to, uint8_t byte, uint64_t bytes, fault_t *fault)
{
    const char *doing = "filling a large buffer";
    const char *source =
        "__kernel void fill(__global uchar *buffer, ulong begin, ulong end, uchar byte) {"
        "for (ulong i = begin + get_global_id(0); i < end; i += get_global_size(0)) buffer[i] = byte; }";
    if (!device->far_fill) {
        cl_int result = CL_SUCCESS;
        cl_program program = clCreateProgramWithSource(device->context, 1, &source, NULL, &result);
        TRY(opencl_check(result, doing, fault));
        result = clBuildProgram(program, 1, &device->id, "", NULL, NULL);
        if (result == CL_SUCCESS)
            device->far_fill = clCreateKernel(program, "fill", &result);
        clReleaseProgram(program); // the kernel keeps it alive
        TRY(opencl_check(result, doing, fault));
    }
    cl_kernel kernel = device->far_fill;
    cl_mem memory = memory_of(to);
    cl_ulong end = to.offset + bytes;
    size_t work_items = round_up(min_u64(bytes, 64 * MIB), 1024);
    TRY(opencl_check(clSetKernelArg(kernel, 0, sizeof(cl_mem), &memory), doing, fault));
    TRY(opencl_check(clSetKernelArg(kernel, 1, sizeof to.offset, &to.offset), doing, fault));
    TRY(opencl_check(clSetKernelArg(kernel, 2, sizeof end, &end), doing, fault));
    TRY(opencl_check(clSetKernelArg(kernel, 3, sizeof byte, &byte), doing, fault));
    return opencl_check(
        clEnqueueNDRangeKernel(device->queue, kernel, 1, NULL, &work_items, NULL, 0, NULL, NULL), doing,
        fault);
}

// With a wide pattern wherever one fits, since a runtime may store one pattern at a time.
status_t opencl_fill(device_t *device, place_t to, uint8_t byte, uint64_t bytes, fault_t *fault)
{
    enum { WIDE = 16 };
    uint64_t end = to.offset + bytes;
    if (end > INT32_MAX)
        return fill_far(device, to, byte, bytes, fault);
    uint8_t pattern[WIDE];
    memset(pattern, byte, sizeof pattern);
    while (to.offset < end) {
        uint64_t left = end - to.offset;
        bool wide = to.offset % WIDE == 0 && left >= WIDE;
        uint64_t piece = wide ? left / WIDE * WIDE : min_u64(left, WIDE - to.offset % WIDE);
        TRY(opencl_check(clEnqueueFillBuffer(device->queue, memory_of(to), pattern, wide ? WIDE : 1,
                                             to.offset, piece, 0, NULL, NULL),
                         "filling a buffer", fault));
        to.offset += piece;
    }
    return STATUS_OK;
}
