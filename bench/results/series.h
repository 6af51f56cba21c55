// A table's rows sorted into series, with the rows that stand beside each. No group holds two runs.
#ifndef SCANBENCH_SERIES_H
#define SCANBENCH_SERIES_H

#include "collection.h"

typedef struct {
    grouping_t surveys; // the scans and reductions of each device and run that is one
    grouping_t series;  // all other scans and reductions, whatever their status
    // The first row of each series that has a time. The fullest comes first, as the most useful.
    group_t ranked;
    grouping_t families;              // each group has the first row of each of its series
    grouping_t baselines, references; // those with a time
    grouping_t models;                // for device_label
} series_set_t;

series_set_t gather_series(const table_t *table);
void series_set_free(series_set_t *set);

// Whether it is a scan or a reduction.
bool row_is_computed(const row_t *row);
// Whether the rows are of drawn or named problems, which tables and curves against size would not suit.
bool is_survey(const group_t *rows);
// A group for each device, run and algorithm, with its best row of each problem that has a ceiling.
grouping_t group_shares(const group_t *rows);

// A family is several series that differ only in their shape or their segments.
bool is_in_family(const series_set_t *set, const row_t *row);

// The rows of a baseline or a reference that ran beside the row's series; NULL if there are none.
const group_t *rows_beside(const series_set_t *set, const row_t *row, const char *algorithm);
// As "NVIDIA H200 (cuda): reduce, u32 sum, cold cache".
const char *series_name(const series_set_t *set, const row_t *row);
// Notes that only the first `shown` of the ranked series are `what`, and the filters that bring back the
// next.
void note_series_left_out(const series_set_t *set, size_t shown, const char *what, text_t *notes);

#endif
