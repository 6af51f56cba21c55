// The best algorithm and shape at each size, and the cells that name a case.
#ifndef SCANBENCH_WINNERS_H
#define SCANBENCH_WINNERS_H

#include "document/document.h"

#define CASE_HEADINGS "case|algorithm|n"
void case_cells(layout_t *layout, const row_t *row);

// A time, or else why there is none.
void outcome_cell(layout_t *layout, const row_t *row);

#define WINNER_HEADINGS "wg|items|time (us)|GB/s|of ceiling"
// The algorithm, and a cell for each of those headings.
void winner_cells(layout_t *layout, const row_t *row);

typedef struct {
    const row_t *row;
    const char *name;
} named_row_t;

// As "local from 2^10, tuned from 2^16". The rows are in order of size, then time. A leader keeps its
// place until it is surely beaten, or noise would make a change of every tie.
void describe_leaders(const named_row_t *named_rows, size_t count, double margin, text_t *text);
// The same for the algorithms of a series, which this sorts.
void describe_winning_algorithms(group_t *series, double margin, text_t *text);

#endif
