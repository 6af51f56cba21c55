// Splits a grid into parts, by its options alone, so that every machine splits it the same way.
#include "batch_list.h"

// Such batches differ only in their operator and layout, and have one set of ceilings.
static bool belong_together(const batch_t *a, const batch_t *b)
{
    return a->input == b->input && a->problem.in == b->problem.in && a->problem.n == b->problem.n &&
           a->offset == b->offset && a->cache == b->cache && !a->edge_kernel && !b->edge_kernel;
}

static bool starts_unit(const batch_list_t *list, size_t index)
{
    return index == 0 || !belong_together(&list->batches[index - 1], &list->batches[index]);
}

void keep_batches_of_shard(const grid_t *grid, batch_list_t *list)
{
    size_t units = 0, kept = 0;
    for (size_t i = 0; i < list->count; i++)
        units += starts_unit(list, i);
    bool too_few = units < grid->shards;
    batch_t previous = {0};
    for (size_t i = 0; i < list->count; i++) {
        batch_t batch = list->batches[i];
        units -= i == 0 || !belong_together(&previous, &batch);
        previous = batch;
        // Dealt from the last, which is the largest, there and back again, which evens out the time too.
        size_t turn = units % (2 * (size_t)grid->shards);
        size_t owner = turn < grid->shards ? turn + 1 : 2 * (size_t)grid->shards - turn;
        batch.is_shared = too_few && !batch.edge_kernel;
        if (batch.is_shared || owner == grid->shard)
            list->batches[kept++] = batch;
    }
    list->count = kept;
}

size_t keep_cases_of_shard(const grid_t *grid, case_t *cases, size_t count)
{
    size_t kept = 0, dealt = 0;
    for (size_t i = 0; i < count; i++)
        if ((cases[i].algorithm->traits & (IS_BASELINE | IS_REFERENCE)) ||
            dealt++ % grid->shards + 1 == grid->shard)
            cases[kept++] = cases[i];
    return kept;
}
