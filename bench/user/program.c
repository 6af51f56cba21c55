// Loads a user's program, and calls its three functions.
#include "program.h"

#include "base/base.h"
#include "base/files.h"
#include "base/shared_object.h"
#include "device/backends.h"
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>

// The loader gives the same instance for the same file, so a further copy needs a file of its own.
static status_t copy_object(const char *object, char path[PATH_MAX], fault_t *fault)
{
    text_t bytes = {0}, copy = {0};
    status_t status = text_add_path(&bytes, object)
                          ? hold_shared_object(object, &bytes, &copy, fault)
                          : FAIL(fault, STATUS_FAILED, "cannot copy %s: %s", object, strerror(errno));
    copy_text(path, PATH_MAX, text_chars(&copy));
    text_free(&bytes);
    text_free(&copy);
    return status;
}

// Copies stay loaded, for later cases. Not every library survives being unloaded.
static status_t take_copy(user_program_t *program, size_t *taken, fault_t *fault)
{
    for (*taken = 0; *taken < program->copy_count; ++*taken)
        if (!program->copies[*taken].is_taken)
            return STATUS_OK;
    char path[PATH_MAX];
    copy_text(path, sizeof path, text_chars(&program->object));
    if (program->copy_count > 0)
        TRY(copy_object(program->object.chars, path, fault));
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return FAIL(fault, STATUS_FAILED, "the program did not load: %s", dlerror());
    program_copy_t copy = {0};
    load_symbol(library, "scanbench_setup", &copy.setup);
    load_symbol(library, "scanbench_teardown", &copy.teardown);
    load_symbol(library, "scanbench_call_and_catch", &copy.call_and_catch);
    load_symbol(library, "scanbench_take_cuda_error", &copy.take_cuda_error);
    if (!load_symbol(library, "scanbench_launch", &copy.launch))
        return FAIL(fault, STATUS_FAILED,
                    "the program has no scanbench_launch; include <scanbench_program.h>, and define it as "
                    "int scanbench_launch(scanbench_call *call)");
    program->copies = grow(program->copies, program->copy_count, &program->copy_capacity, sizeof copy);
    program->copies[program->copy_count++] = copy;
    return STATUS_OK;
}

static const program_copy_t *copy_of(const program_case_t *program)
{
    return program->loaded ? &program->loaded->copies[program->copy] : &python_functions;
}

static int call_function(program_case_t *program, int (*function)(scanbench_call *call))
{
    const program_copy_t *copy = copy_of(program);
    return !function              ? 0
           : copy->call_and_catch ? copy->call_and_catch(function, &program->call)
                                  : function(&program->call);
}

// Programs tend to return the runtime's error, or a mere 1 where the runtime has said more.
static status_t judge_call(program_case_t *program, const char *function, int returned, fault_t *fault)
{
    const executor_t *executor = program->executor;
    const char *cuda_error = copy_of(program)->take_cuda_error ? copy_of(program)->take_cuda_error() : NULL;
    if (returned == 0 && !cuda_error && program->helpers_status == STATUS_OK)
        return STATUS_OK;
    TRY(executor->backend->finish(executor->device, fault)); // a kernel's crash may be the true cause
    if (program->helpers_status != STATUS_OK)
        return FAIL(fault, program->helpers_status, "%s", program->helpers_fault.message);
    fault_describe(fault, "%s returned %d", function, returned);
    if (cuda_error)
        fault_describe(fault, "%s, and CUDA's last error was: %s", fault->message, cuda_error);
    else if (program->watch.refusal.message[0])
        fault_describe(fault, "%s after this error: %s", fault->message, program->watch.refusal.message);
    return STATUS_FAILED;
}

static status_t launch(const void *context, const native_call_t *native, fault_t *fault)
{
    (void)native; // setup has given it the same
    program_case_t *program = (program_case_t *)context;
    double start = seconds_now();
    int returned = call_function(program, copy_of(program)->launch);
    program->launch_seconds = seconds_now() - start;
    return judge_call(program, "scanbench_launch", returned, fault);
}

status_t open_program_case(const executor_t *executor, execution_t *execution, program_case_t **opened,
                           fault_t *fault)
{
    const algorithm_t *algorithm = execution->c.algorithm;
    user_program_t *loaded = algorithm->traits & IS_PYTHON ? NULL : algorithm->user->program;
    size_t copy = 0;
    if (loaded && loaded->failure.message[0])
        return FAIL(fault, STATUS_FAILED, "%s", loaded->failure.message);
    if (loaded) {
        TRY(take_copy(loaded, &copy, fault));
        loaded->copies[copy].is_taken = true;
    }
    program_case_t *program = *opened = allocate_zeroed(1, sizeof *program);
    *program = (program_case_t){.executor = executor,
                                .execution = execution,
                                .loaded = loaded,
                                .copy = copy,
                                .is_on_host = runs_on_host_arrays(algorithm, executor->facts.backend)};
    execution->plan.library = launch;
    execution->library_context = program;
    execution->watch = &program->watch;
    return STATUS_OK;
}

static void tear_down(program_case_t *program)
{
    const executor_t *executor = program->executor;
    fault_t unused;
    // On a device that is lost, its errors would only make the program end the process.
    bool is_alive = executor->backend->finish(executor->device, &unused) == STATUS_OK;
    if (program->is_set_up && copy_of(program)->teardown && is_alive)
        copy_of(program)->teardown(&program->call);
    if (copy_of(program)->take_cuda_error)
        copy_of(program)->take_cuda_error();
    release_helpers_memory(program);
    program->is_set_up = false;
    program->helpers_status = STATUS_OK;
}

static status_t set_up(const void *context, const native_call_t *native, fault_t *fault)
{
    program_case_t *program = (program_case_t *)context;
    const case_t *c = &program->execution->c;
    const problem_t *problem = &c->problem;
    scanbench_call *call = &program->call;
    const layout_t *layout = &problem->layout;
    void **arrays = program->arrays;
    find_operands(problem, native->buffers, arrays);
    for (unsigned i = 0; i < program->execution->plan.steps->argument_count; i++)
        keep_handle(program, native->buffers[i]);
    bool has_bounds = is_ragged(layout) || layout->has_offsets;
    program->identity = problem->op->finds_index ? UINT64_MAX : identity_of(problem->out, problem->op);
    *call = (scanbench_call){.queue = native->queue,
                             .in = arrays[ROLE_INPUT],
                             .out = arrays[ROLE_OUTPUT],
                             .n = problem->n,
                             .wg = c->wg.x ? c->wg.x : 256,
                             .items = c->items ? c->items : 4,
                             .folder = program->loaded ? program->loaded->folder : NULL,
                             .helpers = &program_helpers,
                             .primitive = primitive_names[problem->primitive],
                             .op = problem->op->name,
                             .type = problem->in->name,
                             .out_type = problem->out->name,
                             .c_type = problem->in->kernel_name,
                             .out_c_type = problem->out->kernel_name,
                             .type_bytes = problem->in->bytes,
                             .out_type_bytes = problem->out->bytes,
                             .identity = &program->identity,
                             .offsets = arrays[ROLE_OFFSETS],
                             .segments = layout->kind == LAYOUT_KEYS ? 0
                                         : has_bounds                ? count_slabs(layout)
                                                                     : layout->segments,
                             .length = has_bounds ? 0 : longest_segment(layout, problem->n),
                             .inner = count_columns(layout),
                             .reverse = problem->reverse,
                             .gates = arrays[ROLE_GATES],
                             .index_bytes = index_type(layout)->bytes,
                             .keys = arrays[ROLE_KEYS],
                             .run_keys = arrays[ROLE_RUN_KEYS],
                             .run_count = arrays[ROLE_RUN_COUNT],
                             .row = layout->pitch ? layout->row : max_u64(1, problem->n),
                             .pitch = layout->pitch ? layout->pitch : max_u64(1, problem->n)};
    int returned = call_function(program, copy_of(program)->setup);
    program->is_set_up = returned == 0 && program->helpers_status == STATUS_OK;
    return judge_call(program, "scanbench_setup", returned, fault);
}

status_t set_up_program_case(program_case_t *program, fault_t *fault)
{
    command_t command;
    bind_run(program->execution, &command);
    if (program->is_set_up && memcmp(program->bound, command.arguments, sizeof program->bound) == 0)
        return STATUS_OK;
    tear_down(program);
    memcpy(program->bound, command.arguments, sizeof program->bound);
    command.library = set_up;
    return program->executor->backend->enqueue(program->executor->device, &command, fault);
}

void close_program_case(program_case_t *program)
{
    if (!program)
        return;
    tear_down(program);
    if (program->loaded)
        program->loaded->copies[program->copy].is_taken = false;
    free(program);
}
