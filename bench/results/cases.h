// What makes two rows the same case, and an index of rows by that.
#ifndef SCANBENCH_CASES_H
#define SCANBENCH_CASES_H

#include "columns.h"

#define WORK_COLUMNS "primitive algorithm type op n wg items params in_place offset input cache"
#define CASE_COLUMNS "device device_id backend " WORK_COLUMNS

// The row less what its algorithm chose for itself, and with defaults for the cells that it leaves empty.
row_t case_of(const row_t *row);

// Start one with case_index().
typedef struct {
    selection_t key;
    hash_index_t index;
    const row_t **rows;
    size_t capacity;
} case_index_t;

// `names` are those of the case columns that count.
case_index_t case_index(const char *names);
// Cases are numbered from 0 as they come, and `rows` holds the first row of each.
size_t case_index_add(case_index_t *index, const row_t *row);
// NOT_FOUND when no row of the case was added.
size_t case_index_find(case_index_t *index, const row_t *row);
void case_index_free(case_index_t *index);

// Drops, from `first` on, each row that is a copy of an earlier one, and the baselines and references that
// shards repeat, unless those are to be kept. Any other second row for a case is an error.
status_t settle_repeats(table_t *table, size_t first, bool keep_shard_repeats, fault_t *fault);

#endif
