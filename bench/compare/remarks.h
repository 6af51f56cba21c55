// What a reader should know before trusting a comparison. Notes are appended one a line.
#ifndef SCANBENCH_REMARKS_H
#define SCANBENCH_REMARKS_H

#include "compare.h"

// The column's first few values, as "cold and dirty".
const char *list_values(const group_t *rows, const char *name);

// Rows that were imported, throttled or roughly timed.
void note_caveats(const group_t *rows, const char *label, text_t *notes);
// Where the two sides were not measured in the same way.
void note_methods(const matchup_t *matchup, bool of_runs, text_t *notes);
// The cards that are slower than the others of their model.
void note_slow_cards(const table_t *table, double margin, text_t *notes);

#endif
