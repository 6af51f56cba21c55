// The steps by which a grid becomes a list of batches.
#ifndef SCANBENCH_BATCH_LIST_H
#define SCANBENCH_BATCH_LIST_H

#include "grid.h"

// The key of a batch's arrays, to which the caller adds what else tells batches apart.
text_t start_key(const batch_t *batch);
// Frees the key, and returns whether it is new.
bool add_key(text_map_t *keys, text_t *key);

// An operator that takes none of the default types brings one along.
bool brings_type(const grid_t *grid, const op_t *op, const type_t *type);
layout_t layout_on(const grid_t *grid, const device_facts_t *device, const layout_spec_t *spec, uint64_t n);
void add_edge_cases(const grid_t *grid, const user_kernel_t *kernel, const device_facts_t *device,
                    batch_list_t *list);

void add_drawn_batches(const grid_t *grid, const device_facts_t *device, batch_list_t *list);
// Whether the list neither has this problem nor has been asked about it.
bool is_new_problem(batch_list_t *list, const batch_t *batch);
// The batch needs only the spec of its layout.
void add_listed_batch(const grid_t *grid, const device_facts_t *device, batch_t batch, batch_list_t *list);

// Flat, unless the layout's offsets, keys or totals change the bytes to be moved.
problem_t ceiling_problem(const grid_t *grid, const batch_t *batch, primitive_t primitive);
// Gives each ceiling, and the launch floor, to the first batch that needs it.
void share_ceilings(const grid_t *grid, batch_list_t *list);

void keep_batches_of_shard(const grid_t *grid, batch_list_t *list);
// For a batch that is shared. Returns how many are kept.
size_t keep_cases_of_shard(const grid_t *grid, case_t *cases, size_t count);

#endif
