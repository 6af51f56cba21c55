// Plans that hand the work to a reference library.
#include "plan/planning.h"

#include "peers.h"

static status_t use_peer(const case_t *c, plan_t *plan, const peer_t *peer, const char *name, fault_t *fault)
{
    if (!peer)
        return FAIL(fault, STATUS_LIMIT,
                    "this bench-run was built without %s; scripts/build.sh adds it, or says what is missing",
                    name);
    add_param(plan, "version=%s", peer_version(peer));
    plan->peer = peer;
    plan->library = peer->run;
    plan->depth = c->problem.n; // neither states an order of addition, so only the cap applies
    // The size of the library's scratch is known only once the device is open.
    ADD_STEP(plan, COMMAND_LIBRARY, NULL, 0, reserve_state(plan, 0));
    append_operands(plan, &c->problem, false);
    return STATUS_OK;
}

static bool cub_way_fits(const case_t *c)
{
    const problem_t *problem = &c->problem;
    const layout_t *layout = &problem->layout;
    if (layout->kind == LAYOUT_KEYS)
        return c->way == CUB_BY_KEY;
    if (layout->pitch)
        return c->way == CUB_BY_KEY || (c->way == CUB_BY_OFFSETS && problem->primitive == REDUCE);
    if (covered_part(layout, problem->n).count < problem->n) // the other calls take every element
        return c->way == CUB_BY_OFFSETS;
    if (c->way == CUB_BY_HEAD_FLAGS)
        return layout->kind == LAYOUT_OFFSETS && problem->n > 0;
    if (c->way != CUB_BY_DETERMINISM)
        return c->way == CUB_BY_OFFSETS || layout->kind != LAYOUT_FLAT;
    // The reduction zeroes its output first, and then adds to it.
    return layout->kind == LAYOUT_FLAT && problem->op->id == OP_SUM && problem->n > 0 && !problem->reverse &&
           !(problem->primitive == REDUCE && c->in_place);
}

PLANNER(plan_cub)
{
    if (c->problem.primitive == REDUCE && !c->problem.op->commutative)
        return FAIL(fault, STATUS_LIMIT, "CUB's reduce needs a commutative operator");
    static const char *const calls[] = {"offsets", "by-key", "fixed-size", "head-flags"}; // as cub_way_t
    const layout_t *layout = &c->problem.layout;
    if (layout->kind != LAYOUT_FLAT &&
        (layout->inner > 1 || (layout->kind == LAYOUT_AXIS && !layout->inner) ||
         (layout->pitch && layout->row != layout->length)))
        return FAIL(fault, STATUS_LIMIT, "CUB has no call for any axis but the last");
    if (layout->kind != LAYOUT_FLAT && c->problem.primitive == REDUCE && c->in_place)
        return FAIL(fault, STATUS_LIMIT, "CUB does not reduce segments in place");
    if (!cub_way_fits(c))
        return FAIL(fault, STATUS_LIMIT, "CUB has no such call for this case");
    TRY(use_peer(c, plan, cub_peer(), "CUB", fault));
    bool reduces = c->problem.primitive == REDUCE;
    if (c->way == CUB_BY_DETERMINISM) {
        add_param(plan, "call=%s", reduces ? "not-guaranteed" : "run-to-run");
        plan->flushes_subnormals |= reduces && device->atomic_add_flushes_subnormals;
    } else if (layout->kind != LAYOUT_FLAT) {
        add_param(plan, "call=%s", calls[c->way]);
    }
    return STATUS_OK;
}

PLANNER(plan_boost_compute)
{
    if (!c->problem.op->commutative)
        return FAIL(fault, STATUS_LIMIT, "Boost.Compute needs a commutative operator");
    // Its GPU scan finishes at the start of the output's buffer, wherever it was told to write.
    if (c->offset > 0)
        return FAIL(fault, STATUS_LIMIT, "Boost.Compute is right only at offset 0");
    if (c->problem.n == 0 || c->problem.n > INT32_MAX - MIB)
        return FAIL(fault, STATUS_LIMIT, "Boost.Compute takes from 1 to about 2^31 elements");
    if (device->is_gpu && c->problem.op->id != OP_SUM && c->problem.primitive == SCAN_EXCLUSIVE)
        return FAIL(fault, STATUS_LIMIT, "on a GPU, Boost.Compute's exclusive scan takes 0 for the identity");
    if (device->is_gpu && c->problem.primitive == REDUCE && (uint64_t)(float)c->problem.n != c->problem.n)
        return FAIL(fault, STATUS_LIMIT,
                    "on a GPU, Boost.Compute's reduce rounds n to a float, and loses elements");
    if (is_inexact(c->problem.in, c->problem.op) && c->problem.op->id == OP_SUM && !device->is_gpu &&
        c->problem.n > 2 * MIB * device->compute_units)
        return FAIL(fault, STATUS_LIMIT,
                    "on a CPU, Boost.Compute adds floats in one chain a core, which beyond 2^21 can exceed "
                    "the tolerance");
    return use_peer(c, plan, boost_compute_peer(), "Boost.Compute", fault);
}
