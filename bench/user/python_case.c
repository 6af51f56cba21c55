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
    // A framework views whole rows, and may copy them, but the last row of an operand has no padding.
    uint64_t padding = execution->c.problem.layout.pitch * execution->c.problem.in->bytes;
    for (role_t role = execution->c.in_place; role < ROLE_COUNT; role++) {
        uint64_t bytes = execution->binding.operands[role].bytes + 2 * guard_of(program) + padding;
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

static void add_shape(command_line_t *words, const char *key, dimensions_t shape)
{
    text_t text = {0};
    append_dimensions(&text, &shape, "x");
    add_argument(words, "%s=%s", key, text.chars);
    text_free(&text);
}

// Rows that come as offsets are a flat array.
static void describe_layout(const problem_t *given, command_line_t *words)
{
    problem_t problem = *given;
    layout_t *layout = &problem.layout;
    layout->kind = layout->has_offsets ? LAYOUT_OFFSETS : layout->kind;
    add_shape(words, "shape", input_shape(&problem));
    add_shape(words, "out_shape", output_shape(&problem));
    add_argument(words, "axis=%u", layout->kind == LAYOUT_AXIS ? layout->spec->axis : 0);
    if (layout->pitch)
        add_argument(words, "pitch=%" PRIu64, layout->pitch);
    if (!is_ragged(layout))
        return;
    add_argument(words, "index_shape=%" PRIu64,
                 operand_of(&problem, layout->kind == LAYOUT_KEYS ? ROLE_KEYS : ROLE_OFFSETS).count);
    add_argument(words, "index_type=%s", index_type(layout)->name);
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
    const char *const names[ROLE_COUNT] = {[ROLE_INPUT] = "in",
                                           [ROLE_OUTPUT] = "out",
                                           [ROLE_OFFSETS] = "offsets",
                                           [ROLE_GATES] = "gates",
                                           [ROLE_KEYS] = "keys"};
    for (role_t role = 0; role < ROLE_COUNT; role++)
        if (names[role] && operand_of(problem, role).type)
            add_argument(words, "%s=%zu", names[role],
                         (size_t)(program->is_on_host ? mirror_of(program, role) + guard_of(program)
                                                      : program->arrays[role]));
    describe_layout(problem, words);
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

// Copies an array that the function returned, which `*reply` names, to the operand's. A new array has no
// earlier values to keep, so only the part that must be written is taken.
static status_t take_returned(const program_case_t *program, role_t role, char **reply, fault_t *fault)
{
    const problem_t *problem = &program->execution->c.problem;
    operand_t operand = operand_of(problem, role);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): Python has handles as numbers.
    place_t from = {(buffer_t *)strtoull(*reply, reply, 10), 0};
    from.offset = strtoull(*reply, reply, 10);
    segment_t part = role == ROLE_OUTPUT ? written_part(problem) : (segment_t){0, operand.count, 1};
    if (!from.buffer || part.count == 0 || (void *)from.buffer == program->arrays[role])
        return STATUS_OK;
    uint64_t skipped = part.first * operand.type->bytes, bytes = part.count * operand.type->bytes;
    if (program->is_on_host) {
        memmove(mirror_of(program, role) + guard_of(program) + skipped, (char *)from.buffer + skipped, bytes);
        return STATUS_OK;
    }
    place_t to = program->execution->binding.operands[role].start;
    command_t copy = {COMMAND_COPY,
                      {{from.buffer, from.offset + skipped}, {to.buffer, to.offset + skipped}, {NULL, bytes}},
                      .argument_count = 3};
    return program->executor->backend->enqueue(program->executor->device, &copy, fault);
}

status_t collect_program_result(const program_case_t *program, fault_t *fault)
{
    if (!is_python_case(program))
        return STATUS_OK;
    const executor_t *executor = program->executor;
    const execution_t *execution = program->execution;
    TRY(ask(program, "collect", NULL, fault));
    fault_t reply = *fault;
    char *rest = reply.message;
    TRY(take_returned(program, ROLE_OUTPUT, &rest, fault));
    TRY(take_returned(program, ROLE_RUN_KEYS, &rest, fault));
    if (program->is_on_host)
        TRY(copy_mirrors(program, true, fault));
    // A function tells the count of runs by the shape of what it returns, which has been checked.
    uint64_t runs = count_slabs(&execution->c.problem.layout);
    if (operand_of(&execution->c.problem, ROLE_RUN_COUNT).type)
        TRY(executor->backend->write(executor->device, execution->binding.operands[ROLE_RUN_COUNT].start,
                                     &runs, sizeof runs, fault));
    return executor->backend->finish(executor->device, fault);
}
