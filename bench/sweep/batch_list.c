// Axes, and the list of batches that is made from them.
#include "batch_list.h"

#include "base/base.h"
#include <inttypes.h>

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

uint64_t take_digit(const axis_t *axis, uint64_t *combination)
{
    uint64_t value = axis->values[*combination % axis->count];
    *combination /= axis->count;
    return value;
}

void add_batch(batch_list_t *list, const batch_t *batch)
{
    list->batches = grow(list->batches, list->count, &list->capacity, sizeof *batch);
    list->batches[list->count++] = *batch;
}

text_t start_key(const batch_t *batch)
{
    const problem_t *problem = &batch->problem;
    text_t key = {0};
    text_printf(&key, "%s %s %s %" PRIu64 " %" PRIu64, batch->input->name, problem->in->name,
                problem->out->name, problem->n, batch->offset);
    return key;
}

bool add_key(text_map_t *keys, text_t *key)
{
    bool is_new = text_map_add(keys, key->chars)->value++ == 0;
    text_free(key);
    return is_new;
}

layout_t layout_on(const grid_t *grid, const device_facts_t *device, const layout_spec_t *spec, uint64_t n)
{
    return make_layout_within(spec, n, device->memory_bytes, grid->interrupted);
}

bool is_too_large(const grid_t *grid, const device_facts_t *device, uint64_t n)
{
    return !device->is_gpu && !grid->chosen[AXIS_SIZE] && n > grid->max_cpu_size;
}

bool header_lists(const kernel_header_t *header, const problem_t *problem)
{
    return problem->primitive == header->primitive && listed_allows(&header->ops, problem->op->id) &&
           listed_allows(&header->types, problem->in->id) && problem->out == header_output(header, problem);
}

bool brings_type(const grid_t *grid, const op_t *op, const type_t *type)
{
    const axis_t *listed = &grid->axes[AXIS_TYPE];
    for (size_t i = 0; i < listed->count; i++)
        if (op_takes(op, &types[listed->values[i]]))
            return false;
    return !grid->chosen[AXIS_TYPE] && type == (op->only_type ? op->only_type : op->usual_type);
}

bool grid_has_type(const grid_t *grid, const op_t *op, const type_t *type)
{
    for (const input_t *input = grid->inputs; input < grid->inputs + grid->input_count; input++)
        if (input->generator ? axis_has(&grid->axes[AXIS_TYPE], type->id) || brings_type(grid, op, type)
                             : input->files[type->id].values != NULL)
            return true;
    return false;
}

const input_t *generated_input(size_t generator)
{
    static input_t inputs[GENERATOR_COUNT];
    inputs[generator] = (input_t){generators[generator].name, .generator = &generators[generator]};
    return &inputs[generator];
}
