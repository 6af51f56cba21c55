// The median of timings taken in rounds, and how sure it is.
#ifndef SCANBENCH_STATISTICS_H
#define SCANBENCH_STATISTICS_H

#include <stddef.h>

// With fewer than 6 values, not even their whole range is a 95% interval of the median.
enum { MIN_ROUNDS = 7 };

// Sorts the values, of which there must be one at least, and returns their median.
double sort_for_median(double *values, size_t count);

typedef struct {
    size_t samples;
    double median, minimum, low, high;
} estimate_t;

// `samples` holds `rounds` runs of `per_round` values. Samples of one round share the machine's state at
// that moment, so each round's median counts as one observation, and the 95% interval widens with drift.
estimate_t estimate_median(const double *samples, size_t rounds, size_t per_round);

#endif
