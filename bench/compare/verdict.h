// Whether one time differs from another, given how well each is known.
#ifndef SCANBENCH_VERDICT_H
#define SCANBENCH_VERDICT_H

#include "compare.h"

// From the two rows alone, either of which may be NULL.
pair_t judge_rows(const row_t *before, const row_t *after, double margin);
// Judges again the pairs from two runs of one machine, allowing for how it drifted between them.
void allow_for_drift(pair_t *pairs, size_t count, double margin);

// The rest are for pairs with two times. Changes and doubts are logarithms of ratios.

// `drift` is the part of the change that the machine made, not the case.
void judge_times(pair_t *pair, double drift, double drift_doubt, double margin);
// The mean reach of the rows' own intervals.
double noise_of(const pair_t *pair);
double launches_of(const pair_t *pair);
double shorter_time_us(const pair_t *pair);

#endif
