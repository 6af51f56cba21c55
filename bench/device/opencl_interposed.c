// The dynamic linker prefers the executable's own functions, so a user's program and its libraries reach
// OpenCL through these. Each tells opencl_watch.c, and calls the real one.
#include "opencl_watch.h"

#include "backends.h"
#include "base/base.h"
#include "oclgrind_stores.h"
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define FIND_REAL(name)            \
    static __typeof__(name) *real; \
    if (!real)                     \
    load_symbol(RTLD_NEXT, #name, &real)

#define WAITS cl_uint wait_count, const cl_event *waits, cl_event *event

// The body of a function that queues a command. The arguments are those between the queue and the waits.
#define QUEUE(name, what, kernel, groups, ...)                                 \
    FIND_REAL(name);                                                           \
    cl_event spare = NULL, *used = opencl_note_queueing(queue, event, &spare); \
    cl_int result = real(queue, __VA_ARGS__, wait_count, waits, used);         \
    opencl_note_queued(what, kernel, groups, used, used != event, result);     \
    return result

#define STORE_TO(buffer, offset) (&(store_t){queue, buffer, offset, bytes, wait_count, waits, event})

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): they differ among OpenCL's headers.
cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t *offset, const size_t *global, const size_t *local, WAITS)
{
    uint64_t groups = global && local;
    for (cl_uint i = 0; groups && i < dimensions && i < 3; i++)
        groups *= divide_up(global[i], max_u64(1, local[i]));
    QUEUE(clEnqueueNDRangeKernel, "", kernel, groups, kernel, dimensions, offset, global, local);
}

cl_int clEnqueueTask(cl_command_queue queue, cl_kernel kernel, WAITS)
{
    QUEUE(clEnqueueTask, "", kernel, 1, kernel);
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                           size_t to_offset, size_t bytes, WAITS)
{
    if (oclgrind_seeks_uninitialised())
        return store_copy(STORE_TO(to, to_offset), from, from_offset);
    QUEUE(clEnqueueCopyBuffer, "copy", NULL, 0, from, to, from_offset, to_offset, bytes);
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void *pattern, size_t pattern_bytes,
                           size_t offset, size_t bytes, WAITS)
{
    if (oclgrind_seeks_uninitialised())
        return store_pattern(STORE_TO(buffer, offset), pattern, pattern_bytes);
    QUEUE(clEnqueueFillBuffer, "fill", NULL, 0, buffer, pattern, pattern_bytes, offset, bytes);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t bytes,
                           void *to, WAITS)
{
    QUEUE(clEnqueueReadBuffer, "read", NULL, 0, buffer, blocks, offset, bytes, to);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                            size_t bytes, const void *from, WAITS)
{
    if (oclgrind_seeks_uninitialised() && !is_whole_buffer(buffer, bytes))
        return store_pattern(STORE_TO(buffer, offset), from, bytes);
    QUEUE(clEnqueueWriteBuffer, "write", NULL, 0, buffer, blocks, offset, bytes, from);
}

void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags,
                         size_t offset, size_t bytes, WAITS, cl_int *result)
{
    FIND_REAL(clEnqueueMapBuffer);
    opencl_note_queueing(queue, NULL, NULL);
    if (oclgrind_seeks_uninitialised() &&
        (flags & ~(cl_map_flags)CL_MAP_READ)) { // the host may set any of it
        store_copy(&(store_t){queue, buffer, offset, bytes, wait_count, waits, NULL}, buffer, offset);
        flags = CL_MAP_READ | CL_MAP_WRITE;
    }
    return real(queue, buffer, blocks, flags, offset, bytes, wait_count, waits, event, result);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void *host, cl_int *result)
{
    FIND_REAL(clCreateBuffer);
    opencl_note_allocation();
    cl_mem buffer = real(context, flags, bytes, host, result);
    if (buffer && (flags & CL_MEM_USE_HOST_PTR) && oclgrind_seeks_uninitialised())
        store_own_bytes(context, buffer, bytes);
    return buffer;
}

// Oclgrind gives a freed buffer's number to the next, but keeps its record of which bytes were written.
cl_int clReleaseMemObject(cl_mem buffer)
{
    FIND_REAL(clReleaseMemObject);
    return oclgrind_seeks_uninitialised() ? CL_SUCCESS : real(buffer);
}

// A runtime's own cache may know a program by its text alone, and so miss an edit to a file that it includes.
// A macro that differs in each run defeats that. PoCL's goes by the preprocessed text.
static bool may_be_stale(cl_program program)
{
    cl_device_id devices[MAX_DEVICES] = {0};
    char version[256] = "";
    size_t size = 0;
    clGetProgramInfo(program, CL_PROGRAM_DEVICES, sizeof devices, devices, NULL);
    clGetDeviceInfo(*devices, CL_DEVICE_VERSION, sizeof version - 1, version, NULL);
    if (strcasestr(version, "PoCL") || clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, NULL, &size))
        return false;
    char *source = allocate_zeroed(size + 1, 1);
    bool has_includes =
        !clGetProgramInfo(program, CL_PROGRAM_SOURCE, size, source, NULL) && reads_other_files(source);
    free(source);
    return has_includes;
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                      void(CL_CALLBACK *notify)(cl_program, void *), void *context)
{
    FIND_REAL(clBuildProgram);
    static _Thread_local time_t start;
    start = start ? start : time(NULL);
    text_t fresh = {0};
    if (may_be_stale(program))
        text_printf(&fresh, "%s -DSCANBENCH_RUN=%lld%d", options ? options : "", (long long)start,
                    (int)getpid());
    cl_int result = real(program, count, devices, fresh.chars ? fresh.chars : options, notify, context);
    text_free(&fresh);
    opencl_note_build(program, result);
    return result;
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t bytes, const void *value)
{
    FIND_REAL(clSetKernelArg);
    cl_int result = real(kernel, index, bytes, value);
    opencl_note_argument(kernel, index, bytes, result);
    return result;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
