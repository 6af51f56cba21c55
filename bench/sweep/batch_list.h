// The steps by which a grid becomes a list of batches.
#ifndef SCANBENCH_BATCH_LIST_H
#define SCANBENCH_BATCH_LIST_H

#include "grid.h"

typedef struct {
    batch_t *batches;
    size_t count, capacity;
} batch_list_t;

// A combination of axes is a number, with a digit for each. This takes the lowest digit off.
uint64_t take_digit(const axis_t *axis, uint64_t *combination);

void add_batch(batch_list_t *list, const batch_t *batch);
layout_t layout_on(const grid_t *grid, const device_facts_t *device, const layout_spec_t *spec, uint64_t n);
void add_edge_cases(const grid_t *grid, const user_kernel_t *kernel, const device_facts_t *device,
                    batch_list_t *list);

void keep_batches_of_shard(const grid_t *grid, batch_list_t *list);
// For a batch that is shared. Returns how many are kept.
size_t keep_cases_of_shard(const grid_t *grid, case_t *cases, size_t count);

#endif
