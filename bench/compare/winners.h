// The best algorithm and shape at each size, and the ties for it.
#ifndef SCANBENCH_WINNERS_H
#define SCANBENCH_WINNERS_H

#include "document/document.h"
#include "results/collection.h"

#define USUAL_MARGIN 0.02

// Whether the slower of two times is too close to the faster to be told from it.
bool times_tie(const row_t *faster, const row_t *slower, double margin);

// The rows that can win, in a group for each task and size, with the fastest first.
grouping_t group_winners(const group_t *rows);
// Whether another algorithm of such a group ties with its first.
bool winner_is_tied(const group_t *at_size, double margin);

#define WINNER_HEADINGS "best|wg|items|us|GB/s|of ceiling"
#define WINNER_ALIGNMENT "lRRrrr"
void winner_cells(text_table_t *text_table, const row_t *row, bool tied);
// The algorithm, with the shape that the user chose for it.
const char *algorithm_label(const row_t *row);
// A time, or else why there is none.
void outcome_cell(text_table_t *text_table, const row_t *row);

typedef struct {
    const row_t *row;
    const char *name;
} named_row_t;

// As "local from 2^10 (a tie with cub), tuned from 2^16". The rows are in order of size, then time. A leader
// keeps its place until it is surely beaten, or noise would make a change of every tie.
const char *name_leaders(const named_row_t *rows, size_t count, double margin);
// The same for the algorithms of a series.
const char *name_winning_algorithms(const group_t *series, double margin);

#endif
