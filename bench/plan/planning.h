// What planners are made of, and the planners themselves.
#ifndef SCANBENCH_PLANNING_H
#define SCANBENCH_PLANNING_H

#include "base/base.h"
#include "user/user_kernel.h"

#define OPERAND(role) ((argument_t){.area = AREA_OPERAND, .index = (role)})
#define INPUT OPERAND(ROLE_INPUT)
#define OUTPUT OPERAND(ROLE_OUTPUT)
#define EPOCH ((argument_t){.area = AREA_EPOCH})
#define NUMBER(number) ((argument_t){.value = (number)})

enum { PACK_BYTES = 16 };

argument_t reserve_scratch(plan_t *plan, uint64_t bytes);
argument_t reserve_state(plan_t *plan, uint64_t bytes);
void define(plan_t *plan, const char *name, uint64_t value);
void add_param(plan_t *plan, const char *format, ...) PRINTF_LIKE(2);

void add_step(plan_t *plan, command_kind_t kind, const char *kernel, uint64_t groups,
              const argument_t *arguments, size_t count);
#define ADD_STEP(plan, kind, kernel, groups, ...) \
    add_step(plan, kind, kernel, groups, (argument_t[]){__VA_ARGS__}, COUNT_OF(((argument_t[]){__VA_ARGS__})))
#define LAUNCH(plan, kernel, groups, ...) ADD_STEP(plan, COMMAND_KERNEL, kernel, groups, __VA_ARGS__)

static inline uint64_t wg_size(const plan_t *plan)
{
    return (uint64_t)plan->choices.wg.x * plan->choices.wg.y;
}

static inline uint64_t tile_size(const plan_t *plan)
{
    return wg_size(plan) * plan->choices.items;
}

// An empty input still gets one group, which gives a reduction its identity.
static inline uint64_t groups_for(uint64_t n, uint64_t per_group)
{
    return max_u64(1, divide_up(n, per_group));
}

// As TEAM in kernels/lib/team.cl.
static inline unsigned team_size(const device_facts_t *device)
{
    return device->warp_width;
}

#define input_bytes(c) (operand_of(&(c)->problem, ROLE_INPUT).bytes)
// The bytes from the 16-byte boundary before the input to its end, as in kernels/lib/pack.cl.
#define packed_bytes(c) ((c)->offset * (c)->problem.in->bytes % PACK_BYTES + input_bytes(c))

status_t check_shrinks(uint64_t per_total, fault_t *fault);
// Launches `reduce_tiles` on its own totals until one is left. One total stands for `per_total` elements,
// through a chain of `depth` operations.
status_t schedule_reduce_by_tiles(const case_t *c, plan_t *plan, uint64_t per_total, uint64_t per_group,
                                  uint64_t depth, fault_t *fault);
// Launches `scan_tiles` on its own totals until they fit one tile, then `add_carries` back down.
status_t schedule_scan_by_tiles(const case_t *c, plan_t *plan, uint64_t depth, fault_t *fault);

// The slots of kernels/lib/tile_status.cl, whose warps read `window` slots a lane at once.
argument_t reserve_tile_status(const case_t *c, plan_t *plan, uint64_t slots, unsigned window);
// Those for kernels/lib/carry.cl. This adds the look-back's own depth to the plan's.
argument_t reserve_look_back(const case_t *c, plan_t *plan, uint64_t tiles, unsigned team, unsigned window,
                             unsigned patience);
// Polls of a few hundred nanoseconds each: far longer than a running group needs to post.
enum { DEFAULT_PATIENCE = 4096 };
status_t check_atomics_64(const device_facts_t *device, fault_t *fault);

#define PLANNER(name) \
    status_t name(const case_t *c, const device_facts_t *device, plan_t *plan, fault_t *fault)
PLANNER(plan_global_reduce);
PLANNER(plan_global_scan);
PLANNER(plan_local_reduce);
PLANNER(plan_local_scan);
PLANNER(plan_atomic_reduce);
PLANNER(plan_shuffle_reduce);
PLANNER(plan_shuffle_scan);
PLANNER(plan_hillis_steele);
PLANNER(plan_reduce_then_scan);
PLANNER(plan_lookback);
PLANNER(plan_tuned);
PLANNER(plan_boost_compute);
PLANNER(plan_cub);
PLANNER(plan_copy);
PLANNER(plan_read);
PLANNER(plan_empty);
PLANNER(plan_host);
PLANNER(plan_user);

// Fills in what the text says of the kernel function, and checks its parameters against the header.
status_t read_signature(user_kernel_t *kernel, fault_t *fault);

enum { COPY_CONTENDERS = 3, READ_CONTENDERS = 3 };

#endif
