// Boost.Compute as a peer.
#include "peers.h"

#include "boost_call.h"

static status_t run(const void *context, const native_call_t *native, fault_t *fault)
{
    const case_t *c = context;
    boost_call_t call = {
        .type = arithmetic_type(c->problem.in, c->problem.op)->name,
        .op = c->problem.op->name,
        .queue = native->queue,
        .in = native->buffers[1 + ROLE_INPUT], // after the state
        .out = native->buffers[1 + ROLE_OUTPUT],
        .n = c->problem.n,
        .identity_bits = identity_of(c->problem.in, c->problem.op),
        .reduces = c->problem.primitive == REDUCE,
        .exclusive = c->problem.primitive == SCAN_EXCLUSIVE,
    };
    boost_outcome_t outcome = boost_run(&call, fault->message, sizeof fault->message);
    if (outcome == BOOST_CALL_UNKNOWN)
        return FAIL(fault, STATUS_LIMIT, "Boost.Compute is not built for %s on %s", call.op,
                    c->problem.in->name);
    return outcome == BOOST_CALL_DONE ? STATUS_OK : STATUS_FAILED;
}

const peer_t *boost_compute_peer(void)
{
    static const peer_t peer = {
        .run = run, .library_version = boost_library_version, .passes_over_nan = true, .may_block = true};
    return &peer;
}
