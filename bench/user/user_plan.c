// Plans for users' kernels, with the helpers of kernels/user/prelude.cl around them.
#include "plan/planning.h"
#include "user_kernel.h"

#include <math.h>

static void launch_reset(plan_t *plan, argument_t scratch, argument_t result, bool sets_identity)
{
    enum { MOST_GROUPS = 4096 };
    uint64_t words = scratch.bytes / sizeof(uint32_t);
    LAUNCH(plan, "scanbench_reset", min_u64(MOST_GROUPS, groups_for(words, wg_size(plan))), scratch,
           NUMBER(words), result, NUMBER(sets_identity));
    plan->traffic_bytes += scratch.bytes;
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
    launch_reset(plan, scratch, result, c->problem.primitive == REDUCE);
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

static status_t check_header_allows(const case_t *c, const kernel_header_t *header, fault_t *fault)
{
    const char *key = c->problem.primitive != header->primitive           ? "primitive"
                      : !listed_allows(&header->types, c->problem.in->id) ? "type"
                      : !listed_allows(&header->ops, c->problem.op->id)   ? "operator"
                      : !listed_allows(&header->wg, c->wg.x)              ? "wg"
                      : !listed_allows(&header->items, c->items)          ? "number of items"
                                                                          : NULL;
    return key ? FAIL(fault, STATUS_LIMIT, "the kernel's header does not list this %s", key) : STATUS_OK;
}

PLANNER(plan_user)
{
    const user_kernel_t *kernel = plan->user = c->algorithm->user;
    bool per_tile = kernel->header.schedule == SCHEDULE_PER_TILE;
    plan->program = (program_spec_t){"user/prelude.cl", .user_text = kernel->compiled.chars, c->problem.in,
                                     c->problem.out, .op = c->problem.op};
    define_operator(c->problem.in, c->problem.op, &plan->program);
    plan->flushes_subnormals |= device->atomic_add_flushes_subnormals; // which it may use
    if (c->wg.y > 1)
        return FAIL(fault, STATUS_LIMIT, "a user's kernel is launched in 1-D work-groups");
    TRY(check_header_allows(c, &kernel->header, fault));
    if (per_tile)
        TRY(check_shrinks(tile_size(plan), fault));
    if (device->pointer_alignment && c->offset * c->problem.in->bytes % device->pointer_alignment)
        return FAIL(fault, STATUS_LIMIT,
                    "OpenCL can shift a pointer into this device's buffers only by multiples of %u bytes",
                    device->pointer_alignment);

    argument_t out = pointer_to(&c->problem, ROLE_OUTPUT);
    if (c->problem.n == 0) {
        argument_t unused = reserve_guarded(plan, sizeof(uint64_t));
        launch_reset(plan, unused, c->problem.primitive == REDUCE ? out : unused,
                     c->problem.primitive == REDUCE);
    } else if (!per_tile) {
        plan_single_launch(c, plan, out);
    } else {
        uint64_t tile = tile_size(plan);
        return schedule_tiles(
            c, plan, (tiling_t){kernel->entry, "scanbench_add_carries", tile, tile, tile, .is_plain = true},
            fault);
    }
    return STATUS_OK;
}
