// How the shares of the ceiling are spread over many problems.
#ifndef SCANBENCH_SPREAD_H
#define SCANBENCH_SPREAD_H

#include "document/document.h"
#include "results/series.h"

enum { SIZE_BANDS = 3 };
// By the bytes that it reads and writes: under 4 MiB, under 64 MiB, or more.
size_t size_band(const row_t *row);
// For qsort, on pointers to rows: the lowest share first.
int compare_shares(const void *a, const void *b);
// A table of each algorithm's median, tenth and worst share in each band. The rows are of one device and run.
void add_spread(const group_t *rows, const char *device, document_t *document);

#endif
