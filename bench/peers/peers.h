// Reference libraries, behind C entry points.
#ifndef SCANBENCH_PEERS_H
#define SCANBENCH_PEERS_H

#include "cub_call.h"
#include "plan/plan.h"

// A call's arguments are the input, the output, the library's own scratch, any offsets, and any gates.
struct peer {
    // May be NULL. Fails with STATUS_LIMIT when the library cannot run the case fairly on the open device.
    status_t (*prepare)(const case_t *c, uint64_t *scratch_bytes, fault_t *fault);
    status_t (*run)(const void *c, const native_call_t *call, fault_t *fault);
    // May be NULL.
    status_t (*count_launches)(const case_t *c, const native_call_t *call, unsigned *launches,
                               fault_t *fault);
    int (*library_version)(void);
    bool passes_over_nan; // in min and max
    bool may_block;       // it may wait for the device in the middle of a call, so the queue cannot be held
};

PLANNER(plan_cub);
PLANNER(plan_python_peer);
PLANNER(plan_boost_compute);

// As "3.0.1".
static inline const char *peer_version(const peer_t *peer)
{
    int version = peer->library_version(); // both libraries pack theirs this way
    return intern("%d.%d.%d", version / 100000, version / 100 % 1000, version % 100);
}

// NULL when the program was built without the library.
const peer_t *cub_peer(void);
const peer_t *boost_compute_peer(void);

// Both are empty when the program was built without CUB.
const char *cub_version(void);
const char *cub_compiler(void);

#endif
