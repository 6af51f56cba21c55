// The planners of the ladder and of the baselines.
#ifndef SCANBENCH_PLANNERS_H
#define SCANBENCH_PLANNERS_H

#include "plan/planning.h"

PLANNER(plan_local_reduce);
PLANNER(plan_local_scan);
PLANNER(plan_atomic_reduce);
PLANNER(plan_shuffle);
PLANNER(plan_shuffle_emulated);
PLANNER(plan_hillis_steele);
PLANNER(plan_reduce_then_scan);
PLANNER(plan_lookback);
PLANNER(plan_item_per_segment);
PLANNER(plan_group_per_segment);
PLANNER(plan_copy);
PLANNER(plan_read);
PLANNER(plan_empty);
PLANNER(plan_host);

// A CPU runtime keeps a whole group's private arrays on one thread's stack, and crashes beyond it.
status_t check_private_tile(const plan_t *plan, fault_t *fault);

enum { COPY_WAYS = 3, READ_WAYS = 3 };

// Helpers that the stopwatch runs. Reading `bytes` of the input is the `read` baseline's plan.
void plan_hold(plan_t *plan);
status_t plan_eviction(uint64_t bytes, const device_facts_t *device, plan_t *plan, fault_t *fault);

#endif
