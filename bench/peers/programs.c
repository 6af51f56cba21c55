#include "programs.h"

#include "plan/planning.h"
#include "problem/reference.h"

const peer_t program_peer = {.passes_over_nan = true}, python_peer = {.passes_over_nan = false};

void plan_program(const case_t *c, plan_t *plan, const peer_t *peer)
{
    plan->peer = peer;
    // Its order is unknown, so only the cap applies. A state with a longer chain would be refused.
    plan->depth = c->problem.op->rounds ? min_u64(c->problem.n, MAX_ROUNDINGS) : c->problem.n;
    add_step(plan, COMMAND_LIBRARY, NULL, 0, NULL, 0);
    append_operands(plan, &c->problem, true);
}

PLANNER(plan_python_peer)
{
    if (device->is_gpu && device->backend != BACKEND_CUDA)
        return FAIL(fault, STATUS_LIMIT, "%s runs through CUDA, or on the host", c->algorithm->name);
    if (c->problem.op->path || c->problem.n == 0 || c->problem.layout.kind == LAYOUT_KEYS ||
        covered_part(&c->problem.layout, c->problem.n).count < c->problem.n)
        return FAIL(fault, STATUS_LIMIT, "%s has no call for this case", c->algorithm->name);
    plan_program(c, plan, &python_peer);
    return STATUS_OK;
}
