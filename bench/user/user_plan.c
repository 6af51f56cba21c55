// Plans for users' kernels, with the helpers of kernels/user/prelude.cl around them.
#include "algorithms/planners.h"
#include "peers/programs.h"
#include "plan/planning.h"
#include "problem/reference.h"
#include "program.h"

#include <inttypes.h>
#include <math.h>

static void launch_reset(plan_t *plan, argument_t scratch, argument_t result, uint64_t identities)
{
    enum { MOST_GROUPS = 4096 };
    uint64_t words = scratch.bytes / sizeof(uint32_t);
    LAUNCH(plan, "scanbench_reset",
           min_u64(MOST_GROUPS, groups_for(max_u64(words, identities), wg_size(plan))), scratch,
           NUMBER(words), result, NUMBER(identities));
    plan->traffic_bytes += scratch.bytes;
}

static uint64_t count_identities(const problem_t *problem)
{
    return problem->primitive == REDUCE ? operand_of(problem, ROLE_OUTPUT).count : 0;
}

static void plan_single_launch(const case_t *c, plan_t *plan, argument_t out)
{
    const user_kernel_t *kernel = c->algorithm->user;
    const kernel_header_t *header = &kernel->header;
    uint64_t groups = groups_for(c->problem.n, tile_size(plan));
    uint64_t bytes = header->scratch_in_all + groups * header->scratch_per_group;
    argument_t scratch = reserve_guarded(plan, round_up(max_u64(bytes, 1), sizeof(uint32_t)));
    // In place, setting the identity would overwrite the first element before the kernel had read it.
    argument_t result =
        c->problem.primitive == REDUCE && c->in_place ? reserve_guarded(plan, out.bytes) : out;
    launch_reset(plan, scratch, result, count_identities(&c->problem));
    LAUNCH(plan, kernel->entry, groups, pointer_to(&c->problem, ROLE_INPUT), result, scratch,
           NUMBER(c->problem.n));
    if (result.area != out.area)
        ADD_STEP(plan, COMMAND_COPY, NULL, 0, result, out, NUMBER(out.bytes));
    plan->traffic_bytes += least_traffic(&c->problem);
    plan->depth = c->problem.n;
}

// IDENTITY is a constant, which a kernel may use wherever C wants one.
static void define_operator(const type_t *type, const op_t *op, program_spec_t *program)
{
    char *defines = program->defines;
    bool is_float = type->kind == KIND_FLOAT;
    bits_t identity = identity_of(type, op);
    double real = is_float ? float_from_bits(type, identity) : 0;
    const char *infinity = real < 0 ? "-SCANBENCH_INFINITY" : "SCANBENCH_INFINITY";
    append_text(defines, sizeof program->defines, "#define IDENTITY %s\n",
                !is_float     ? "SCANBENCH_IDENTITY_BITS"
                : isinf(real) ? infinity
                              : format_value(type, identity).chars);
    // Only unsigned arithmetic is sure to wrap, and C would promote a narrow type to int.
    append_text(defines, sizeof program->defines, "#define ARITHMETIC_TYPE %s\n",
                is_float || !op->wraps ? "value_t"
                : type->bytes == 8     ? "unsigned long"
                                       : "unsigned");
}

static void describe_text(const problem_t *problem, const user_kernel_t *kernel, plan_t *plan)
{
    plan->program =
        (program_spec_t){kernel->header.converts ? "user/converting.cl" : "user/prelude.cl",
                         .user_text = kernel->compiled.chars, problem->in, problem->out, .op = problem->op};
    define_operator(total_type(problem->in, problem->out), problem->op, &plan->program);
    append_text(plan->program.defines, sizeof plan->program.defines, "#define NO_OUTPUT 0x%" PRIx64 "UL\n",
                identity_of(problem->out, problem->op));
    if (kernel->header.reverse == SAID_YES)
        define(plan, "REVERSE", problem->reverse);
}

static status_t check_layout(const problem_t *problem, const kernel_header_t *header, fault_t *fault)
{
    layout_kind_t kind = problem->layout.kind;
    if (problem->reverse && header->reverse != SAID_YES)
        return FAIL(fault, STATUS_LIMIT, "the kernel's header lacks reverse: yes");
    if (header->keys == SAID_YES && kind != LAYOUT_KEYS)
        return FAIL(fault, STATUS_LIMIT, "the program takes the keys of --keys");
    if (header->segments == SAID_YES && !is_ragged(&problem->layout) && !problem->layout.has_offsets)
        return FAIL(fault, STATUS_LIMIT,
                    "the kernel takes offsets: those of --segments, or of a shape's rows");
    if (header->segments != SAID_YES && kind != LAYOUT_FLAT &&
        (kind != LAYOUT_AXIS || header->shape != SAID_YES))
        return FAIL(fault, STATUS_LIMIT, "the kernel's header lacks %s: yes",
                    option_of(problem->layout.spec));
    const char *missing = problem->layout.spec ? missing_key(header, problem->layout.spec->form) : NULL;
    return missing ? FAIL(fault, STATUS_LIMIT, "the kernel's header lacks %s", missing) : STATUS_OK;
}

static status_t check_header_allows(const case_t *c, const kernel_header_t *header, fault_t *fault)
{
    const char *key = c->problem.primitive != header->primitive              ? "primitive"
                      : !listed_allows(&header->types, c->problem.in->id)    ? "type"
                      : !listed_allows(&header->ops, c->problem.op->id)      ? "operator"
                      : c->problem.out != header_output(header, &c->problem) ? "out-type"
                      : !listed_allows(&header->wg, c->wg.x)                 ? "wg"
                      : !listed_allows(&header->items, c->items)             ? "number of items"
                                                                             : NULL;
    if (key)
        return FAIL(fault, STATUS_LIMIT, "the kernel's header does not list this %s", key);
    if (c->in_place && header->in_place == SAID_NO)
        return FAIL(fault, STATUS_LIMIT, "the kernel's header has in-place: no");
    return check_layout(&c->problem, header, fault);
}

static status_t check_size(const case_t *c, fault_t *fault)
{
    sizes_t sizes = sizes_for(c);
    uint64_t n = c->problem.n;
    if (n > c->algorithm->user->largest_n)
        return FAIL(fault, STATUS_LIMIT, "the kernel's n has 32 bits");
    if (n % sizes.multiple)
        return FAIL(fault, STATUS_LIMIT, "the header's size-multiple is %" PRIu64, sizes.multiple);
    if (n < sizes.least || n > sizes.most)
        return FAIL(fault, STATUS_LIMIT, "the header's %s allows no size %s %" PRIu64,
                    n < sizes.least ? "size-min" : "size-max", n < sizes.least ? "below" : "above",
                    n < sizes.least ? sizes.least : sizes.most);
    return STATUS_OK;
}

// Gives each launch of the user's kernel its n in the width that it has, its segments and its local memory.
static status_t fit_arguments(const case_t *c, const device_facts_t *device, plan_t *plan, fault_t *fault)
{
    const user_kernel_t *kernel = c->algorithm->user;
    const kernel_header_t *header = &kernel->header;
    bool is_parameter = header->has_local && device->backend == BACKEND_OPENCL;
    uint64_t local = 0;
    if (header->has_local && (!evaluate_formula(header->local, c, &local) || local > INT32_MAX))
        return FAIL(fault, STATUS_LIMIT, "the header's local comes to no number of bytes that a device has");
    plan->local_bytes = is_parameter ? local : 0;
    plan->dynamic_local_bytes = is_parameter ? 0 : (unsigned)local;
    for (step_t *step = plan->steps; step < plan->steps + plan->step_count; step++) {
        if (step->kernel != kernel->entry)
            continue;
        step->arguments[step->argument_count - 1].passing =
            kernel->largest_n <= UINT32_MAX ? AS_32_BITS : AS_USUAL;
        if (header->segments == SAID_YES) {
            step->arguments[step->argument_count++] = pointer_to(&c->problem, ROLE_OFFSETS);
            step->arguments[step->argument_count++] = NUMBER(c->problem.layout.segments);
        }
        if (header->shape == SAID_YES) {
            step->arguments[step->argument_count++] =
                NUMBER(longest_segment(&c->problem.layout, c->problem.n));
            step->arguments[step->argument_count++] = NUMBER(max_u64(1, c->problem.layout.inner));
        }
        if (is_parameter)
            step->arguments[step->argument_count++] =
                (argument_t){.value = max_u64(1, local), .passing = AS_LOCAL_BYTES};
    }
    return STATUS_OK;
}

static status_t plan_kernel(const case_t *c, const device_facts_t *device, plan_t *plan, fault_t *fault)
{
    const user_kernel_t *kernel = c->algorithm->user;
    argument_t out = pointer_to(&c->problem, ROLE_OUTPUT);
    uint64_t tile = tile_size(plan);
    describe_text(&c->problem, kernel, plan);
    if (kernel->header.schedule == SCHEDULE_PER_TILE)
        TRY(check_shrinks(tile, fault));
    if (c->problem.n == 0) {
        argument_t unused = reserve_guarded(plan, sizeof(uint64_t));
        launch_reset(plan, unused, out.bytes > 0 ? out : unused, count_identities(&c->problem));
    } else if (kernel->header.schedule == SCHEDULE_SINGLE_LAUNCH) {
        plan_single_launch(c, plan, out);
    } else {
        TRY(schedule_tiles(
            c, plan, (tiling_t){kernel->entry, "scanbench_add_carries", tile, tile, tile, .is_plain = true},
            fault));
    }
    return fit_arguments(c, device, plan, fault);
}

static PLANNER(plan_step_copy)
{
    const user_kernel_t *kernel = c->algorithm->user;
    planner_t planner = planner_for(kernel->header.step, c->problem.primitive);
    if (planner == plan_shuffle && device->shuffles == SHUFFLES_NONE) {
        planner = plan_shuffle_emulated;
        add_param(plan, "shuffles=emulated");
    }
    plan->program.source = kernel->compiled.chars;
    return planner(c, device, plan, fault);
}

PLANNER(plan_user)
{
    const user_kernel_t *kernel = c->algorithm->user;
    plan->flushes_subnormals |= device->atomic_add_flushes_subnormals; // which it may use
    if (c->wg.y > 1)
        return FAIL(fault, STATUS_LIMIT, "a user's kernel is launched in 1-D work-groups");
    TRY(check_header_allows(c, &kernel->header, fault));
    TRY(check_size(c, fault));
    if (kernel->header.step)
        return plan_step_copy(c, device, plan, fault);
    uint64_t least_shift = c->offset * min_u64(c->problem.in->bytes, c->problem.out->bytes);
    if (device->pointer_alignment && least_shift % device->pointer_alignment)
        return FAIL(fault, STATUS_LIMIT,
                    "OpenCL can shift a pointer into this device's buffers only by multiples of %u bytes",
                    device->pointer_alignment);
    if (!kernel->program)
        return plan_kernel(c, device, plan, fault);
    plan_program(c, plan, &program_peer);
    return STATUS_OK;
}
