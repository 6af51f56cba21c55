// What stands behind the helpers of scanbench_program.h.
#include "program.h"

#include "base/base.h"
#include "device/opencl_api.h"
#include <inttypes.h>
#include <stdlib.h>

// Keeps the first failure, which ends the case.
static int conclude(scanbench_call *call, status_t status, const fault_t *fault)
{
    program_case_t *program = (program_case_t *)call;
    if (status != STATUS_OK && program->helpers_status == STATUS_OK) {
        program->helpers_status = status;
        program->helpers_fault = *fault;
    }
    return program->helpers_status != STATUS_OK;
}

PRINTF_LIKE(3) static int stop(scanbench_call *call, int skips, const char *format, ...)
{
    text_t reason = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&reason, format, arguments);
    va_end(arguments);
    fault_t fault;
    fault_describe(&fault, "%s", text_chars(&reason));
    text_free(&reason);
    return conclude(call, skips ? STATUS_LIMIT : STATUS_FAILED, &fault);
}

// NOLINTNEXTLINE(readability-non-const-parameter): every library call has the same type.
static status_t take_handle(const void *handle, const native_call_t *native, fault_t *fault)
{
    (void)fault;
    *(void **)handle = native->buffers[0];
    return STATUS_OK;
}

// The back end keeps only so many of its sub-buffers.
void keep_handle(program_case_t *program, void *handle)
{
    if (program->executor->facts.backend == BACKEND_OPENCL)
        clRetainMemObject(program->retained[program->retained_count++] = handle);
}

static status_t add_scratch(program_case_t *program, uint64_t bytes, void **handle, fault_t *fault)
{
    const executor_t *executor = program->executor;
    if (program->is_set_up || program->scratch_count == MAX_PROGRAM_SCRATCH)
        return FAIL(fault, STATUS_FAILED,
                    "scanbench_scratch belongs in scanbench_setup, which may call it %d times",
                    MAX_PROGRAM_SCRATCH);
    if (bytes > executor->facts.max_buffer_bytes)
        return FAIL(fault, STATUS_LIMIT, "needs %s of scratch in one buffer; the limit is %s",
                    format_bytes((double)bytes).chars,
                    format_bytes((double)executor->facts.max_buffer_bytes).chars);
    uint64_t guard = program->is_guarded ? GUARD_BYTES : 0;
    region_t scratch = {{NULL, guard}, bytes};
    TRY(executor->backend->allocate(executor->device, max_u64(1, guard + bytes + guard),
                                    &scratch.start.buffer, fault));
    program->scratch[program->scratch_count++] = scratch;
    command_t command = {COMMAND_LIBRARY,     {scratch.start},        {bytes},
                         .argument_count = 1, .library = take_handle, .library_context = handle};
    TRY(executor->backend->enqueue(executor->device, &command, fault));
    keep_handle(program, *handle);
    return STATUS_OK;
}

static void *scratch(scanbench_call *call, uint64_t bytes)
{
    void *handle = NULL;
    fault_t fault;
    return conclude(call, add_scratch((program_case_t *)call, bytes, &handle, &fault), &fault) ? NULL
                                                                                               : handle;
}

// Many cases build the same text, so what is built stays for the life of the process.
static status_t build_text(const executor_t *executor, const char *text, const char *options,
                           program_t **built, fault_t *fault)
{
    static text_map_t numbers;
    static program_t **programs;
    static size_t count, capacity;
    text_t key = {0}, all_options = {0};
    text_printf(&all_options, "%s%s", strstr(options, "-cl-std=") ? "" : executor->device->build_options,
                options);
    text_printf(&key, "%p %s\n%s", (void *)executor->device->context, options, text);
    text_entry_t *known = text_map_add(&numbers, key.chars);
    programs = grow(programs, count, &capacity, sizeof(program_t *));
    status_t status =
        known->value ? STATUS_OK
                     : opencl_build_with(executor->device, text, all_options.chars, &programs[count], fault);
    if (status == STATUS_OK) {
        known->value = known->value ? known->value : ++count;
        *built = programs[known->value - 1];
    }
    text_free(&key);
    text_free(&all_options);
    return status;
}

static status_t build_file(program_case_t *program, const char *file, const char *options, fault_t *fault)
{
    if (program->executor->facts.backend != BACKEND_OPENCL)
        return FAIL(fault, STATUS_FAILED,
                    "scanbench_build is for OpenCL; a CUDA program includes its kernels");
    if (program->is_set_up || program->build_count == MAX_PROGRAM_BUILDS)
        return FAIL(fault, STATUS_FAILED,
                    "scanbench_build belongs in scanbench_setup, which may call it %d times",
                    MAX_PROGRAM_BUILDS);
    // The worker's own copy of the kernel gets any file whose name the program has put together.
    user_kernel_t *kernel = (user_kernel_t *)program->execution->c.algorithm->user;
    text_t path = {0}, text = {0};
    source_file_t *source = NULL;
    status_t status =
        locate_source(&kernel->sources, &(source_file_t){.path = (char *)kernel->path}, file, &path)
            ? add_source(&kernel->sources, path.chars, &source, fault)
            : FAIL(fault, STATUS_FAILED, "scanbench_build: there is no %s in %s, or in a folder of -I", file,
                   program->call.folder);
    text_add(&text, text_chars(&kernel->compiled));
    if (status == STATUS_OK)
        status = expand_includes(&kernel->sources, source, &text, fault);
    if (status == STATUS_OK) {
        status =
            build_text(program->executor, text.chars, options, &program->builds[program->build_count], fault);
        if (status == STATUS_FAILED)
            explain_build_error(kernel, fault);
    }
    program->build_count += status == STATUS_OK;
    text_free(&path);
    text_free(&text);
    return status;
}

PRINTF_LIKE(3) static int build(scanbench_call *call, const char *file, const char *format, ...)
{
    text_t options = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&options, format, arguments);
    va_end(arguments);
    fault_t fault;
    status_t status = build_file((program_case_t *)call, file, text_chars(&options), &fault);
    text_free(&options);
    return conclude(call, status, &fault);
}

static status_t set_arguments(cl_kernel kernel, const char *name, const scanbench_argument *arguments,
                              size_t count, fault_t *fault)
{
    cl_uint wanted = 0;
    clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof wanted, &wanted, NULL);
    if (count != wanted)
        return FAIL(fault, STATUS_FAILED, "scanbench_run: %s takes %u arguments, and was given %zu", name,
                    wanted, count);
    for (cl_uint i = 0; i < count; i++) {
        const scanbench_argument *argument = &arguments[i];
        size_t bytes =
            argument->is_local ? ((const scanbench_local_memory *)argument->value)->bytes : argument->bytes;
        if (clSetKernelArg(kernel, i, bytes, argument->is_local ? NULL : argument->value) != CL_SUCCESS)
            return FAIL(
                fault, STATUS_FAILED,
                "scanbench_run: parameter %u of %s does not take %zu bytes%s; give it a value of its own "
                "type, as (int)call->n",
                i + 1, name, bytes, argument->is_local ? " of local memory" : "");
    }
    return STATUS_OK;
}

static status_t run_kernel(program_case_t *program, const char *name, launch_t launch,
                           const scanbench_argument *arguments, size_t count, fault_t *fault)
{
    const executor_t *executor = program->executor;
    for (unsigned i = program->build_count; i-- > 0 && !launch.kernel;)
        opencl_find_kernel(program->builds[i], name, &launch.kernel, fault);
    if (!launch.kernel)
        return FAIL(fault, STATUS_FAILED,
                    "scanbench_run: no file that scanbench_build has built has a kernel named %s", name);
    TRY(set_arguments((cl_kernel)launch.kernel, name, arguments, count, fault));
    // A runtime may end the process, or run past its memory, where it should refuse.
    resources_t resources;
    opencl_describe_kernel(executor->device, &launch, &resources);
    if (launch.shape.x > executor->facts.max_wg ||
        resources.local_bytes > (double)executor->facts.local_bytes)
        return FAIL(
            fault, STATUS_LIMIT,
            "%s needs a work-group of %u and %.0f bytes of local memory; the device's limits are %" PRIu64
            " and %" PRIu64,
            name, launch.shape.x, resources.local_bytes, executor->facts.max_wg, executor->facts.local_bytes);
    if (launch.groups == 0)
        return STATUS_OK;
    return executor->backend->enqueue(executor->device, &(command_t){COMMAND_KERNEL, .launch = launch},
                                      fault);
}

static int run(scanbench_call *call, const char *kernel, uint64_t groups, unsigned wg,
               const scanbench_argument *arguments, size_t count)
{
    program_case_t *program = (program_case_t *)call;
    fault_t fault;
    if (program->helpers_status != STATUS_OK) // its arguments may be what failed
        return 1;
    launch_t launch = {.shape = {wg, 1}, .groups = groups};
    return conclude(call, run_kernel(program, kernel, launch, arguments, count, &fault), &fault);
}

void release_helpers_memory(program_case_t *program)
{
    const executor_t *executor = program->executor;
    while (program->retained_count > 0)
        clReleaseMemObject(program->retained[--program->retained_count]);
    for (unsigned i = 0; i < program->scratch_count; i++)
        executor->backend->release(executor->device, program->scratch[i].start.buffer);
    program->scratch_count = program->build_count = 0;
}

const struct scanbench_helpers program_helpers = {stop, scratch, build, run};
