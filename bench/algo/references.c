// Plans that hand the work to a reference library.
#include "planning.h"

#include "scanbench/peers.h"

PLANNER(plan_cub)
{
    (void)device;
    plan->peer = cub_peer();
    if (!plan->peer)
        return FAIL(fault, STATUS_LIMIT, "this bench-run was built without CUB");
    if (c->primitive == REDUCE && !c->op->commutative)
        return FAIL(fault, STATUS_LIMIT, "CUB's reduce needs a commutative operator");
    // The size of the library's scratch is known only once the device is open.
    ADD_STEP(plan, COMMAND_LIBRARY, NULL, 0, INPUT, OUTPUT, reserve_state(plan, 0));
    plan->depth = c->n; // CUB states no order of addition, so only the cap applies
    return STATUS_OK;
}
