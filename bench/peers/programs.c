#include "programs.h"

#include "plan/planning.h"
#include "problem/reference.h"

const peer_t program_peer = {.passes_over_nan = true}, python_peer = {.passes_over_nan = false};

void plan_program(const case_t *c, plan_t *plan, const peer_t *peer)
{
    plan->peer = peer;
    // Its order is unknown, so only the cap applies. A state with a longer chain would be refused.
    plan->depth = c->problem.op->rounds ? min_u64(c->problem.n, MAX_ROUNDINGS) : c->problem.n;
    ADD_STEP(plan, COMMAND_LIBRARY, NULL, 0, pointer_to(&c->problem, ROLE_INPUT),
             pointer_to(&c->problem, ROLE_OUTPUT));
    if (operand_of(&c->problem, ROLE_OFFSETS).type)
        plan->steps->arguments[plan->steps->argument_count++] = pointer_to(&c->problem, ROLE_OFFSETS);
    if (c->problem.op->takes_gates)
        plan->steps->arguments[plan->steps->argument_count++] = pointer_to(&c->problem, ROLE_GATES);
}

PLANNER(plan_python_peer)
{
    if (device->is_gpu && device->backend != BACKEND_CUDA)
        return FAIL(fault, STATUS_LIMIT, "%s runs through CUDA, or on the host", c->algorithm->name);
    if (c->problem.op->path || c->problem.n == 0)
        return FAIL(fault, STATUS_LIMIT, "%s has no call for this case", c->algorithm->name);
    plan_program(c, plan, &python_peer);
    return STATUS_OK;
}
