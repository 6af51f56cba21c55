// Draws what is computed: the operator, the types, the primitive, the direction and the alignment.
#include "draw.h"

#include "base/base.h"

// The weights lean to what programs use most. A list that the user chose is drawn from evenly.
static const unsigned op_weights[OP_COUNT] = {
    [OP_SUM] = 60,   [OP_MIN] = 6,    [OP_MAX] = 14,       [OP_PRODUCT] = 10,
    [OP_ARGMIN] = 3, [OP_ARGMAX] = 7, [OP_LOGADDEXP] = 10, [OP_RECURRENCE] = 10};

// By the input, and then the output.
static const unsigned type_weights[TYPE_COUNT][TYPE_COUNT] = {
    [TYPE_F32] = {[TYPE_F32] = 12},
    [TYPE_F64] = {[TYPE_F64] = 4},
    [TYPE_BF16] = {[TYPE_BF16] = 8, [TYPE_F32] = 3},
    [TYPE_F16] = {[TYPE_F16] = 4, [TYPE_F32] = 1},
    [TYPE_I32] = {[TYPE_I32] = 5, [TYPE_I64] = 3},
    [TYPE_U32] = {[TYPE_U32] = 3, [TYPE_U64] = 1},
    [TYPE_I64] = {[TYPE_I64] = 3},
    [TYPE_U64] = {[TYPE_U64] = 1},
    [TYPE_I16] = {[TYPE_I16] = 3},
    [TYPE_U16] = {[TYPE_U16] = 1},
    [TYPE_U8] = {[TYPE_U8] = 3, [TYPE_I32] = 3, [TYPE_I64] = 4},
    [TYPE_I8] = {[TYPE_I8] = 1, [TYPE_I32] = 1},
};

// Returns `count` when no weight is above 0.
static size_t pick(uint64_t bits, const unsigned *weights, size_t count)
{
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += weights[i];
    size_t chosen = 0;
    for (uint64_t left = random_below(bits, total); chosen < count && left >= weights[chosen]; chosen++)
        left -= weights[chosen];
    return chosen;
}

static uint64_t pick_from(dice_t *dice, axis_id_t id)
{
    const axis_t *axis = &dice->grid->axes[id];
    return axis->values[throw_below(dice, axis->count)];
}

static const op_t *draw_op(dice_t *dice)
{
    const grid_t *grid = dice->grid;
    unsigned weights[OP_COUNT + MAX_USER_OPERATORS] = {0};
    for (size_t i = 0; i < grid->axes[AXIS_OP].count; i++) {
        uint64_t id = grid->axes[AXIS_OP].values[i];
        weights[id] = grid->chosen[AXIS_OP] || id >= OP_COUNT || !op_weights[id] ? 1 : op_weights[id];
    }
    return ops[pick(throw_evenly(dice, OF_OP), weights, COUNT_OF(weights))];
}

static bool draw_types(dice_t *dice, const user_kernel_t *kernel, problem_t *problem)
{
    const grid_t *grid = dice->grid;
    const op_t *op = problem->op;
    unsigned weights[TYPE_COUNT] = {0};
    for (const type_t *in = types; in < types + TYPE_COUNT; in++) {
        for (size_t out = 0; out < TYPE_COUNT; out++)
            weights[in->id] += type_weights[in->id][out];
        weights[in->id] *= op->id == OP_PRODUCT && in->kind == KIND_FLOAT ? 16 : 1;
        weights[in->id] = grid->chosen[AXIS_TYPE] ? 1 : weights[in->id];
        weights[in->id] *= op_takes(op, in) && grid_has_type(grid, op, in) &&
                           (!kernel || listed_allows(&kernel->header.types, in->id));
    }
    size_t in = pick(throw_evenly(dice, OF_TYPE), weights, TYPE_COUNT);
    if (in == TYPE_COUNT)
        return false;
    problem->in = &types[in];
    problem->out = kernel ? header_output(&kernel->header, problem) : usual_output(op, problem->in);
    if (grid->chosen[AXIS_OUT_TYPE])
        problem->out = &types[pick_from(dice, AXIS_OUT_TYPE)];
    else if (!kernel && !picks_a_winner(op) && !op->only_type && !op->path)
        problem->out = &types[pick(throw_below(dice, UINT64_MAX), type_weights[in], TYPE_COUNT)];
    fault_t unused;
    return check_types(problem, &unused) == STATUS_OK;
}

static primitive_t draw_primitive(dice_t *dice, const op_t *op)
{
    const grid_t *grid = dice->grid;
    unsigned weights[PRIMITIVE_COUNT] = {2, 2, 1};
    weights[REDUCE] *= op->finds_index ? 16 : 1;
    weights[SCAN_INCLUSIVE] *= op->takes_gates ? 16 : 1;
    for (primitive_t primitive = REDUCE; primitive < BASELINE; primitive++)
        weights[primitive] = (grid->chosen[AXIS_PRIMITIVE] ? 1 : weights[primitive]) *
                             axis_has(&grid->axes[AXIS_PRIMITIVE], primitive);
    return (primitive_t)pick(throw_evenly(dice, OF_PRIMITIVE), weights, PRIMITIVE_COUNT);
}

static bool some_algorithm_takes(const grid_t *grid, const problem_t *problem)
{
    const axis_t *listed = &grid->axes[AXIS_ALGORITHM];
    bool has_only_baselines = true;
    for (size_t i = 0; i < listed->count; i++) {
        const algorithm_t *algorithm = &algorithms[listed->values[i]];
        if (algorithm->traits & IS_BASELINE)
            continue;
        has_only_baselines = false;
        if (planner_for(algorithm, problem->primitive) &&
            (!problem->op->takes_gates || algorithm->traits & TAKES_GATES))
            return true;
    }
    return has_only_baselines;
}

// A kernel's header cannot say that it needs aligned arrays, so only the built-in algorithms get others.
static void draw_alignment(dice_t *dice, batch_t *batch)
{
    const grid_t *grid = dice->grid;
    batch->offset = pick_from(dice, AXIS_OFFSET);
    batch->out_offset = grid->out_offset;
    if (grid->kernel_count > 0 || grid->chosen[AXIS_OFFSET] || grid->chose_out_offset || grid->in_place)
        return;
    if (throw_below(dice, 16) == 0)
        batch->offset = 1 + throw_below(dice, 15);
    else if (!batch->problem.layout.spec && throw_below(dice, 4) == 0)
        batch->out_offset = 1;
}

static bool draw_problem(dice_t *dice, const user_kernel_t *kernel, batch_t *batch)
{
    const grid_t *grid = dice->grid;
    *batch = (batch_t){&grid->inputs[throw_below(dice, grid->input_count)], .in_place = grid->in_place};
    batch->problem.op = draw_op(dice);
    problem_t *problem = &batch->problem;
    problem->primitive = kernel ? kernel->header.primitive : draw_primitive(dice, problem->op);
    if (!draw_types(dice, kernel, problem) ||
        !(kernel ? header_lists(&kernel->header, problem) : some_algorithm_takes(grid, problem)))
        return false;
    room_t room = room_for(grid, kernel, batch);
    bool reverses = kernel ? kernel->header.reverse == SAID_YES : room.segments;
    problem->reverse =
        grid->reverse || (reverses && problem->primitive != REDUCE && throw_below(dice, 5) == 0);
    if (!draw_layout(dice, room, batch))
        return false;
    draw_alignment(dice, batch);
    return true;
}

void add_drawn_batches(const grid_t *grid, const device_facts_t *device, batch_list_t *list)
{
    const draw_t *draw = &grid->draw;
    dice_t dice = {.grid = grid};
    size_t kernels = grid->has_edge_cases ? 0 : grid->kernel_count;
    // A CPU's few are among those that a GPU has.
    bool takes_few = !device->is_gpu && draw->count_on_cpu > 0;
    for (uint64_t drawn = 0, taken = 0; wants_more(&dice, drawn);) {
        batch_t batch;
        if (!draw_problem(&dice, kernels ? &grid->kernels[dice.tries % kernels] : NULL, &batch) ||
            !is_new_problem(list, &batch))
            continue;
        drawn++;
        if (!takes_few || (!is_too_large(grid, device, batch.problem.n) && taken++ < draw->count_on_cpu))
            add_listed_batch(grid, device, batch, list);
    }
}
