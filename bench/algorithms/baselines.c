// Plans for the rows that algorithms are measured against. They move bytes, whatever the case's type.
#include "planners.h"

typedef struct {
    unsigned wg, packs;
    unsigned groups_per_unit; // 0: as many groups as it takes to give each lane its packs once
    bool stream;
} strips_shape_t;

// No one shape is the fastest at every size. The copy's last way is the runtime's own call.
static const strips_shape_t copy_shapes[COPY_WAYS - 1] = {{256, 1, 0, false}, {256, 2, 0, false}};
static const strips_shape_t read_shapes[READ_WAYS] = {
    {256, 4, 8, false}, {256, 8, 4, true}, {512, 4, 128, true}};

static status_t no_such_way(fault_t *fault)
{
    return FAIL(fault, STATUS_LIMIT, "this way of measuring the baseline does not apply");
}

static void use_kernels(plan_t *plan, const char *file, type_id_t in, type_id_t out)
{
    plan->program = (program_spec_t){file, .type = &types[in], .out_type = &types[out], .op = ops[OP_SUM]};
}

typedef struct {
    argument_t array;
    uint64_t bytes, skew; // the latter from a 16-byte boundary
} source_t;

// The input, unless the case's other operands make for more bytes or fewer. The ballast is then aligned as
// the output is.
static source_t choose_source(const case_t *c, plan_t *plan)
{
    uint64_t bytes = least_traffic(&c->problem) / (plan->yields == YIELDS_COPY ? 2 : 1);
    if (is_flat(&c->problem) && bytes == input_bytes(c))
        return (source_t){INPUT, bytes, c->offset * c->problem.in->bytes % PACK_BYTES};
    uint64_t skew = c->offset * c->problem.out->bytes % PACK_BYTES;
    source_t ballast = {reserve_state(plan, skew + bytes), bytes, skew};
    ballast.array.value += skew;
    plan->ballast_bytes = bytes;
    return ballast;
}

// These two return the number of groups.
static uint64_t use_chunks(source_t source, plan_t *plan)
{
    enum { CHUNK_BYTES = 1 << 17 };
    use_kernels(plan, "baseline/chunks.cl", TYPE_U32, TYPE_U32);
    plan->choices = (choices_t){{1, 1}, CHUNK_BYTES, "by=kernel"};
    return groups_for(source.bytes, CHUNK_BYTES);
}

static uint64_t use_strips(source_t source, const device_facts_t *device, strips_shape_t shape, plan_t *plan)
{
    bool reads = plan->yields == YIELDS_CHECKSUMS;
    unsigned warp = device->warp_width;
    unsigned wg = (unsigned)max_u64(warp, min_u64(shape.wg, device->max_wg) / warp * warp);
    use_kernels(plan, reads ? "baseline/read.cl" : "baseline/copy.cl", TYPE_U8, reads ? TYPE_U32 : TYPE_U8);
    plan->choices = (choices_t){{wg, 1}, shape.packs * PACK_BYTES, "by=kernel"};
    if (shape.groups_per_unit)
        add_param(plan, "groups=%u stream=%d", shape.groups_per_unit, shape.stream);
    define(plan, "PACK", PACK_BYTES);
    define(plan, "PACKS", shape.packs);
    define(plan, "STREAM", shape.stream);
    define(plan, "ORDERS_PACKS", false);
    uint64_t groups = groups_for(source.skew + source.bytes, tile_size(plan));
    return shape.groups_per_unit ? min_u64(groups, (uint64_t)shape.groups_per_unit * device->compute_units)
                                 : groups;
}

PLANNER(plan_copy)
{
    plan->yields = YIELDS_COPY;
    source_t source = choose_source(c, plan);
    if (c->way == COPY_WAYS - 1) {
        add_param(plan, "by=runtime");
        ADD_STEP(plan, COMMAND_COPY, NULL, 0, source.array, OUTPUT, NUMBER(source.bytes));
        return source.bytes > 0 ? STATUS_OK : no_such_way(fault);
    }
    uint64_t groups =
        device->is_gpu ? use_strips(source, device, copy_shapes[c->way], plan) : use_chunks(source, plan);
    if (!device->is_gpu) { // which has one shape, with and without streaming stores
        define(plan, "STREAM", c->way);
        add_param(plan, "stream=%u", c->way);
    }
    LAUNCH(plan, "copy", groups, source.array, OUTPUT, NUMBER(source.bytes));
    return STATUS_OK;
}

PLANNER(plan_read)
{
    if (c->way > 0 && !device->is_gpu)
        return no_such_way(fault);
    plan->yields = YIELDS_CHECKSUMS;
    source_t source = choose_source(c, plan);
    uint64_t groups =
        device->is_gpu ? use_strips(source, device, read_shapes[c->way], plan) : use_chunks(source, plan);
    uint64_t strips = device->warp_width > 1 ? wg_size(plan) / device->warp_width : 1; // in a group
    argument_t checksums = reserve_scratch(plan, groups * strips * sizeof(uint32_t));
    LAUNCH(plan, "read", groups, source.array, checksums, NUMBER(source.bytes));
    return STATUS_OK;
}

static void use_idle_kernels(plan_t *plan)
{
    use_kernels(plan, "baseline/idle.cl", TYPE_U8, TYPE_U8);
    plan->choices.wg = (shape_t){1, 1};
    plan->yields = YIELDS_NOTHING;
}

PLANNER(plan_empty)
{
    (void)c, (void)device, (void)fault;
    use_idle_kernels(plan);
    add_step(plan, COMMAND_KERNEL, "empty", 1, NULL, 0);
    return STATUS_OK;
}

PLANNER(plan_host)
{
    (void)c, (void)device, (void)fault;
    plan->depth = HOST_FLOAT_CHAIN + 2;
    plan->flushes_subnormals = false;
    return STATUS_OK;
}

void plan_hold(plan_t *plan)
{
    *plan = (plan_t){0};
    use_idle_kernels(plan);
    LAUNCH(plan, "hold", 1, reserve_scratch(plan, sizeof(uint32_t)), NUMBER(0));
}

status_t plan_eviction(uint64_t bytes, const device_facts_t *device, plan_t *plan, fault_t *fault)
{
    // The first way's loads stay in the cache, which is what pushes everything else out.
    static const algorithm_t read = {"read", plan_read, .traits = IS_BASELINE | IGNORES_OP};
    case_t c = {&read, flat_problem(REDUCE, &types[TYPE_U8], ops[OP_SUM], bytes), .way = 0};
    return make_plan(&c, device, plan, fault);
}
