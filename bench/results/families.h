// A family is several series that differ only in their shape or their segments.
#ifndef SCANBENCH_FAMILIES_H
#define SCANBENCH_FAMILIES_H

#include "series.h"

// Each group has the first row of each of its series.
typedef struct {
    group_t *groups;
    size_t count;
} families_t;

families_t gather_families(const series_set_t *set);
void families_free(families_t *families);
bool is_in_family(const families_t *families, const row_t *first_of_series);

// The row as it would be on a flat array, which describes its whole family.
row_t without_layout(const row_t *row);

#endif
