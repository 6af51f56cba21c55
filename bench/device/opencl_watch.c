#include "opencl_watch.h"

#include "base/base.h"
#include <stdlib.h>

// OpenCL's functions take no context of ours.
static struct {
    watch_t *watch; // NULL but during a watched call
    device_t *device;
    cl_command_queue *others;
    size_t other_count, other_capacity;
    cl_event events[MAX_SPANS];
    uint64_t allocations;
} seen;

// Another queue knows nothing of what ours has still to do to the arrays.
static void note_queue(cl_command_queue queue)
{
    bool is_known = queue == seen.device->queue;
    for (size_t i = 0; i < seen.other_count; i++)
        is_known |= queue == seen.others[i];
    if (is_known || clRetainCommandQueue(queue) != CL_SUCCESS)
        return;
    if (seen.other_count == 0)
        clFinish(seen.device->queue);
    seen.others = grow(seen.others, seen.other_count, &seen.other_capacity, sizeof(cl_command_queue));
    seen.others[seen.other_count++] = queue;
}

static bool wants_event(void)
{
    return seen.watch->timeline && seen.watch->timeline->count < MAX_SPANS;
}

cl_event *opencl_note_queueing(cl_command_queue queue, cl_event *event, cl_event *spare)
{
    if (!seen.watch)
        return event;
    note_queue(queue);
    return !event && wants_event() ? spare : event;
}

static void name_kernel(cl_kernel kernel, char *name, size_t size)
{
    if (clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, size, name, NULL) != CL_SUCCESS)
        copy_text(name, size, "a kernel");
}

static bool is_first_refusal(cl_int result)
{
    return seen.watch && result != CL_SUCCESS && !seen.watch->refusal.message[0];
}

void opencl_note_queued(const char *what, cl_kernel kernel, uint64_t groups, const cl_event *event,
                        bool is_spare, cl_int result)
{
    if (!seen.watch)
        return;
    span_t span = {.groups = groups, .resources = UNKNOWN_RESOURCES};
    copy_text(span.kernel, sizeof span.kernel, what);
    if (kernel)
        name_kernel(kernel, span.kernel, sizeof span.kernel);
    if (is_first_refusal(result)) {
        fault_describe(&seen.watch->refusal, "queueing %s", span.kernel);
        opencl_check(result, seen.watch->refusal.message, &seen.watch->refusal);
    }
    seen.watch->launches += result == CL_SUCCESS;
    if (result != CL_SUCCESS || !wants_event())
        return;
    if (kernel)
        opencl_describe_kernel(seen.device, &(launch_t){.kernel = (kernel_t *)kernel}, &span.resources);
    if (!is_spare)
        clRetainEvent(*event);
    timeline_t *timeline = seen.watch->timeline;
    seen.events[timeline->count] = *event;
    timeline->spans[timeline->count++] = span;
}

void opencl_note_allocation(void)
{
    seen.allocations += seen.watch != NULL;
}

uint64_t opencl_count_allocations(device_t *device)
{
    (void)device;
    return seen.allocations;
}

void opencl_note_build(cl_program program, cl_int result)
{
    opencl_note_allocation();
    if (is_first_refusal(result))
        opencl_explain_build_failure(seen.device, program, result, &seen.watch->refusal);
}

void opencl_note_argument(cl_kernel kernel, cl_uint index, size_t bytes, cl_int result)
{
    if (!is_first_refusal(result))
        return;
    char name[128];
    name_kernel(kernel, name, sizeof name);
    fault_describe(&seen.watch->refusal, "giving %s %zu bytes for its parameter %u (from 1)", name, bytes,
                   index + 1);
    opencl_check(result, seen.watch->refusal.message, &seen.watch->refusal);
}

// A queue that the program made without profiling has no times to give, which empties the timeline.
static void read_times(timeline_t *timeline)
{
    cl_ulong origin = 0;
    unsigned count = timeline->count;
    timeline->has_gaps = true;
    for (unsigned i = 0; i < count; i++) {
        cl_ulong start = 0, end = 0;
        if (clWaitForEvents(1, &seen.events[i]) ||
            clGetEventProfilingInfo(seen.events[i], CL_PROFILING_COMMAND_START, sizeof start, &start, NULL) ||
            clGetEventProfilingInfo(seen.events[i], CL_PROFILING_COMMAND_END, sizeof end, &end, NULL))
            timeline->count = 0;
        origin = i == 0 ? start : origin;
        timeline->spans[i].start_us = (double)(int64_t)(start - origin) * 1e-3;
        timeline->spans[i].microseconds = (double)(int64_t)(end - start) * 1e-3;
        clReleaseEvent(seen.events[i]);
    }
}

status_t opencl_call_watched(device_t *device, const command_t *command, const native_call_t *call,
                             fault_t *fault)
{
    watch_t *watch = command->watch;
    watch->launches = 0;
    watch->refusal.message[0] = '\0';
    if (watch->timeline)
        watch->timeline->count = 0;
    seen.watch = watch;
    seen.device = device;
    clFlush(device->queue); // or the timer's first marker might stay on the host while the program waits
    status_t status = command->library(command->library_context, call, fault);
    seen.watch = NULL;
    while (seen.other_count > 0) {
        cl_command_queue other = seen.others[--seen.other_count];
        cl_int result = clFinish(other);
        clReleaseCommandQueue(other);
        if (status == STATUS_OK)
            status = opencl_check(result, "running the kernels on the program's own queue", fault);
    }
    if (watch->timeline)
        read_times(watch->timeline);
    return status;
}
