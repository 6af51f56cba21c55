// The three functions of a program that is Python code, and what goes before and after each launch.
#include "program.h"

#include "base/base.h"
#include "python.h"
#include <inttypes.h>
#include <stdlib.h>

static const char *framework_of(const algorithm_t *algorithm)
{
    return algorithm->user ? algorithm->user->program->framework : algorithm->name;
}

bool runs_on_host_arrays(const algorithm_t *algorithm, backend_id_t backend)
{
    return (algorithm->traits & IS_PYTHON) &&
           (backend == BACKEND_CUDA ? strcmp(framework_of(algorithm), "numpy") == 0
                                    : strcmp(framework_of(algorithm), "pyopencl") != 0);
}

static status_t ask(const program_case_t *program, const char *verb, command_line_t *words, fault_t *reply)
{
    return ask_python(verb, (size_t)program, words, reply);
}

static uint64_t guard_of(const program_case_t *program)
{
    return program->is_guarded ? GUARD_BYTES : 0;
}

// In place, the input is the output.
static char *mirror_of(const program_case_t *program, role_t role)
{
    return program->mirrors[role == ROLE_INPUT && program->execution->c.in_place ? ROLE_OUTPUT : role];
}

static status_t make_mirrors(program_case_t *program, fault_t *fault)
{
    const execution_t *execution = program->execution;
    for (role_t role = execution->c.in_place; role < ROLE_COUNT; role++) {
        uint64_t bytes = execution->binding.operands[role].bytes + 2 * guard_of(program);
        if (operand_of(&execution->c.problem, role).type &&
            !(program->mirrors[role] = allocate_array(bytes + 1)))
            return FAIL(fault, STATUS_LIMIT, "host memory has no room for %s more",
                        format_bytes((double)bytes).chars);
    }
    return STATUS_OK;
}

// With their guard bands, so that the checks on the device see all that the function did.
static status_t copy_mirrors(const program_case_t *program, bool to_device, fault_t *fault)
{
    const executor_t *executor = program->executor;
    for (role_t role = 0; role < ROLE_COUNT; role++) {
        region_t region = program->execution->binding.operands[role];
        place_t start = {region.start.buffer, region.start.offset - guard_of(program)};
        uint64_t bytes = region.bytes + 2 * guard_of(program);
        if (program->mirrors[role] && bytes > 0)
            TRY(to_device
                    ? executor->backend->write(executor->device, start, program->mirrors[role], bytes, fault)
                    : executor->backend->read(executor->device, start, program->mirrors[role], bytes, fault));
    }
    return STATUS_OK;
}

static void add_shape(command_line_t *words, const char *key, dimensions_t shape, uint64_t count)
{
    text_t text = {0};
    append_dimensions(&text, shape.count ? &shape : &(dimensions_t){{count}, 1}, "x");
    add_argument(words, "%s=%s", key, text.chars);
    text_free(&text);
}

static void describe_case(const program_case_t *program, command_line_t *words)
{
    const scanbench_call *call = &program->call;
    const case_t *c = &program->execution->c;
    const problem_t *problem = &c->problem;
    const user_kernel_t *kernel = c->algorithm->user;
    add_argument(words, "arrays=%s", framework_of(c->algorithm));
    if (kernel) {
        add_argument(words, "path=%s", kernel->path);
        add_argument(words, "function=%s", kernel->program->function);
    }
    if (!program->is_on_host && program->executor->facts.backend == BACKEND_CUDA)
        add_argument(words, "card=%u", program->executor->facts.index);
    add_argument(words, "queue=%zu", (size_t)call->queue);
    const char *const names[ROLE_COUNT] = {
        [ROLE_INPUT] = "in", [ROLE_OUTPUT] = "out", [ROLE_OFFSETS] = "offsets", [ROLE_GATES] = "gates"};
    void *const arrays[ROLE_COUNT] = {[ROLE_INPUT] = call->in,
                                      [ROLE_OUTPUT] = call->out,
                                      [ROLE_OFFSETS] = call->offsets,
                                      [ROLE_GATES] = call->gates};
    for (role_t role = 0; role < ROLE_COUNT; role++)
        if (operand_of(problem, role).type)
            add_argument(
                words, "%s=%zu", names[role],
                (size_t)(program->is_on_host ? mirror_of(program, role) + guard_of(program) : arrays[role]));
    bool has_axis = problem->layout.kind == LAYOUT_AXIS && !call->offsets;
    add_shape(words, "shape", has_axis ? problem->layout.spec->shape : (dimensions_t){0}, problem->n);
    add_shape(words, "out_shape", has_axis ? output_shape(problem) : (dimensions_t){0},
              operand_of(problem, ROLE_OUTPUT).count);
    add_argument(words, "axis=%u", has_axis ? problem->layout.spec->axis : 0);
    if (call->offsets) {
        add_argument(words, "offsets_shape=%" PRIu64, operand_of(problem, ROLE_OFFSETS).count);
        add_argument(words, "offsets_type=i%u", 8 * operand_of(problem, ROLE_OFFSETS).type->bytes);
    }
    add_argument(words, "primitive=%s", call->primitive);
    add_argument(words, "op=%s", call->op);
    add_argument(words, "type=%s", call->type);
    add_argument(words, "out_type=%s", call->out_type);
    add_argument(words, "reverse=%d", call->reverse);
    add_argument(words, "wg=%u", call->wg);
    add_argument(words, "items=%u", call->items);
}

static void free_mirrors(program_case_t *program)
{
    for (role_t role = 0; role < ROLE_COUNT; role++) {
        free(program->mirrors[role]);
        program->mirrors[role] = NULL;
    }
}

static int set_up(scanbench_call *call)
{
    program_case_t *program = (program_case_t *)call;
    fault_t *fault = &program->helpers_fault;
    program->has_launched = false;
    program->watch.uses_default_stream = !program->is_on_host;
    program->helpers_status = program->is_on_host ? make_mirrors(program, fault) : STATUS_OK;
    if (program->helpers_status == STATUS_OK) {
        command_line_t words = {0};
        describe_case(program, &words);
        program->helpers_status = ask(program, "setup", &words, fault);
    }
    if (program->helpers_status != STATUS_OK)
        free_mirrors(program);
    return 0;
}

static int launch(scanbench_call *call)
{
    program_case_t *program = (program_case_t *)call;
    program->helpers_status = ask(program, "launch", NULL, &program->helpers_fault);
    program->has_launched = true;
    return 0;
}

static void tear_down(scanbench_call *call)
{
    ask((program_case_t *)call, "teardown", NULL, &(fault_t){""});
    free_mirrors((program_case_t *)call);
}

const program_copy_t python_functions = {set_up, launch, tear_down, .is_taken = false};

status_t ready_program_case(const program_case_t *program, fault_t *fault)
{
    if (!is_python_case(program))
        return STATUS_OK;
    TRY(copy_mirrors(program, false, fault));
    return ask(program, "ready", NULL, fault);
}

status_t collect_program_result(const program_case_t *program, fault_t *fault)
{
    if (!is_python_case(program))
        return STATUS_OK;
    const executor_t *executor = program->executor;
    const execution_t *execution = program->execution;
    TRY(ask(program, "collect", NULL, fault));
    char *rest = NULL;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): Python has handles as numbers.
    place_t from = {(buffer_t *)strtoull(fault->message, &rest, 10), 0};
    from.offset = strtoull(rest, NULL, 10);
    uint64_t bytes = from.buffer ? operand_of(&execution->c.problem, ROLE_OUTPUT).bytes : 0;
    if (program->is_on_host && bytes > 0)
        memmove(mirror_of(program, ROLE_OUTPUT) + guard_of(program), from.buffer, bytes);
    if (program->is_on_host)
        return copy_mirrors(program, true, fault);
    command_t copy = {COMMAND_COPY,
                      {from, execution->binding.operands[ROLE_OUTPUT].start, {NULL, bytes}},
                      .argument_count = 3};
    if (bytes > 0 && (void *)from.buffer != program->call.out)
        TRY(executor->backend->enqueue(executor->device, &copy, fault));
    return executor->backend->finish(executor->device, fault);
}
