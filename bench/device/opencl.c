// The OpenCL back end: one in-order queue with profiling on.
#include "opencl_watch.h"

#include "base/base.h"
#include "base/text.h"
#include <stdlib.h>
#include <string.h>

static void close_device(device_t *device)
{
    if (device->pinned_memory)
        clEnqueueUnmapMemObject(device->queue, device->pinned, device->pinned_memory, 0, NULL, NULL);
    if (device->queue) {
        clFinish(device->queue);
        clReleaseCommandQueue(device->queue);
    }
    if (device->far_fill)
        clReleaseKernel(device->far_fill);
    if (device->pinned)
        clReleaseMemObject(device->pinned);
    if (device->context)
        clReleaseContext(device->context);
    free(device);
}

static status_t open_device(const device_facts_t *facts, device_t **opened, fault_t *fault)
{
    cl_device_id ids[MAX_DEVICES];
    unsigned count = 0;
    TRY(opencl_devices(ids, &count, fault));
    if (facts->index >= count)
        return FAIL(fault, STATUS_UNAVAILABLE, "opencl:%u is gone", facts->index);

    device_t *device = allocate_zeroed(1, sizeof *device);
    cl_int result = CL_SUCCESS;
    device->id = ids[facts->index];
    device->build_options = opencl_build_options(device->id, facts);
    // PoCL has a cache of its own, and compiles each kernel once more if it is asked for a binary. That pays
    // for a library's few programs, but makes a first sweep half as long again.
    device->keeps_no_binaries = strstr(facts->driver, "Portable Computing Language") != NULL;
    device->hides_kernel_memory = strstr(facts->driver, "Portable Computing Language 6.") != NULL;
    device->understates_group_limit = facts->understates_group_limit;
    device->context = clCreateContext(NULL, 1, &device->id, NULL, NULL, &result);
    if (result == CL_SUCCESS)
        device->queue = clCreateCommandQueue(device->context, device->id, CL_QUEUE_PROFILING_ENABLE, &result);
    status_t status = opencl_check(result, "opening the device", fault);
    if (status == STATUS_OK)
        *opened = device;
    else
        close_device(device);
    return status;
}

static status_t finish(device_t *device, fault_t *fault)
{
    return opencl_check(clFinish(device->queue), "running the kernels", fault);
}

// An answer that is too low counts only after a refusal.
static uint64_t work_group_limit(device_t *device, kernel_t *kernel)
{
    size_t limit = 0;
    if (!device->understates_group_limit)
        clGetKernelWorkGroupInfo((cl_kernel)kernel, device->id, CL_KERNEL_WORK_GROUP_SIZE, sizeof limit,
                                 &limit, NULL);
    return limit;
}

static status_t explain_refusal(const device_t *device, const launch_t *launch, cl_int result, fault_t *fault)
{
    cl_kernel kernel = (cl_kernel)launch->kernel;
    size_t wg = (size_t)launch->shape.x * launch->shape.y, max_wg = wg;
    cl_ulong local_bytes = 0, max_local_bytes = 0;
    clGetKernelWorkGroupInfo(kernel, device->id, CL_KERNEL_WORK_GROUP_SIZE, sizeof max_wg, &max_wg, NULL);
    clGetKernelWorkGroupInfo(kernel, device->id, CL_KERNEL_LOCAL_MEM_SIZE, sizeof local_bytes, &local_bytes,
                             NULL);
    clGetDeviceInfo(device->id, CL_DEVICE_LOCAL_MEM_SIZE, sizeof max_local_bytes, &max_local_bytes, NULL);
    if (result == CL_OUT_OF_RESOURCES && local_bytes > max_local_bytes)
        return FAIL(fault, STATUS_LIMIT, "needs %s of local memory; the device has %s",
                    format_bytes((double)local_bytes).chars, format_bytes((double)max_local_bytes).chars);
    if ((result == CL_OUT_OF_RESOURCES || result == CL_INVALID_WORK_GROUP_SIZE) && wg > max_wg)
        return FAIL(fault, STATUS_LIMIT, "a work-group of %zu exceeds this kernel's limit of %zu", wg,
                    max_wg);
    return opencl_check(result, "launching the kernel", fault);
}

static cl_int set_number(cl_kernel kernel, cl_uint index, const command_t *command, unsigned argument)
{
    cl_ulong number = command->arguments[argument].offset;
    passing_t passing = command->passing[argument];
    if (passing == AS_LOCAL_BYTES || passing == AS_STRUCTURE)
        return clSetKernelArg(kernel, index, number, passing == AS_STRUCTURE ? command->structure : NULL);
    return clSetKernelArg(kernel, index, passing == AS_32_BITS ? sizeof(cl_uint) : sizeof number, &number);
}

static status_t launch_kernel(device_t *device, const command_t *command, cl_event *event, fault_t *fault)
{
    const char *doing = "setting the kernel's arguments";
    const launch_t *launch = &command->launch;
    cl_kernel kernel = (cl_kernel)launch->kernel;
    cl_uint index = 0;
    for (unsigned i = 0; i < command->argument_count; i++) {
        cl_mem memory = memory_of(command->arguments[i]);
        if (command->pointer_bytes[i])
            TRY(opencl_view(device, command->arguments[i], command->pointer_bytes[i], &memory, fault));
        if (memory)
            TRY(opencl_check(clSetKernelArg(kernel, index++, sizeof(cl_mem), &memory), doing, fault));
        if (!command->pointer_bytes[i])
            TRY(opencl_check(set_number(kernel, index++, command, i), doing, fault));
    }
    size_t local[] = {launch->shape.x, launch->shape.y}, global[] = {local[0] * launch->groups, local[1]};
    cl_int result = clEnqueueNDRangeKernel(device->queue, kernel, local[1] > 1 ? 2 : 1, NULL, global, local,
                                           0, NULL, event);
    return result == CL_SUCCESS ? STATUS_OK : explain_refusal(device, launch, result, fault);
}

static status_t mark(device_t *device, cl_event *event, fault_t *fault)
{
    return opencl_check(clEnqueueMarkerWithWaitList(device->queue, 0, NULL, event), "queueing a marker",
                        fault);
}

// A library's launches give us no events, so a marker stands for its end.
static status_t call_library(device_t *device, const command_t *command, cl_event *event, fault_t *fault)
{
    native_call_t call = {.queue = device->queue};
    for (unsigned i = 0; i < command->argument_count; i++) {
        cl_mem memory = NULL;
        if (command->arguments[i].buffer)
            TRY(opencl_view(device, command->arguments[i], command->pointer_bytes[i], &memory, fault));
        call.buffers[i] = memory;
    }
    TRY(command->watch ? opencl_call_watched(device, command, &call, fault)
                       : command->library(command->library_context, &call, fault));
    return event ? mark(device, event, fault) : STATUS_OK;
}

static status_t enqueue_with_event(device_t *device, const command_t *command, cl_event *event,
                                   fault_t *fault)
{
    if (command->kind == COMMAND_KERNEL)
        return launch_kernel(device, command, event, fault);
    if (command->kind == COMMAND_LIBRARY)
        return call_library(device, command, event, fault);
    place_t from = command->arguments[0], to = command->arguments[1];
    return opencl_check(clEnqueueCopyBuffer(device->queue, memory_of(from), memory_of(to), from.offset,
                                            to.offset, command->arguments[2].offset, 0, NULL, event),
                        "copying", fault);
}

static status_t enqueue(device_t *device, const command_t *command, fault_t *fault)
{
    return enqueue_with_event(device, command, NULL, fault);
}

static status_t read_clock(cl_event event, cl_profiling_info moment, cl_ulong *nanoseconds, fault_t *fault)
{
    return opencl_check(clGetEventProfilingInfo(event, moment, sizeof *nanoseconds, nanoseconds, NULL),
                        "timing", fault);
}

typedef struct {
    cl_event hold, first, last; // `last` only where it is not `first`
} events_t;

// Only the ends get events, since an event between two launches takes time of its own.
static status_t time_with_events(device_t *device, const command_t *commands, size_t count, events_t *events,
                                 timing_t *timing, fault_t *fault)
{
    const char *doing = "timing";
    bool marked = commands[0].kind == COMMAND_LIBRARY;
    double began = seconds_now();
    TRY(marked ? mark(device, &events->first, fault)
               : enqueue_with_event(device, commands, &events->first, fault));
    for (size_t i = !marked; i < count; i++)
        TRY(enqueue_with_event(device, &commands[i], i + 1 == count ? &events->last : NULL, fault));
    timing->host_microseconds = (seconds_now() - began) * 1e6;
    TRY(opencl_check(clFlush(device->queue), doing, fault));
    cl_int hold_state = CL_COMPLETE;
    clGetEventInfo(events->hold, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof hold_state, &hold_state, NULL);
    timing->held = hold_state != CL_COMPLETE;
    TRY(finish(device, fault));

    cl_ulong start = 0, end = 0;
    cl_event last = events->last ? events->last : events->first;
    TRY(read_clock(events->first, CL_PROFILING_COMMAND_START, &start, fault));
    TRY(read_clock(last, CL_PROFILING_COMMAND_END, &end, fault));
    timing->microseconds = (double)(int64_t)(end - start) * 1e-3;
    return STATUS_OK;
}

static status_t time_commands(device_t *device, const command_t *hold, const command_t *commands,
                              size_t count, timing_t *timing, fault_t *fault)
{
    events_t events = {0};
    TRY(enqueue_with_event(device, hold, &events.hold, fault));
    status_t status = time_with_events(device, commands, count, &events, timing, fault);
    clReleaseEvent(events.hold);
    if (events.first)
        clReleaseEvent(events.first);
    if (events.last)
        clReleaseEvent(events.last);
    return status;
}

// A library's command has a marker at each end, and a kernel one event for both.
static status_t time_each_with_events(device_t *device, const command_t *commands, size_t count,
                                      cl_event (*events)[2], timeline_t *timeline, fault_t *fault)
{
    for (size_t i = 0; i < count; i++) {
        if (commands[i].kind == COMMAND_LIBRARY)
            TRY(mark(device, &events[i][0], fault));
        TRY(enqueue_with_event(device, &commands[i], &events[i][1], fault));
    }
    TRY(finish(device, fault));
    timeline->count = (unsigned)count;
    timeline->has_gaps = true;
    cl_ulong origin = 0;
    for (size_t i = 0; i < count; i++) {
        cl_ulong start = 0, end = 0;
        TRY(read_clock(events[i][0] ? events[i][0] : events[i][1], CL_PROFILING_COMMAND_START, &start,
                       fault));
        TRY(read_clock(events[i][1], CL_PROFILING_COMMAND_END, &end, fault));
        origin = i == 0 ? start : origin;
        timeline->spans[i] = (span_t){"", (double)(int64_t)(start - origin) * 1e-3,
                                      (double)(int64_t)(end - start) * 1e-3, 0, UNKNOWN_RESOURCES};
    }
    return STATUS_OK;
}

static status_t time_each(device_t *device, const command_t *hold, const command_t *commands, size_t count,
                          timeline_t *timeline, fault_t *fault)
{
    cl_event events[MAX_SPANS][2] = {{0}};
    TRY(enqueue(device, hold, fault));
    status_t status = time_each_with_events(device, commands, count, events, timeline, fault);
    for (size_t i = 0; i < 2 * count; i++)
        if (events[i / 2][i % 2])
            clReleaseEvent(events[i / 2][i % 2]);
    return status;
}

static status_t write_ptx(const device_facts_t *facts, const char *source, text_t *ptx, fault_t *fault)
{
    if (!facts->nvidia_arch)
        return FAIL(fault, STATUS_USAGE, "%s does not compile to PTX; only NVIDIA's devices do", facts->name);
    device_t *device = NULL;
    TRY(open_device(facts, &device, fault));
    status_t status = opencl_append_binary(device, source, ptx, fault);
    close_device(device);
    return status;
}

const backend_t opencl_backend = {
    .name = "opencl",
    .list = opencl_list,
    .open = open_device,
    .close = close_device,
    .borrow = opencl_borrow,
    .enter = opencl_enter,
    .leave = opencl_leave,
    .locate = opencl_locate,
    .allocate = opencl_allocate,
    .release = opencl_release,
    .pin = opencl_pin,
    .write = opencl_write,
    .read = opencl_read,
    .fill = opencl_fill,
    .build = opencl_build,
    .find_kernel = opencl_find_kernel,
    .work_group_limit = work_group_limit,
    .release_program = opencl_release_program,
    .describe_kernel = opencl_describe_kernel,
    .write_ptx = write_ptx,
    .enqueue = enqueue,
    .finish = finish,
    .count_allocations = opencl_count_allocations,
    .time = time_commands,
    .time_each = time_each,
};
