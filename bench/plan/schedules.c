// Multi-pass schedules: a kernel handles one tile, and is launched again on the tiles' totals.
#include "planning.h"

status_t check_shrinks(uint64_t per_total, fault_t *fault)
{
    if (per_total < 2)
        return FAIL(fault, STATUS_LIMIT, "a tile of 1 element never shrinks the problem; the least is 2");
    return STATUS_OK;
}

status_t schedule_reduce_by_tiles(const case_t *c, plan_t *plan, uint64_t per_total, uint64_t per_group,
                                  uint64_t depth, fault_t *fault)
{
    TRY(check_shrinks(per_total, fault));
    argument_t in = INPUT;
    for (uint64_t n = c->problem.n;;) {
        uint64_t count = groups_for(n, per_total);
        argument_t totals = count == 1 ? OUTPUT : reserve_scratch(plan, count * c->problem.in->bytes);
        LAUNCH(plan, "reduce_tiles", groups_for(n, per_group), in, totals, NUMBER(n));
        plan->depth += depth;
        plan->traffic_bytes += (n + count) * c->problem.in->bytes;
        if (count == 1)
            return STATUS_OK;
        in = totals;
        n = count;
    }
}

status_t schedule_scan_by_tiles(const case_t *c, plan_t *plan, uint64_t depth, fault_t *fault)
{
    TRY(check_shrinks(tile_size(plan), fault));
    // Level 0 is the output. Each level above holds the totals of the tiles below, scanned where they lie.
    struct {
        argument_t array;
        uint64_t n;
    } levels[MAX_STEPS] = {{OUTPUT, c->problem.n}};
    unsigned top = 0;
    for (;; top++) {
        uint64_t tiles = groups_for(levels[top].n, tile_size(plan));
        levels[top + 1].array = reserve_scratch(plan, tiles * c->problem.in->bytes);
        levels[top + 1].n = tiles;
        LAUNCH(plan, "scan_tiles", tiles, top == 0 ? INPUT : levels[top].array, levels[top].array,
               levels[top + 1].array, NUMBER(levels[top].n),
               NUMBER(top == 0 && c->problem.primitive == SCAN_INCLUSIVE));
        plan->depth += depth + 1;
        plan->traffic_bytes += (2 * levels[top].n + tiles) * c->problem.in->bytes;
        if (tiles == 1)
            break;
    }
    for (; top > 0; top--) {
        LAUNCH(plan, "add_carries", levels[top].n, levels[top - 1].array, levels[top].array,
               NUMBER(levels[top - 1].n));
        plan->traffic_bytes += (2 * levels[top - 1].n + levels[top].n) * c->problem.in->bytes;
    }
    return STATUS_OK;
}
