// The memory through which the work-groups of a single launch pass values.
#include "planning.h"

status_t check_atomics_64(const device_facts_t *device, fault_t *fault)
{
    if (!device->has_atomics_64)
        return FAIL(fault, STATUS_LIMIT, "the device has no 64-bit atomics (cl_khr_int64_base_atomics)");
    return STATUS_OK;
}

argument_t reserve_tile_status(const case_t *c, plan_t *plan, uint64_t slots, unsigned window)
{
    define(plan, "SLOTS_PER_LANE", window);
    return reserve_state(plan, slots * divide_up(c->problem.out->bytes, 4) * 8);
}

argument_t reserve_look_back(const case_t *c, plan_t *plan, uint64_t tiles, unsigned warp, unsigned window,
                             unsigned patience)
{
    define(plan, "PATIENCE", patience);
    define(plan, "IN_PLACE", c->in_place);
    plan->depth += divide_up(tiles, (uint64_t)window * warp) + window + ceil_log2(warp);
    return reserve_tile_status(c, plan, 2 * tiles, window);
}
