// What an operator's file is made of: its loops, its random input, and the judging of floats that round.
#ifndef SCANBENCH_OP_PARTS_H
#define SCANBENCH_OP_PARTS_H

#include "base/base.h"
#include "reference.h"

#define DEFINE_ENTRY_POINTS(name)                                                  \
    static bits_t reduce_##name(const void *in, uint64_t n, bits_t carry)          \
    {                                                                              \
        return loop_##name(in, NULL, n, carry, false);                             \
    }                                                                              \
    static bits_t scan_##name(const void *in, void *out, uint64_t n, bits_t carry) \
    {                                                                              \
        return loop_##name(in, out, n, carry, true);                               \
    }

#define DEFINE_LOOPS(name, T, COMBINE)                                                               \
    static inline bits_t loop_##name(const void *in, void *out, uint64_t n, bits_t carry, bool scan) \
    {                                                                                                \
        T total;                                                                                     \
        memcpy(&total, &carry, sizeof total);                                                        \
        for (uint64_t i = 0; i < n; i++) {                                                           \
            total = (T)COMBINE(total, ((const T *)in)[i]);                                           \
            if (scan)                                                                                \
                ((T *)out)[i] = total;                                                               \
        }                                                                                            \
        memcpy(&carry, &total, sizeof total);                                                        \
        return carry;                                                                                \
    }                                                                                                \
    DEFINE_ENTRY_POINTS(name)

#define LOOPS(name)                \
    {                              \
        reduce_##name, scan_##name \
    }

#define INPUT_BIT(name) (1U << GENERATOR_##name)
#define USUAL_EDGES (INPUT_BIT(NEGATIVE) | INPUT_BIT(POSITIVE) | INPUT_BIT(INFINITE) | INPUT_BIT(ZEROS))
#define INTEGER_EDGES (USUAL_EDGES | INPUT_BIT(LIMITS))
#define FLOAT_EDGES (USUAL_EDGES | INPUT_BIT(NEGATIVE_ZERO))

// An input that is being generated. Each element is a function of its index, so threads fill it in any order.
struct recipe {
    const generator_t *generator;
    const type_t *type;
    const op_t *op;
    uint64_t n, stream;
    void *values;
    const problem_t *problem;
};

// From 0 up to 1.
static inline double random_fraction(uint64_t bits)
{
    return (double)(bits >> 11) * 0x1p-53;
}

// Whether the element is one of up to `count` that lie evenly over the input, each at a random place.
static inline bool is_spread(const recipe_t *recipe, uint64_t count, uint64_t index)
{
    unsigned shift = ceil_log2(divide_up(recipe->n, count));
    uint64_t within = (UINT64_C(1) << shift) - 1;
    return ((index ^ random_at(~recipe->stream, index >> shift)) & within) == 0;
}

// For integer sums and products: odd, and neither's identity.
static inline bits_t odd_nudge(const type_t *type, bits_t total, uint64_t noise)
{
    (void)total;
    return (noise | 3) & all_bits(type);
}

// A running result in a wider type.
typedef struct {
    long double value;
    long double magnitude; // what its error is measured against
    uint64_t roundings;    // so far, for a bound that counts them
} wide_t;

// A run of outputs within one block. Output i combines `elements_before + lead + i` elements.
typedef struct {
    const type_t *type;
    tolerance_t tolerance;
    const void *in, *actual;
    uint64_t first_output, count;
    uint64_t elements_before;
    unsigned lead;         // 1 in an inclusive scan, else 0
    uint64_t leading_nans; // of the whole segment, as far as it has been seen
} stretch_t;

struct rounding {
    wide_t (*total)(const type_t *type, const void *in, uint64_t count);
    // Replaces each block's total with the result of the blocks before it.
    void (*accumulate)(wide_t *totals, uint64_t count);
    void (*compare)(const stretch_t *stretch, wide_t before, comparison_t *comparison);
};

// The result of the elements so far: `wide` for floats that round, and otherwise `exact`.
typedef struct {
    bits_t exact;
    wide_t wide;
} running_t;

running_t start_running(const type_t *type, const op_t *op);
void advance_running(const type_t *type, const op_t *op, const void *in, uint64_t count, running_t *running);
void compare_stretch(const op_t *op, const stretch_t *stretch, const running_t *before,
                     comparison_t *comparison);
uint64_t count_leading_nans(const type_t *type, const void *in, uint64_t count);
// Keeps the wrong output of the lowest index.
void merge_comparison(comparison_t *into, const comparison_t *part);
// No chain of additions is longer than its segment.
tolerance_t within_length(tolerance_t tolerance, const type_t *type, uint64_t length);

static inline void note_wrong(comparison_t *comparison, uint64_t index, bits_t expected, bits_t actual)
{
    if (comparison->wrong_count++ > 0)
        return;
    comparison->first_wrong = index;
    comparison->expected = expected;
    comparison->actual = actual;
}

#endif
