// Plans for users' kernels, with the helpers of kernels/user/prelude.cl around them.
#include "plan/planning.h"

#include <inttypes.h>

static argument_t pointer_to(argument_t array, uint64_t bytes)
{
    return (argument_t){array.area, array.value, bytes, .is_pointer = true, array.index};
}

// Starts on a boundary at which any OpenCL device can make a sub-buffer, with a guard band before it.
static argument_t reserve_guarded(plan_t *plan, uint64_t bytes)
{
    plan->scratch_bytes = round_up(plan->scratch_bytes, GUARD_BYTES) + GUARD_BYTES;
    return pointer_to(reserve_scratch(plan, bytes), bytes);
}

static void launch_reset(plan_t *plan, argument_t scratch, argument_t result, bool sets_identity)
{
    enum { MOST_GROUPS = 4096 };
    uint64_t words = scratch.bytes / sizeof(uint32_t);
    LAUNCH(plan, "scanbench_reset", min_u64(MOST_GROUPS, groups_for(words, wg_size(plan))), scratch,
           NUMBER(words), result, NUMBER(sets_identity));
    plan->traffic_bytes += scratch.bytes;
}

static void plan_single_launch(const case_t *c, plan_t *plan, argument_t in, argument_t out)
{
    const kernel_header_t *header = &plan->user->header;
    uint64_t groups = groups_for(c->problem.n, tile_size(plan));
    uint64_t bytes = header->scratch_in_all + groups * header->scratch_per_group;
    argument_t scratch = reserve_guarded(plan, round_up(max_u64(bytes, 1), sizeof(uint32_t)));
    // In place, setting the identity would overwrite the first element before the kernel had read it.
    argument_t result =
        c->problem.primitive == REDUCE && c->in_place ? reserve_guarded(plan, out.bytes) : out;
    launch_reset(plan, scratch, result, c->problem.primitive == REDUCE);
    LAUNCH(plan, plan->user->entry, groups, in, result, scratch, NUMBER(c->problem.n));
    if (result.area != out.area)
        ADD_STEP(plan, COMMAND_COPY, NULL, 0, result, out, NUMBER(out.bytes));
    plan->traffic_bytes += least_traffic(&c->problem);
    plan->depth = c->problem.n;
}

static void plan_tiled_reduce(const case_t *c, plan_t *plan, argument_t in, argument_t out)
{
    for (uint64_t n = c->problem.n, tiles = 0; tiles != 1; n = tiles) {
        tiles = groups_for(n, tile_size(plan));
        argument_t totals = tiles == 1 ? out : reserve_guarded(plan, tiles * c->problem.in->bytes);
        LAUNCH(plan, plan->user->entry, tiles, in, totals, NUMBER(n));
        plan->traffic_bytes += (n + tiles) * c->problem.in->bytes;
        plan->depth += tile_size(plan);
        in = totals;
    }
}

// The totals are scanned into an array of their own, since the kernel may not be right in place.
static void plan_tiled_scan(const case_t *c, plan_t *plan, argument_t in, argument_t out)
{
    argument_t scanned[MAX_STEPS] = {out};
    uint64_t counts[MAX_STEPS] = {c->problem.n};
    unsigned top = 0;
    for (;; top++) {
        uint64_t tiles = counts[top + 1] = groups_for(counts[top], tile_size(plan));
        argument_t totals = reserve_guarded(plan, tiles * c->problem.in->bytes);
        LAUNCH(plan, plan->user->entry, tiles, in, scanned[top], totals, NUMBER(counts[top]));
        plan->traffic_bytes += (2 * counts[top] + tiles) * c->problem.in->bytes;
        plan->depth += tile_size(plan) + 1;
        if (tiles == 1)
            break;
        in = totals;
        scanned[top + 1] = reserve_guarded(plan, totals.bytes);
    }
    for (; top > 0; top--) {
        LAUNCH(plan, "scanbench_add_carries", counts[top] - 1, scanned[top - 1], scanned[top],
               NUMBER(counts[top - 1]), NUMBER(c->problem.primitive == SCAN_INCLUSIVE));
        plan->traffic_bytes += (2 * (counts[top - 1] - tile_size(plan)) + counts[top]) * c->problem.in->bytes;
    }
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
    plan->file = "user/prelude.cl";
    plan->type = c->problem.in;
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

    argument_t in = pointer_to(INPUT, c->problem.n * c->problem.in->bytes);
    argument_t out =
        pointer_to(OUTPUT, (c->problem.primitive == REDUCE ? 1 : c->problem.n) * c->problem.in->bytes);
    if (c->problem.n == 0) {
        argument_t unused = reserve_guarded(plan, sizeof(uint64_t));
        launch_reset(plan, unused, c->problem.primitive == REDUCE ? out : unused,
                     c->problem.primitive == REDUCE);
    } else if (!per_tile) {
        plan_single_launch(c, plan, in, out);
    } else {
        (c->problem.primitive == REDUCE ? plan_tiled_reduce : plan_tiled_scan)(c, plan, in, out);
    }
    return STATUS_OK;
}
