// The reference for float sums, which works in a wider type and judges within a tolerance.
#ifndef SCANBENCH_FLOAT_SUM_H
#define SCANBENCH_FLOAT_SUM_H

#include "reference.h"

typedef struct {
    long double sum;
    long double magnitude; // of the finite elements
} wide_sum_t;

// A run of outputs within one block. Output i sums `elements_before + lead + i` elements.
typedef struct {
    const void *in, *actual;
    uint64_t first_output, count;
    uint64_t elements_before;
    unsigned lead; // 1 in an inclusive scan, else 0
} stretch_t;

wide_sum_t float_sum_total(const type_t *type, const void *in, uint64_t count);
// Replaces each total with the sum of those before it.
void float_sum_accumulate(wide_sum_t *totals, uint64_t count);
void float_sum_compare(const type_t *type, const stretch_t *stretch, wide_sum_t before, tolerance_t tolerance,
                       comparison_t *comparison);

static inline void note_wrong(comparison_t *comparison, uint64_t index, bits_t expected, bits_t actual)
{
    if (comparison->wrong_count++ > 0)
        return;
    comparison->first_wrong = index;
    comparison->expected = expected;
    comparison->actual = actual;
}

#endif
