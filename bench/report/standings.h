// Every algorithm of a series against size, at its best shape. It closes a sweep, and opens the report.
#ifndef SCANBENCH_STANDINGS_H
#define SCANBENCH_STANDINGS_H

#include "document/document.h"
#include "results/series.h"

// How to read the tables.
void add_standings_legend(document_t *document);
// `row` is any of the series. With more sizes than `most_sizes`, those that the most algorithms ran are
// shown.
void add_standings(const series_set_t *set, const row_t *row, size_t most_sizes, document_t *document);
// Whether the host takes longer over a launch than the device's time, which leaves that out.
bool is_host_bound(const row_t *row);
// A sentence for each user's kernel in the series.
void add_users_kernels(const series_set_t *set, const row_t *row, document_t *document);

// `family` is one of the set's families.
void add_family_table(const series_set_t *set, const group_t *family, document_t *document);
void add_family_rows(const series_set_t *set, const group_t *family, group_t *rows);
// Of the survey's problems that have a name, if any has.
void add_named_table(const group_t *survey, const char *device, document_t *document);

#endif
