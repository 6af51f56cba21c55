// Multi-pass schedules. Level 0 is the problem's own arrays, and each level above has the totals of the tiles
// below.
#include "planning.h"

typedef struct {
    argument_t in, out;
    uint64_t n, in_bytes, out_bytes, number;
} level_t;

static level_t first_level(const problem_t *problem, bool as_pointers)
{
    return (level_t){as_pointers ? pointer_to(problem, ROLE_INPUT) : INPUT,
                     as_pointers ? pointer_to(problem, ROLE_OUTPUT) : OUTPUT,
                     problem->n,
                     operand_of(problem, ROLE_INPUT).bytes,
                     operand_of(problem, ROLE_OUTPUT).bytes,
                     0};
}

static level_t level_above(plan_t *plan, const level_t *below, uint64_t per_total, bool as_pointers)
{
    uint64_t n = groups_for(below->n, per_total), bytes = n * bytes_per_total(plan);
    argument_t totals = (as_pointers ? reserve_guarded : reserve_scratch)(plan, bytes);
    return (level_t){totals, totals, n, bytes, bytes, below->number + 1};
}

status_t check_shrinks(uint64_t per_total, fault_t *fault)
{
    if (per_total < 2)
        return FAIL(fault, STATUS_LIMIT, "a tile of 1 element never shrinks the problem; the least is 2");
    return STATUS_OK;
}

// Ends the latest launch's arguments with a number, if its kernel takes it.
static void add_number(plan_t *plan, bool is_taken, uint64_t number)
{
    if (is_taken)
        append_argument(plan, NUMBER(number));
}

static void schedule_reduce(plan_t *plan, const tiling_t *tiling, level_t level)
{
    const level_t result = {level.out, .n = 1, level.out_bytes};
    do {
        level_t above = level.n <= tiling->per_total
                            ? result
                            : level_above(plan, &level, tiling->per_total, tiling->is_plain);
        LAUNCH(plan, tiling->kernel, groups_for(level.n, tiling->per_group), level.in, above.in,
               NUMBER(level.n));
        add_number(plan, tiling->takes_level, level.number);
        plan->depth += tiling->depth;
        plan->traffic_bytes += level.in_bytes + above.in_bytes;
        level = above;
    } while (level.n > 1);
}

static void schedule_scan(plan_t *plan, const tiling_t *tiling, level_t first, bool inclusive)
{
    level_t levels[MAX_STEPS] = {first}, *level = levels;
    for (;; level++) {
        level[1] = level_above(plan, level, tiling->per_total, tiling->is_plain);
        LAUNCH(plan, tiling->kernel, level[1].n, level->in, level->out, level[1].in, NUMBER(level->n));
        add_number(plan, !tiling->is_plain, level == levels && inclusive);
        add_number(plan, tiling->takes_level, level->number);
        plan->depth += tiling->depth + 1;
        plan->traffic_bytes += level->in_bytes + level->out_bytes + level[1].in_bytes;
        if (level[1].n == 1)
            break;
        if (tiling->is_plain)
            level[1].out = reserve_guarded(plan, level[1].out_bytes);
    }
    // An inclusive scan of the totals has no carry for the first tile, so a plain kernel's is left out.
    for (uint64_t left_out = tiling->is_plain; level > levels; level--) {
        LAUNCH(plan, tiling->add_carries, level->n - left_out, level[-1].out, level->out,
               NUMBER(level[-1].n));
        add_number(plan, tiling->is_plain, inclusive);
        plan->traffic_bytes +=
            2 * (level[-1].out_bytes - left_out * tiling->per_total * bytes_per_total(plan)) +
            level->out_bytes;
    }
}

status_t schedule_tiles(const case_t *c, plan_t *plan, tiling_t tiling, fault_t *fault)
{
    TRY(check_shrinks(tiling.per_total, fault));
    level_t first = first_level(&c->problem, tiling.is_plain);
    if (c->problem.primitive == REDUCE)
        schedule_reduce(plan, &tiling, first);
    else
        schedule_scan(plan, &tiling, first, c->problem.primitive == SCAN_INCLUSIVE);
    return STATUS_OK;
}

// A tile of 1 would never shrink, so `global` combines pairs at the least.
static uint64_t radix_of(const plan_t *plan)
{
    return max_u64(2, plan->choices.items);
}

void use_global_kernels(plan_t *plan, primitive_t primitive)
{
    plan->program.file = primitive == REDUCE ? "ladder/reduce/global.cl" : "ladder/scan/global.cl";
    define(plan, "RADIX", radix_of(plan));
}

status_t schedule_global(const case_t *c, plan_t *plan, fault_t *fault)
{
    uint64_t radix = radix_of(plan), per_group = radix * wg_size(plan);
    if (c->problem.primitive == REDUCE)
        return schedule_tiles(
            c, plan, (tiling_t){"reduce_tiles", .per_total = radix, per_group, radix, .takes_level = true},
            fault);
    level_t levels[MAX_STEPS] = {first_level(&c->problem, false)}, *level = levels;
    for (; level->n > radix; level++) {
        level[1] = level_above(plan, level, radix, false);
        LAUNCH(plan, "reduce_tiles", groups_for(level->n, per_group), level->in, level[1].in,
               NUMBER(level->n), NUMBER(level->number));
        plan->traffic_bytes += level->in_bytes + level[1].in_bytes;
    }
    level[1].out = level->in; // the top level's one work-item reads no carry
    for (size_t left = level->number + 1; left-- > 0;) {
        level = &levels[left];
        LAUNCH(plan, "scan_down", groups_for(level->n, per_group), level->in, level->out, level[1].out,
               NUMBER(level->n), NUMBER(level == levels && c->problem.primitive == SCAN_INCLUSIVE),
               NUMBER(level->number));
        plan->traffic_bytes += level->in_bytes + level->out_bytes + level[1].out_bytes;
        plan->depth += radix + 1;
    }
    return STATUS_OK;
}

PLANNER(plan_global)
{
    (void)device;
    use_global_kernels(plan, c->problem.primitive);
    return schedule_global(c, plan, fault);
}
