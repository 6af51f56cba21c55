// Plans for the two plain ways to take segments. Their kernels say how they work, and where they are slow.
#include "planners.h"

static status_t walk_segments(const case_t *c, plan_t *plan, uint64_t segments_per_group, uint64_t step,
                              fault_t *fault)
{
    enum { MOST_GROUPS = 1 << 24, KAHAN_ROUNDINGS = 4 };
    const problem_t *problem = &c->problem;
    const layout_t *layout = &problem->layout;
    if (layout->kind == LAYOUT_FLAT)
        return FAIL(fault, STATUS_LIMIT, "%s needs --shape or --segments", c->algorithm->name);
    if (layout->kind == LAYOUT_KEYS)
        return FAIL(fault, STATUS_LIMIT, "%s takes no keys", c->algorithm->name);
    TRY(check_private_tile(plan, fault));
    define(plan, "HAS_OFFSETS", layout->kind == LAYOUT_OFFSETS);
    define(plan, "HAS_COLUMNS", layout->inner > 1);
    define(plan, "INDEX_BYTES", index_type(layout)->bytes);
    define(plan, "PITCHED", layout->pitch > 0);
    define(plan, "REVERSE", problem->reverse);
    define(plan, "REDUCES", problem->primitive == REDUCE);
    define(plan, "INCLUSIVE", problem->primitive == SCAN_INCLUSIVE);
    plan->depth += KAHAN_ROUNDINGS + (problem->n >> 22); // the compensation's own error grows with n
    if (problem->op->rounds)                             // which nothing compensates
        plan->depth += longest_segment(layout, problem->n) / step;
    plan->traffic_bytes = least_traffic(problem);

    // In place, one segment's total would overwrite the elements of another.
    uint64_t segments = count_segments(layout), output_bytes = operand_of(problem, ROLE_OUTPUT).bytes;
    bool stages = c->in_place && problem->primitive == REDUCE && output_bytes > 0;
    argument_t out = stages ? reserve_scratch(plan, output_bytes) : OUTPUT;
    LAUNCH(plan, "walk_segments", min_u64(MOST_GROUPS, groups_for(segments, segments_per_group)), INPUT, out,
           layout->kind == LAYOUT_OFFSETS ? OPERAND(ROLE_OFFSETS) : INPUT, NUMBER(segments),
           NUMBER(layout->length), NUMBER(layout->inner), NUMBER(layout->row),
           NUMBER(layout->pitch - layout->row));
    if (stages)
        ADD_STEP(plan, COMMAND_COPY, NULL, 0, out, OUTPUT, NUMBER(output_bytes));
    return STATUS_OK;
}

PLANNER(plan_item_per_segment)
{
    (void)device;
    plan->program.file = "ladder/segmented/per_item.cl";
    return walk_segments(c, plan, wg_size(plan), 1, fault);
}

PLANNER(plan_group_per_segment)
{
    (void)device;
    plan->program.file = "ladder/segmented/per_group.cl";
    plan->local_bytes = wg_size(plan) * bytes_per_total(plan);
    plan->depth = 2 * plan->choices.items + ceil_log2(wg_size(plan)) + 1;
    return walk_segments(c, plan, 1, tile_size(plan), fault);
}
