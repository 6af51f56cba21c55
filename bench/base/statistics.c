#include "statistics.h"

#include "base.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

static int compare_doubles(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

double sort_for_median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_doubles);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

// How many sorted values can be dropped from each end, leaving a range that holds the true median 95% of
// the time. The number of values below the median is binomial, whatever their distribution.
static size_t droppable(size_t count)
{
    double log_chance = -(double)count * log(2);
    double tail = exp(log_chance);
    size_t dropped = 0;
    for (; dropped < count / 2; dropped++) {
        log_chance += log((double)(count - dropped) / (double)(dropped + 1));
        tail += exp(log_chance);
        if (tail > 0.025)
            break;
    }
    return dropped;
}

estimate_t estimate_median(const double *samples, size_t rounds, size_t per_round)
{
    estimate_t estimate = {.samples = rounds * per_round, .minimum = INFINITY};
    double *sorted = allocate_zeroed(estimate.samples + rounds, sizeof *sorted);
    double *round_medians = sorted + estimate.samples;
    memcpy(sorted, samples, estimate.samples * sizeof *sorted);
    for (size_t round = 0; round < rounds; round++) {
        round_medians[round] = sort_for_median(sorted + round * per_round, per_round);
        estimate.minimum = fmin(estimate.minimum, sorted[round * per_round]);
    }
    estimate.median = sort_for_median(round_medians, rounds);

    size_t dropped = droppable(rounds);
    estimate.low = round_medians[dropped];
    estimate.high = round_medians[rounds - 1 - dropped];
    free(sorted);
    return estimate;
}
