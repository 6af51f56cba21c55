// The CPU reference, and the comparison of a device's output with it.
//
// Only the running result at every few thousand elements is stored. Comparing recomputes the rest, on all
// cores, so the reference needs no second copy of the array.
#ifndef SCANBENCH_REFERENCE_H
#define SCANBENCH_REFERENCE_H

#include "dataset.h"

// Outputs are compared in pieces that start at multiples of this.
enum { REFERENCE_BLOCK = 4096 };
// A float sum is never allowed more roundings than this, however deep its additions go.
enum { MAX_ROUNDINGS = 2048 };

typedef struct reference reference_t;

// Keeps pointers to the operands that are read. Only that of a flat array has results, taken from its start.
reference_t *reference_for(const problem_t *problem, const void *const values[ROLE_COUNT]);
// The same, with the operator's usual output.
reference_t *reference_create(const dataset_t *input, const op_t *op);
void reference_free(reference_t *reference);
// Of the whole input. Not for an inexact operator.
bits_t reference_total(const reference_t *reference);
bool reference_input_has_nan(const reference_t *reference);

// What a float sum may be off by. All zero demands the exact result.
typedef struct {
    double relative;    // times the sum of magnitudes so far
    double per_element; // times the number of elements so far
    bool any_tie;       // an index may be that of any of the equal winners
} tolerance_t;

// `depth` is the longest chain of additions behind any one output.
tolerance_t tolerance_for(const type_t *type, uint64_t depth, bool flushes_subnormals);

// The elements that an expected index and an actual one stand for. The type is NULL where there are none.
typedef struct {
    const type_t *type;
    bits_t expected, actual;
} rivals_t;

// Zero-initialise it; it gathers over the pieces of one output.
typedef struct {
    uint64_t wrong_count;
    uint64_t first_wrong;
    bits_t expected, actual; // at first_wrong
    double max_error;
    uint64_t digest;       // of a float output's bits
    rivals_t rivals;       // at first_wrong
    uint64_t out_of_range; // the wrong outputs that overflow or underflow in another order could explain
    uint64_t fall;         // 1 more than the index that find_fall gave
} comparison_t;

static inline bool loses_only_range(const comparison_t *comparison)
{
    return comparison->wrong_count > 0 && comparison->out_of_range == comparison->wrong_count;
}

// Compares outputs [first, first + count). A reduction has the one output 0.
void reference_compare(const reference_t *reference, primitive_t primitive, tolerance_t tolerance,
                       uint64_t first, uint64_t count, const void *actual, comparison_t *comparison);

// Whether the problem needs no reference_t, but all of its output at once.
static inline bool is_compared_whole(const problem_t *problem)
{
    return !is_flat(problem) || problem->has_initial;
}

// For such a problem. `values` has the operands that are read, with no gaps. For keys it has the offsets of
// their runs, and any initial value has the input's type.
void compare_segments(const problem_t *problem, const void *const values[ROLE_COUNT], tolerance_t tolerance,
                      const void *actual, comparison_t *comparison);

// The same, for the total of a problem that has one.
void compare_total(const problem_t *problem, const void *const values[ROLE_COUNT], tolerance_t tolerance,
                   const void *total, comparison_t *comparison);

// Whether the problem is a float sum, and none of these values is below 0 or NaN.
bool must_rise(const problem_t *problem, const void *in);
// The index of an output of its scan that is below the one before it; UINT64_MAX if there is none.
uint64_t find_fall(const problem_t *problem, const void *offsets, const void *outputs);

// STATUS_WRONG, with the first difference, if there was any.
status_t comparison_verdict(const comparison_t *comparison, const type_t *type, fault_t *fault);

#endif
