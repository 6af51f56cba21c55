// Axes, and the list of batches that is made from them.
#include "batch_list.h"

#include "base/base.h"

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

layout_t layout_on(const grid_t *grid, const device_facts_t *device, const layout_spec_t *spec, uint64_t n)
{
    return make_layout_within(spec, n, device->memory_bytes, grid->interrupted);
}
