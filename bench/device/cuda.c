// The CUDA back end, on the driver API. It uses the card's primary context, which CUB's runtime shares.
#include "cuda_api.h"

#include "base/base.h"
#include <stdlib.h>
#include <string.h>

struct program {
    CUmodule module;
    uint64_t dynamic_local_bytes; // the device's limit
};

static void close_device(device_t *device)
{
    if (device->pinned)
        cuda.cuMemFreeHost(device->pinned);
    if (device->start)
        cuda.cuEventDestroy(device->start);
    if (device->stop)
        cuda.cuEventDestroy(device->stop);
    if (device->stop_of_all)
        cuda.cuEventDestroy(device->stop_of_all);
    if (device->last_call)
        cuda.cuEventDestroy(device->last_call);
    if (device->stream && !device->is_borrowed)
        cuda.cuStreamDestroy(device->stream);
    if (device->context && !device->is_borrowed)
        cuda.cuDevicePrimaryCtxRelease(device->card);
    free(device);
}

static status_t start_device(device_t *device, fault_t *fault)
{
    const char *doing = "opening the device";
    TRY(cuda_check(cuda.cuDeviceGet(&device->card, (int)device->facts.index), doing, fault));
    TRY(cuda_check(cuda.cuDevicePrimaryCtxRetain(&device->context, device->card), doing, fault));
    TRY(cuda_check(cuda.cuCtxSetCurrent(device->context), doing, fault));
    TRY(cuda_check(cuda.cuStreamCreate(&device->stream, CU_STREAM_NON_BLOCKING), doing, fault));
    TRY(cuda_check(cuda.cuEventCreate(&device->start, CU_EVENT_DEFAULT), doing, fault));
    TRY(cuda_check(cuda.cuEventCreate(&device->stop_of_all, CU_EVENT_DEFAULT), doing, fault));
    return cuda_check(cuda.cuEventCreate(&device->stop, CU_EVENT_DEFAULT), doing, fault);
}

static status_t open_device(const device_facts_t *facts, device_t **opened, fault_t *fault)
{
    TRY(cuda_start(fault));
    device_t *device = allocate_zeroed(1, sizeof *device);
    device->facts = *facts;
    status_t status = start_device(device, fault);
    if (status == STATUS_OK)
        *opened = device;
    else
        close_device(device);
    return status;
}

static status_t allocate(device_t *device, uint64_t bytes, buffer_t **buffer, fault_t *fault)
{
    (void)device;
    CUdeviceptr address = 0;
    TRY(cuda_check(cuda.cuMemAlloc(&address, bytes), "allocating device memory", fault));
    memcpy(buffer, &address, sizeof address);
    return STATUS_OK;
}

static void release(device_t *device, buffer_t *buffer)
{
    (void)device;
    cuda.cuMemFree((uintptr_t)buffer);
}

static status_t pin(device_t *device, uint64_t bytes, void **memory, fault_t *fault)
{
    TRY(cuda_check(cuda.cuMemAllocHost(&device->pinned, bytes), "pinning host memory", fault));
    *memory = device->pinned;
    return STATUS_OK;
}

static void swap_stream(device_t *device, void **stream)
{
    CUstream own = device->stream;
    device->stream = *stream;
    *stream = own;
}

static status_t finish(device_t *device, fault_t *fault)
{
    return cuda_check(cuda.cuStreamSynchronize(device->stream), "running the kernels", fault);
}

static status_t write_buffer(device_t *device, place_t to, const void *from, uint64_t bytes, fault_t *fault)
{
    TRY(cuda_check(cuda.cuMemcpyHtoDAsync(address_of(to), from, bytes, device->stream),
                   "writing to the device", fault));
    return finish(device, fault);
}

static status_t read_buffer(device_t *device, place_t from, void *to, uint64_t bytes, fault_t *fault)
{
    TRY(cuda_check(cuda.cuMemcpyDtoHAsync(to, address_of(from), bytes, device->stream),
                   "reading from the device", fault));
    return finish(device, fault);
}

static status_t fill(device_t *device, place_t to, uint8_t byte, uint64_t bytes, fault_t *fault)
{
    return cuda_check(cuda.cuMemsetD8Async(address_of(to), byte, bytes, device->stream), "filling a buffer",
                      fault);
}

static status_t build(device_t *device, const char *source, program_t **program, fault_t *fault)
{
    cuda_image_t image = {0};
    CUmodule module = NULL;
    TRY(cuda_compile(source, device->facts.nvidia_arch, &image, fault));
    CUresult loaded = cuda.cuModuleLoadData(&module, image.bytes);
    free(image.bytes);
    if (loaded == CUDA_ERROR_UNSUPPORTED_PTX_VERSION)
        TRY(nvrtc_check_driver(true, fault));
    TRY(cuda_check(loaded, "loading the kernel", fault));
    *program = allocate_zeroed(1, sizeof **program);
    **program = (program_t){module, device->facts.dynamic_local_bytes};
    return STATUS_OK;
}

static status_t find_kernel(program_t *program, const char *name, kernel_t **kernel, fault_t *fault)
{
    CUfunction function = NULL;
    int declared = 0;
    CUresult found = cuda.cuModuleGetFunction(&function, program->module, name);
    if (found == CUDA_ERROR_NOT_FOUND)
        return FAIL(fault, STATUS_FAILED, "the program has no kernel named %s", name);
    TRY(cuda_check(found, name, fault));
    // A launch gets more than 48 KiB of shared memory only if its kernel has been given leave.
    TRY(cuda_check(cuda.cuFuncGetAttribute(&declared, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function), name,
                   fault));
    int allowed = (int)program->dynamic_local_bytes - declared;
    if (allowed > 0)
        TRY(cuda_check(
            cuda.cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, allowed), name,
            fault));
    *kernel = (kernel_t *)function;
    return STATUS_OK;
}

static void release_program(program_t *program)
{
    cuda.cuModuleUnload(program->module);
    free(program);
}

static double kernel_attribute(CUfunction function, CUfunction_attribute which)
{
    int value = 0;
    return cuda.cuFuncGetAttribute(&value, which, function) == CUDA_SUCCESS ? value : -1;
}

static uint64_t work_group_limit(device_t *device, kernel_t *kernel)
{
    (void)device;
    double limit = kernel_attribute((CUfunction)kernel, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
    return limit > 0 ? (uint64_t)limit : 0;
}

static void describe_kernel(device_t *device, const launch_t *launch, resources_t *resources)
{
    CUfunction function = (CUfunction)launch->kernel;
    int wg = (int)(launch->shape.x * launch->shape.y), groups = 0, most = 0;
    *resources = (resources_t){kernel_attribute(function, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES) +
                                   launch->dynamic_local_bytes,
                               kernel_attribute(function, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES),
                               kernel_attribute(function, CU_FUNC_ATTRIBUTE_NUM_REGS), -1, -1};
    cuda.cuDeviceGetAttribute(&most, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, device->card);
    if (most > 0 && cuda.cuOccupancyMaxActiveBlocksPerMultiprocessor(
                        &groups, function, wg, launch->dynamic_local_bytes) == CUDA_SUCCESS)
        resources->occupancy = 100.0 * groups * (double)round_up((uint64_t)wg, 32) / most;
}

static CUresult launch_kernel(device_t *device, const command_t *command)
{
    place_t arguments[MAX_ARGUMENTS];
    void *parameters[2 * MAX_ARGUMENTS];
    size_t count = 0;
    memcpy(arguments, command->arguments, sizeof arguments);
    for (unsigned i = 0; i < command->argument_count; i++) {
        if (command->pointer_bytes[i])
            arguments[i].offset = address_of(arguments[i]);
        else if (arguments[i].buffer)
            parameters[count++] = &arguments[i].buffer;
        parameters[count++] =
            command->passing[i] == AS_STRUCTURE ? (void *)command->structure : &arguments[i].offset;
    }
    const launch_t *launch = &command->launch;
    CUfunction function = (CUfunction)launch->kernel;
    unsigned groups = (unsigned)launch->groups, x = launch->shape.x, y = launch->shape.y;
    int driver = 0; // before 12.3, a graph cannot capture an overlap
    if (launch->overlaps && cuda.cuDriverGetVersion(&driver) == CUDA_SUCCESS && driver >= 12030) {
        CUlaunchAttribute overlap = {.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                                     .value.programmaticStreamSerializationAllowed = 1};
        CUlaunchConfig config = {groups,         1,        1, x, y, 1, launch->dynamic_local_bytes,
                                 device->stream, &overlap, 1};
        return cuda.cuLaunchKernelEx(&config, function, parameters, NULL);
    }
    return cuda.cuLaunchKernel(function, groups, 1, 1, x, y, 1, launch->dynamic_local_bytes, device->stream,
                               parameters, NULL);
}

static status_t call_library(device_t *device, const command_t *command, fault_t *fault)
{
    native_call_t call = {.queue = device->stream};
    for (unsigned i = 0; i < command->argument_count; i++) {
        CUdeviceptr address = address_of(command->arguments[i]);
        memcpy(&call.buffers[i], &address, sizeof address);
    }
    return command->library(command->library_context, &call, fault);
}

// The device's events are left on either side of the call's work.
static status_t call_watched(device_t *device, const command_t *command, bool stops_all, fault_t *fault)
{
    CUstream stream = command->watch->uses_default_stream ? CU_STREAM_LEGACY : device->stream;
    TRY(cuda_start_all_streams(device, stream, fault));
    status_t status = call_library(device, command, fault);
    TRY(cuda_stop_streams(device, stream, stops_all, fault));
    return status;
}

static status_t enqueue(device_t *device, const command_t *command, fault_t *fault)
{
    const place_t *arguments = command->arguments;
    if (command->watch) {
        status_t status = call_watched(device, command, true, fault);
        cuda.cuStreamWaitEvent(device->stream, device->stop_of_all, 0);
        return status;
    }
    if (command->kind == COMMAND_LIBRARY)
        return call_library(device, command, fault);
    if (command->kind == COMMAND_COPY)
        return cuda_check(cuda.cuMemcpyDtoDAsync(address_of(arguments[1]), address_of(arguments[0]),
                                                 arguments[2].offset, device->stream),
                          "copying", fault);
    return cuda_check(launch_kernel(device, command), "launching the kernel", fault);
}

static status_t enqueue_between_events(device_t *device, const command_t *commands, size_t count,
                                       fault_t *fault)
{
    TRY(cuda_check(cuda.cuEventRecord(device->start, device->stream), "timing", fault));
    for (size_t i = 0; i < count; i++)
        TRY(enqueue(device, &commands[i], fault));
    return cuda_check(cuda.cuEventRecord(device->stop, device->stream), "timing", fault);
}

// On an H100, some kernels start 0.9 us later if the launch before them was on another stream.
static status_t hold_default_stream(device_t *device, const command_t *hold, unsigned padding, fault_t *fault)
{
    device_t on_default = {.stream = CU_STREAM_LEGACY};
    TRY(cuda_check(cuda.cuEventRecord(device->start, device->stream), "timing", fault));
    TRY(cuda_check(cuda.cuStreamWaitEvent(CU_STREAM_LEGACY, device->start, 0), "timing", fault));
    for (unsigned i = 0; i <= padding; i++)
        TRY(enqueue(&on_default, hold, fault));
    return STATUS_OK;
}

static status_t time_commands(device_t *device, const command_t *hold, const command_t *commands,
                              size_t count, timing_t *timing, fault_t *fault)
{
    const char *doing = "timing";
    float milliseconds = 0;
    watch_t *watch = count == 1 ? commands->watch : NULL;
    TRY(watch && watch->uses_default_stream ? hold_default_stream(device, hold, watch->padding, fault)
                                            : enqueue(device, hold, fault));
    bool stops_all = watch && cuda_times_all_streams(watch);
    double began = seconds_now();
    TRY(watch ? call_watched(device, commands, stops_all, fault)
              : enqueue_between_events(device, commands, count, fault));
    timing->host_microseconds = (seconds_now() - began) * 1e6;
    timing->held = cuda.cuEventQuery(device->start) == CUDA_ERROR_NOT_READY;
    TRY(finish(device, fault));
    TRY(cuda_check(cuda.cuEventElapsedTime(&milliseconds, device->start, device->stop), doing, fault));
    timing->microseconds = milliseconds * 1e3;
    return watch ? cuda_count_other_streams(device, watch, stops_all, timing, fault) : STATUS_OK;
}

static status_t time_between_events(device_t *device, const command_t *commands, size_t count,
                                    const CUevent *events, timeline_t *timeline, fault_t *fault)
{
    for (size_t i = 0; i <= count; i++) {
        TRY(cuda_check(cuda.cuEventRecord(events[i], device->stream), "timing", fault));
        TRY(i < count ? enqueue(device, &commands[i], fault) : finish(device, fault));
    }
    timeline->count = (unsigned)count;
    timeline->has_gaps = false;
    double start_us = 0;
    for (size_t i = 0; i < count; i++) {
        float milliseconds = 0;
        TRY(cuda_check(cuda.cuEventElapsedTime(&milliseconds, events[i], events[i + 1]), "timing", fault));
        timeline->spans[i] = (span_t){"", start_us, milliseconds * 1e3, 0, UNKNOWN_RESOURCES};
        start_us += milliseconds * 1e3;
    }
    return STATUS_OK;
}

static status_t time_each(device_t *device, const command_t *hold, const command_t *commands, size_t count,
                          timeline_t *timeline, fault_t *fault)
{
    CUevent events[MAX_SPANS + 1] = {0};
    status_t status = STATUS_OK;
    for (size_t i = 0; i <= count && status == STATUS_OK; i++)
        status = cuda_check(cuda.cuEventCreate(&events[i], CU_EVENT_DEFAULT), "timing", fault);
    if (status == STATUS_OK)
        status = enqueue(device, hold, fault);
    if (status == STATUS_OK)
        status = time_between_events(device, commands, count, events, timeline, fault);
    for (size_t i = 0; i <= count && events[i]; i++)
        cuda.cuEventDestroy(events[i]);
    return status;
}

const backend_t cuda_backend = {
    .name = "cuda",
    .list = cuda_list,
    .open = open_device,
    .close = close_device,
    .borrow = cuda_borrow,
    .enter = cuda_enter,
    .leave = cuda_leave,
    .locate = cuda_locate,
    .find_capture = cuda_find_capture,
    .swap_stream = swap_stream,
    .allocate = allocate,
    .release = release,
    .pin = pin,
    .write = write_buffer,
    .read = read_buffer,
    .fill = fill,
    .build = build,
    .find_kernel = find_kernel,
    .work_group_limit = work_group_limit,
    .release_program = release_program,
    .describe_kernel = describe_kernel,
    .write_ptx = cuda_write_ptx,
    .enqueue = enqueue,
    .finish = finish,
    .count_allocations = cuda_count_allocations,
    .time = time_commands,
    .time_each = time_each,
};
