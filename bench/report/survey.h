// The answer of a survey: how its shares of the ceiling are spread, its worst cases, and what they have in
// common.
#ifndef SCANBENCH_SURVEY_H
#define SCANBENCH_SURVEY_H

#include "compare/spread.h"
#include "sweep/grid.h"

// `surveys` has the rows of each device and run, and `models` is for device_label.
void add_survey_spreads(const grouping_t *surveys, const grouping_t *models, document_t *document);
// The rest of the answer, for the last run. `grid` knows where users' files are, and may be NULL.
void add_survey_cases(const grouping_t *surveys, const grouping_t *models, const grid_t *grid,
                      document_t *document);

// Adds a line for each kind of problem on which the algorithm is slow, the costliest first. `curve` is a
// group from group_shares.
void name_slow_kinds(const group_t *curve, size_t most, text_t *lines);

#endif
