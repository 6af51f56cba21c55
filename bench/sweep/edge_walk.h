// Decides, from how a kernel's edge cases have gone, which of the rest are worth their time.
#ifndef SCANBENCH_EDGE_WALK_H
#define SCANBENCH_EDGE_WALK_H

#include "sweep.h"

// For one device; zero-initialise it.
typedef struct {
    batch_t last_failed;
    unsigned failed_variants;
    bool timed_out;
    // Of the kernel's latest large case; 0 if it has had none.
    double large_seconds;
    uint64_t large_n;
} edge_walk_t;

// May skip the case. Returns the timeout for it.
double begin_edge_case(edge_walk_t *walk, const sweep_t *sweep, const batch_t *batch, outcome_t *outcome);
void end_edge_case(edge_walk_t *walk, const sweep_t *sweep, const batch_t *batch, outcome_t *outcome,
                   double seconds);

bool is_to_blame(const outcome_t *outcome);
// Whatever had become of it.
void skip_case(outcome_t *outcome, const char *why);

#endif
