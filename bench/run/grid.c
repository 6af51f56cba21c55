#include "scanbench/grid.h"

#include "scanbench/base.h"
#include <stdlib.h>

const char *const cache_names[] = {"cold", "dirty", "hot"};

bool axis_has(const axis_t *axis, uint64_t value)
{
    for (size_t i = 0; i < axis->count; i++)
        if (axis->values[i] == value)
            return true;
    return false;
}

void axis_add(axis_t *axis, uint64_t value)
{
    if (axis_has(axis, value))
        return;
    axis->values = grow(axis->values, axis->count, &axis->capacity, sizeof *axis->values);
    axis->values[axis->count++] = value;
}

void grid_free(grid_t *grid)
{
    tuning_free(&grid->tuning);
    for (size_t axis = 0; axis < AXIS_COUNT; axis++)
        free(grid->axes[axis].values);
    for (size_t input = 0; input < grid->input_count; input++)
        for (size_t type = 0; type < TYPE_COUNT; type++)
            dataset_free(&grid->inputs[input].files[type]);
}

// A combination of axes is a number, with a digit for each. This takes the lowest digit off.
static uint64_t take_digit(const axis_t *axis, uint64_t *combination)
{
    uint64_t value = axis->values[*combination % axis->count];
    *combination /= axis->count;
    return value;
}

typedef struct {
    batch_t *batches;
    size_t count, capacity;
} batch_list_t;

static void add_batches_of_type(const grid_t *grid, batch_t batch, bool type_is_listed, batch_list_t *list)
{
    const axis_t *axes = grid->axes;
    bool type_is_fixed = grid->chosen[AXIS_TYPE] || !batch.input->generator;
    for (uint64_t setting = 0; setting < axes[AXIS_OFFSET].count * axes[AXIS_CACHE].count; setting++) {
        uint64_t digits = setting;
        batch.cache = (cache_mode_t)take_digit(&axes[AXIS_CACHE], &digits);
        batch.offset = take_digit(&axes[AXIS_OFFSET], &digits);
        bool needs_ceilings = true;
        for (size_t i = 0; i < axes[AXIS_OP].count; i++) {
            batch.op = &ops[axes[AXIS_OP].values[i]];
            bool valid = op_takes(batch.op, batch.type);
            // An operator with one type brings that type along, unless the user has fixed the types.
            bool wanted = type_is_fixed ? type_is_listed && (valid || grid->chosen[AXIS_OP])
                                        : valid && (type_is_listed || batch.op->only_type);
            if (!wanted)
                continue;
            batch.has_ceilings = valid && needs_ceilings;
            needs_ceilings &= !valid;
            list->batches = grow(list->batches, list->count, &list->capacity, sizeof batch);
            list->batches[list->count++] = batch;
        }
    }
}

batch_t *grid_batches(const grid_t *grid, const device_facts_t *device, size_t *count)
{
    batch_list_t list = {0};
    const axis_t *sizes = &grid->axes[AXIS_SIZE];
    for (const input_t *input = grid->inputs; input < grid->inputs + grid->input_count; input++) {
        for (size_t size = 0; size < (input->generator ? sizes->count : 1); size++) {
            if (input->generator && !device->is_gpu && !grid->chosen[AXIS_SIZE] &&
                sizes->values[size] > grid->max_cpu_size)
                continue;
            for (const type_t *type = types; type < types + TYPE_COUNT; type++) {
                const dataset_t *file = &input->files[type->id];
                batch_t batch = {input, type, .n = input->generator ? sizes->values[size] : file->n};
                bool is_listed =
                    input->generator ? axis_has(&grid->axes[AXIS_TYPE], type->id) : file->values != NULL;
                add_batches_of_type(grid, batch, is_listed, &list);
            }
        }
    }
    *count = list.count;
    return list.batches;
}

static uint64_t count_variants(const grid_t *grid, const algorithm_t *algorithm)
{
    const axis_t *axes = grid->axes;
    unsigned traits = algorithm->traits;
    return (traits & TAKES_SHAPE ? axes[AXIS_WG].count * axes[AXIS_ITEMS].count : 1) *
           (traits & TAKES_BANKS ? axes[AXIS_BANKS].count : 1) *
           (traits & TAKES_SUB_GROUP ? axes[AXIS_SUB_GROUP].count : 1) *
           (traits & TAKES_PARAMS ? grid->params_count : 1) * max_u64(1, algorithm->contenders);
}

static case_t variant_of(const grid_t *grid, case_t c, uint64_t variant)
{
    const axis_t *axes = grid->axes;
    unsigned traits = c.algorithm->traits;
    if (traits & TAKES_BANKS)
        c.banks = (unsigned)take_digit(&axes[AXIS_BANKS], &variant);
    if (traits & TAKES_SUB_GROUP)
        c.sub_group = (unsigned)take_digit(&axes[AXIS_SUB_GROUP], &variant);
    if (traits & TAKES_SHAPE) {
        c.items = (unsigned)take_digit(&axes[AXIS_ITEMS], &variant);
        uint64_t shape = take_digit(&axes[AXIS_WG], &variant);
        c.wg = (shape_t){(uint32_t)shape, (uint32_t)(shape >> 32)};
    }
    if (traits & TAKES_PARAMS)
        c.params = grid->params[variant];
    else
        c.contender = (unsigned)variant;
    return c;
}

static bool is_wanted(const grid_t *grid, const batch_t *batch, const device_facts_t *device,
                      const algorithm_t *algorithm, primitive_t primitive)
{
    bool is_listed = axis_has(&grid->axes[AXIS_ALGORITHM], (uint64_t)(algorithm - algorithms));
    bool has_primitive = planner_for(algorithm, primitive) != NULL;
    if (algorithm->traits & IS_BASELINE)
        return (is_listed || grid->with_baselines) && has_primitive && primitive != SCAN_EXCLUSIVE &&
               (algorithm->traits & IGNORES_OP ? batch->has_ceilings : op_takes(batch->op, batch->type));
    if (!is_listed || !axis_has(&grid->axes[AXIS_PRIMITIVE], primitive))
        return false;
    if (!has_primitive)
        return grid->chosen[AXIS_ALGORITHM] && grid->chosen[AXIS_PRIMITIVE];
    return grid->chosen[AXIS_ALGORITHM] || !algorithm->backend ||
           strcmp(algorithm->backend, backends[device->backend]->name) == 0;
}

uint64_t grid_max_cases(const grid_t *grid)
{
    uint64_t most = 0;
    for (size_t i = 0; i < algorithm_count; i++)
        most += PRIMITIVE_COUNT * count_variants(grid, &algorithms[i]);
    return most;
}

case_t *grid_cases(const grid_t *grid, const batch_t *batch, const device_facts_t *device, size_t *count)
{
    static const unsigned kinds_in_order[] = {IS_BASELINE, IS_REFERENCE, 0};
    case_t *cases = allocate_zeroed(grid_max_cases(grid), sizeof *cases);
    *count = 0;
    for (size_t kind = 0; kind < COUNT_OF(kinds_in_order); kind++) {
        for (primitive_t primitive = REDUCE; primitive < BASELINE; primitive++) {
            for (const algorithm_t *algorithm = algorithms; algorithm < algorithms + algorithm_count;
                 algorithm++) {
                if ((algorithm->traits & (IS_BASELINE | IS_REFERENCE)) != kinds_in_order[kind] ||
                    !is_wanted(grid, batch, device, algorithm, primitive))
                    continue;
                case_t c = {algorithm,
                            primitive,
                            batch->type,
                            batch->op,
                            batch->n,
                            batch->offset,
                            .in_place = grid->in_place && !(algorithm->traits & IS_BASELINE)};
                if (algorithm->traits & TAKES_PARAMS)
                    c.tuning = tuning_find(&grid->tuning, &c, device);
                for (uint64_t variant = 0; variant < count_variants(grid, algorithm); variant++)
                    cases[(*count)++] = variant_of(grid, c, variant);
            }
        }
    }
    return cases;
}
