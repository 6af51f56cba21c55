// What planners are made of.
#ifndef SCANBENCH_PLANNING_H
#define SCANBENCH_PLANNING_H

#include "base/base.h"
#include "plan.h"

#define OPERAND(role) ((argument_t){.area = AREA_OPERAND, .index = (role)})
#define INPUT OPERAND(ROLE_INPUT)
#define OUTPUT OPERAND(ROLE_OUTPUT)
#define EPOCH ((argument_t){.area = AREA_EPOCH})
#define NUMBER(number) ((argument_t){.value = (number)})

enum { PACK_BYTES = 16, AREA_ALIGNMENT = 256 };

// What make_plan does before it calls the planner, and after.
status_t begin_plan(const case_t *c, const device_facts_t *restricted, plan_t *plan, fault_t *fault);
status_t check_plan(const case_t *c, const device_facts_t *device, const plan_t *plan, fault_t *fault);

argument_t reserve_scratch(plan_t *plan, uint64_t bytes);
// For a kernel that takes a plain pointer. Any device can make a sub-buffer there, and a guard band precedes
// it.
argument_t reserve_guarded(plan_t *plan, uint64_t bytes);
argument_t reserve_state(plan_t *plan, uint64_t bytes);
// A structure that a kernel takes by value. A plan has only one.
argument_t pass_structure(plan_t *plan, const void *structure, size_t bytes);
void define(plan_t *plan, const char *name, uint64_t value);
void add_param(plan_t *plan, const char *format, ...) PRINTF_LIKE(2);

// A kernel whose first argument is INPUT gets the gates after it, if the operator has any.
void add_step(plan_t *plan, command_kind_t kind, const char *kernel, uint64_t groups,
              const argument_t *arguments, size_t count);
#define ADD_STEP(plan, kind, kernel, groups, ...) \
    add_step(plan, kind, kernel, groups, (argument_t[]){__VA_ARGS__}, COUNT_OF(((argument_t[]){__VA_ARGS__})))
#define LAUNCH(plan, kernel, groups, ...) ADD_STEP(plan, COMMAND_KERNEL, kernel, groups, __VA_ARGS__)
// To the latest step. If that has no room, check_arguments fails.
void append_argument(plan_t *plan, argument_t argument);
void append_arguments(plan_t *plan, const argument_t *arguments, size_t count);
#define APPEND_ARGUMENTS(plan, ...) \
    append_arguments(plan, (argument_t[]){__VA_ARGS__}, COUNT_OF(((argument_t[]){__VA_ARGS__})))
// All that the problem has, in the order of their roles.
void append_operands(plan_t *plan, const problem_t *problem, bool as_pointers);
status_t check_arguments(const plan_t *plan, fault_t *fault);

static inline argument_t pointer_to(const problem_t *problem, role_t role)
{
    return (argument_t){AREA_OPERAND, 0, operand_of(problem, role).room, .is_pointer = true, role};
}

// Of what the kernels combine, and keep between launches.
static inline uint64_t bytes_per_total(const plan_t *plan)
{
    return state_bytes_of(plan->program.op, plan->program.type, plan->program.out_type);
}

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

#define input_bytes(c) (operand_of(&(c)->problem, ROLE_INPUT).bytes)

// A kernel that handles one tile, and is launched again on the tiles' totals.
typedef struct {
    const char *kernel;
    const char *add_carries;       // for a scan
    uint64_t per_total, per_group; // elements
    uint64_t depth;                // of the chain of operations behind one total
    // The kernel takes plain pointers and n alone. So it is always inclusive or always exclusive, and is not
    // asked to work in place.
    bool is_plain;
    bool takes_level; // as in kernels/ladder/level.cl
} tiling_t;

status_t check_shrinks(uint64_t per_total, fault_t *fault);
status_t schedule_tiles(const case_t *c, plan_t *plan, tiling_t tiling, fault_t *fault);

// `global`, which needs nothing of a device, and so is what `tuned` falls back on.
void use_global_kernels(plan_t *plan, primitive_t primitive);
status_t schedule_global(const case_t *c, plan_t *plan, fault_t *fault);
PLANNER(plan_global);

#endif
