// Plans for the algorithms that take the user's work-group shape. Their kernels say how they work.
#include "planners.h"

#include <inttypes.h>

static status_t check_atomics_64(const device_facts_t *device, fault_t *fault)
{
    if (!device->has_atomics_64)
        return FAIL(fault, STATUS_LIMIT, "the device has no 64-bit atomics (cl_khr_int64_base_atomics)");
    return STATUS_OK;
}

// For the algorithms that keep unfinished results in the output.
static status_t check_state_is_output(const case_t *c, fault_t *fault)
{
    if (c->problem.op->kernel_text)
        return FAIL(fault, STATUS_LIMIT, "%s cannot take an operator with a state of its own",
                    c->algorithm->name);
    if (total_type(c->problem.in, c->problem.out) != c->problem.out)
        return FAIL(fault, STATUS_LIMIT, "%s keeps unfinished totals in the output, which %s would round",
                    c->algorithm->name, c->problem.out->name);
    return STATUS_OK;
}

static status_t schedule_ladder_tiles(const case_t *c, plan_t *plan, uint64_t depth, fault_t *fault)
{
    if (c->problem.primitive != REDUCE)
        TRY(check_state_is_output(c, fault));
    const char *kernel = c->problem.primitive == REDUCE ? "reduce_tiles" : "scan_tiles";
    return schedule_tiles(c, plan,
                          (tiling_t){kernel, "add_carries", tile_size(plan), tile_size(plan), .depth = depth,
                                     .takes_level = true},
                          fault);
}

// Returns the depth of one tile's reduction.
static uint64_t use_tree_reduce(plan_t *plan, const char *file)
{
    plan->program.file = file;
    plan->local_bytes = wg_size(plan) * bytes_per_total(plan);
    return plan->choices.items + ceil_log2(wg_size(plan));
}

PLANNER(plan_local_reduce)
{
    (void)device;
    uint64_t depth = use_tree_reduce(plan, "ladder/reduce/local.cl");
    return schedule_ladder_tiles(c, plan, depth, fault);
}

status_t check_private_tile(const plan_t *plan, fault_t *fault)
{
    const uint64_t limit = 512 * KIB;
    uint64_t bytes = tile_size(plan) * bytes_per_total(plan);
    if (bytes > limit)
        return FAIL(fault, STATUS_LIMIT,
                    "needs %" PRIu64 " bytes of private memory a work-group; the limit is %" PRIu64, bytes,
                    limit);
    return STATUS_OK;
}

PLANNER(plan_local_scan)
{
    unsigned height = ceil_log2(tile_size(plan)), banks = c->algorithm->traits & TAKES_BANKS ? c->banks : 0;
    uint64_t leaves = UINT64_C(1) << height;
    plan->program.file = "ladder/scan/local.cl";
    plan->local_bytes = (leaves + (banks ? (leaves - 1) / banks : 0)) * bytes_per_total(plan);
    define(plan, "LEAVES", leaves);
    define(plan, "BANKS", banks);
    if (plan->local_bytes <= device->local_bytes) // else that is the limit to name
        TRY(check_private_tile(plan, fault));
    return schedule_ladder_tiles(c, plan, 2 * height + 1, fault);
}

PLANNER(plan_hillis_steele)
{
    (void)device;
    unsigned steps = ceil_log2(tile_size(plan));
    plan->program.file = "ladder/scan/hillis_steele.cl";
    plan->local_bytes = 2 * tile_size(plan) * bytes_per_total(plan);
    define(plan, "STEPS", steps);
    return schedule_ladder_tiles(c, plan, steps, fault);
}

PLANNER(plan_atomic_reduce)
{
    enum { FLOAT_FAN_IN = 256 };
    if (!c->problem.op->commutative)
        return FAIL(fault, STATUS_LIMIT, "atomics need a commutative operator");
    TRY(check_state_is_output(c, fault));
    if (bytes_per_total(plan) == 8)
        TRY(check_atomics_64(device, fault));
    uint64_t tile_depth = use_tree_reduce(plan, "ladder/reduce/atomic.cl"), tile = tile_size(plan);
    uint64_t fan_in = is_inexact(c->problem.out, c->problem.op) ? FLOAT_FAN_IN : MAX_ELEMENTS;
    uint64_t cell_bytes = max_u64(bytes_per_total(plan), 4);
    bool output_is_cell = cell_bytes == bytes_per_total(plan) && !c->in_place;
    plan->flushes_subnormals |= device->atomic_add_flushes_subnormals;
    define(plan, "FAN_IN", fan_in);

    argument_t in = INPUT;
    uint64_t n = c->problem.n;
    do {
        uint64_t tiles = groups_for(n, tile), count = divide_up(tiles, fan_in);
        argument_t cells = count == 1 && output_is_cell ? OUTPUT : reserve_scratch(plan, count * cell_bytes);
        LAUNCH(plan, "clear_cells", divide_up(count, wg_size(plan)), cells, NUMBER(count));
        LAUNCH(plan, "reduce_into_cells", tiles, in, cells, NUMBER(n), NUMBER(in.area != AREA_OPERAND));
        plan->depth += tile_depth + min_u64(tiles, fan_in);
        plan->traffic_bytes +=
            (in.area == AREA_OPERAND ? operand_of(&c->problem, ROLE_INPUT).bytes : in.bytes) +
            2 * count * cell_bytes;
        in = cells;
        n = count;
    } while (n > 1);
    if (!output_is_cell)
        LAUNCH(plan, "copy_cell", 1, in, OUTPUT);
    return STATUS_OK;
}

static status_t use_real_shuffles(const case_t *c, const device_facts_t *device, plan_t *plan, fault_t *fault)
{
    if (device->shuffles == SHUFFLES_NONE)
        return FAIL(fault, STATUS_LIMIT,
                    "the device has no sub-group shuffles (cl_khr_subgroup_shuffle or cl_intel_subgroups); "
                    "shuffle-emulated needs none");
    if (c->sub_group && !(device->sub_group_sizes & c->sub_group))
        return FAIL(fault, STATUS_LIMIT, "the device cannot be asked for sub-groups of %u", c->sub_group);
    // A CPU runtime may start a new sub-group at each row of a 2-D shape, so there the rows must be whole
    // ones.
    unsigned width = c->sub_group;
    if (!device->is_gpu && c->wg.y > 1) {
        for (unsigned fitting = 2; fitting <= 32 && !c->sub_group; fitting *= 2)
            if (c->wg.x % fitting == 0 && (device->sub_group_sizes & fitting))
                width = fitting;
        if (!width || c->wg.x % width)
            return FAIL(fault, STATUS_LIMIT,
                        "on a CPU, each row of a 2-D work-group must be a whole number of sub-groups");
    }
    if (width && device->warp_width == 1)
        define(plan, "SUB_GROUP_SIZE", width);
    return STATUS_OK;
}

// `width` is the least that a sub-group may have.
static status_t schedule_shuffles(const case_t *c, plan_t *plan, unsigned width, fault_t *fault)
{
    uint64_t most_sub_groups = divide_up(wg_size(plan), width);
    plan->local_bytes += most_sub_groups * bytes_per_total(plan);
    if (c->problem.primitive != REDUCE)
        TRY(check_private_tile(plan, fault));
    return schedule_ladder_tiles(c, plan, c->items + ceil_log2(wg_size(plan)) + most_sub_groups + 1, fault);
}

static const char *shuffle_file(const case_t *c)
{
    return c->problem.primitive == REDUCE ? "ladder/reduce/shuffle.cl" : "ladder/scan/shuffle.cl";
}

PLANNER(plan_shuffle)
{
    plan->program.file = shuffle_file(c);
    TRY(use_real_shuffles(c, device, plan, fault));
    return schedule_shuffles(c, plan, device->warp_width, fault);
}

PLANNER(plan_shuffle_emulated)
{
    (void)device;
    unsigned width = c->sub_group ? c->sub_group : 32;
    plan->program.file = shuffle_file(c);
    define(plan, "EMULATED_WIDTH", width);
    plan->local_bytes = wg_size(plan) * bytes_per_total(plan);
    return schedule_shuffles(c, plan, width, fault);
}

// As stage_t in kernels/ladder/scan/staged_tile.cl, and one more value.
static void use_staged_tiles(const case_t *c, const device_facts_t *device, plan_t *plan, const char *file)
{
    unsigned warp = wg_size(plan) >= device->warp_width ? device->warp_width : 1;
    plan->program.file = file;
    plan->local_bytes = (wg_size(plan) * ((c->items | 1) + 2) + 1) * bytes_per_total(plan);
    plan->depth = 2 * (c->items + divide_up(wg_size(plan), warp)) + ceil_log2(warp) + 1;
}

PLANNER(plan_reduce_then_scan)
{
    (void)fault;
    use_staged_tiles(c, device, plan, "ladder/scan/reduce_then_scan.cl");
    plan->depth = 3 * (plan->depth + 3); // three passes, each with a compensated total
    // Enough runs to fill the device several times over, and few enough for one group to scan their totals.
    uint64_t tiles = groups_for(c->problem.n, tile_size(plan));
    uint64_t run = divide_up(tiles, 32 * (uint64_t)device->compute_units), runs = divide_up(tiles, run);
    if (c->problem.op->rounds) // which nothing compensates
        plan->depth += 2 * run + divide_up(runs, tile_size(plan));
    argument_t totals = reserve_scratch(plan, runs * bytes_per_total(plan));
    plan->traffic_bytes = least_traffic(&c->problem) +
                          (runs > 1 ? operand_of(&c->problem, ROLE_INPUT).bytes + 4 * totals.bytes : 0);
    if (runs > 1) {
        LAUNCH(plan, "total_runs", runs, INPUT, totals, NUMBER(c->problem.n), NUMBER(run));
        LAUNCH(plan, "scan_runs", 1, totals, totals, totals, NUMBER(runs),
               NUMBER(divide_up(runs, tile_size(plan))), NUMBER(false), NUMBER(1));
    }
    LAUNCH(plan, "scan_runs", runs, INPUT, OUTPUT, totals, NUMBER(c->problem.n), NUMBER(run),
           NUMBER(c->problem.primitive == SCAN_INCLUSIVE), NUMBER(0));
    return STATUS_OK;
}

PLANNER(plan_lookback)
{
    use_staged_tiles(c, device, plan, "ladder/scan/lookback.cl");
    TRY(check_atomics_64(device, fault));
    if (c->in_place && !device->has_device_fence)
        return FAIL(fault, STATUS_LIMIT,
                    "in place it needs a fence between work-groups, which the device lacks");
    // A CPU's runtime hands each core many groups at once, so there a long wait is seldom rewarded.
    uint64_t window = device->is_gpu ? 128 : 8, patience = device->is_gpu ? 4096 : 64;
    define(plan, "WINDOW", window);
    define(plan, "PATIENCE", patience);
    define(plan, "IN_PLACE", c->in_place);

    // As accumulator_t, window_t and descriptor_t.
    uint64_t sum_bytes = bytes_per_total(plan) *
                         (is_inexact(c->problem.out, c->problem.op) && c->problem.op->id == OP_SUM ? 2 : 1);
    uint64_t tiles = groups_for(c->problem.n, tile_size(plan));
    argument_t descriptors = reserve_state(plan, tiles * 2 * divide_up(sum_bytes, 4) * sizeof(uint64_t));
    plan->local_bytes += window * sum_bytes + sizeof(uint64_t);
    plan->depth += is_inexact(c->problem.out, c->problem.op) && c->problem.op->id == OP_SUM ? 3 : tiles;
    plan->traffic_bytes = least_traffic(&c->problem) + descriptors.bytes;
    LAUNCH(plan, "scan", tiles, INPUT, OUTPUT, descriptors, NUMBER(c->problem.n), EPOCH,
           NUMBER(c->problem.primitive == SCAN_INCLUSIVE));
    return STATUS_OK;
}
