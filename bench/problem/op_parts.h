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

// For an operator that wraps, whose signed types share the loops of the unsigned ones.
#define SIGNLESS_LOOPS                                                                                \
    [TYPE_U8] = LOOPS(u8), [TYPE_U16] = LOOPS(u16), [TYPE_U32] = LOOPS(u32), [TYPE_U64] = LOOPS(u64), \
    [TYPE_F32] = LOOPS(f32), [TYPE_F64] = LOOPS(f64)

#define INPUT_BIT(name) (1U << GENERATOR_##name)
#define USUAL_EDGES (INPUT_BIT(NEGATIVE) | INPUT_BIT(POSITIVE) | INPUT_BIT(INFINITE) | INPUT_BIT(ZEROS))
#define INTEGER_EDGES (USUAL_EDGES | INPUT_BIT(LIMITS))
#define PEAKS_AT_THE_ENDS (INPUT_BIT(EXTREME_FIRST) | INPUT_BIT(EXTREME_LAST))
#define ALL_BUT_FLOATS (~(1U << TYPE_F16 | 1U << TYPE_BF16 | 1U << TYPE_F32 | 1U << TYPE_F64))
#define FLOAT_EDGES (USUAL_EDGES | INPUT_BIT(NEGATIVE_ZERO))
#define RANGE_EDGES (INPUT_BIT(ZERO_START) | INPUT_BIT(INFINITE_START) | INPUT_BIT(SWINGS))

// An input that is being generated. Each element is a function of its index, so threads fill it in any order.
struct recipe {
    const generator_t *generator;
    const type_t *type;
    const op_t *op;
    uint64_t n, stream;
    void *values;
    const problem_t *problem;
    bool makes_gates;
    const void *offsets; // for a generator that goes along segments
};

// Of the element that a walk along the segment comes to at this step.
static inline uint64_t index_at(segment_t segment, bool reverse, uint64_t step)
{
    return segment.first + (reverse ? segment.count - 1 - step : step) * segment.stride;
}

// So many segments are worth a thread.
static inline uint64_t segments_per_thread(const problem_t *problem)
{
    enum { ELEMENTS_PER_THREAD = 1 << 17 }; // at least
    uint64_t segments = count_segments(&problem->layout);
    return max_u64(1, segments / max_u64(1, (problem->n + segments) / ELEMENTS_PER_THREAD));
}

// The generators in factors.c.
double zero_gate(uint64_t noise), small_gate(uint64_t noise), large_gate(uint64_t noise),
    negative_gate(uint64_t noise);
double zero_start(const recipe_t *recipe, uint64_t step, uint64_t length, uint64_t noise);
double infinite_start(const recipe_t *recipe, uint64_t step, uint64_t length, uint64_t noise);
double swing(const recipe_t *recipe, uint64_t step, uint64_t length, uint64_t noise);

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

// The `random` input of a minimum or a maximum, and a value that just beats its peak.
void fill_stairs(const recipe_t *recipe, uint64_t begin, uint64_t end);
bits_t nudge_min(const type_t *type, bits_t total, uint64_t noise);
bits_t nudge_max(const type_t *type, bits_t total, uint64_t noise);
// The `random` input of a sum.
void fill_addends(const recipe_t *recipe, uint64_t begin, uint64_t end);
bits_t zero_of(const type_t *type);

// The state of logaddexp, and that of a recurrence.
static inline unsigned two_totals(const op_t *op, const type_t *in, const type_t *out)
{
    (void)op;
    return 2 * total_type(in, out)->bytes;
}

// For integer sums and products: odd, and neither's identity.
static inline bits_t odd_nudge(const type_t *type, bits_t total, uint64_t noise)
{
    (void)total;
    return (noise | 3) & all_bits(type);
}

// A running sum in a wider type than its own, and the sum of magnitudes that its error is measured against.
// Some processors have long double only in software, so nothing but f64 uses it.
typedef union {
    struct {
        double value, magnitude;
    } f32;
    struct {
        long double value, magnitude;
    } f64;
} wide_t;

// A run of outputs within one block. Output i combines `elements_before + lead + i` elements.
typedef struct {
    const problem_t *problem;
    tolerance_t tolerance;
    const type_t *type; // of `in`. For a rounding_t, both arrays have been cast to the total's.
    const void *in, *gates, *actual;
    uint64_t first_output, count;
    uint64_t elements_before;
    unsigned lead;         // 1 in an inclusive scan, else 0
    uint64_t leading_nans; // of the whole segment, as far as it has been seen
    uint64_t length;       // of the segment
    const void *segment;   // its first element, as the problem's input
    uint64_t stride;       // in elements, from each of its elements to the next
} stretch_t;

// The elements that the outputs depend on.
static inline uint64_t count_inputs(const stretch_t *stretch)
{
    return stretch->count - 1 + stretch->lead;
}

// Counted from the start of the segment, whichever way it is walked.
static inline uint64_t index_in_segment(const stretch_t *stretch, uint64_t i)
{
    uint64_t step = stretch->elements_before + i;
    return stretch->problem->reverse ? stretch->length - 1 - step : step;
}

struct rounding {
    wide_t (*total)(const type_t *type, const void *in, uint64_t count);
    // Replaces each block's total with the result of the blocks before it.
    void (*accumulate)(const type_t *type, wide_t *totals, uint64_t count);
    void (*compare)(const stretch_t *stretch, wide_t before, comparison_t *comparison);
};

enum { MAX_STATE_BYTES = 32 };

// A product or a recurrence, from the start of its segment.
typedef struct {
    double loop; // what the plain loop in the totals' type has
    // The rest of this line and the next are to be multiplied by 2^exponent. The true value is high + low.
    double high, low, magnitude, weighted; // of its terms: summed, and with each times its rounding factors
    int64_t exponent;
    double underflow;             // what that may have cost, in least normal numbers
    double rise, peak_rise, peak; // the largest partial product that ends here, and anywhere; and magnitude
} chain_t;

// The state of a run of elements, for the operators that have one of their own.
typedef union {
    struct {
        uint64_t rank;
        int64_t index;
    } winner;
    struct {
        double top, scaled;
        long double scaled_f64;
    } exponentials;
    struct {
        char state[MAX_STATE_BYTES];
        double scale; // what the tolerance is a share of, where the output itself is smaller
    } user;
} fold_t;

struct folding {
    fold_t (*total)(const stretch_t *stretch); // of its `count` elements
    fold_t (*join)(const problem_t *problem, const fold_t *earlier, const fold_t *later);
    void (*compare)(const stretch_t *stretch, const fold_t *before, comparison_t *comparison);
};

// The result of a run of elements: a `chain` for floats that are multiplied, a `fold` for an operator with a
// folding, `wide` for other floats that round, and otherwise `exact`.
typedef union {
    bits_t exact;
    wide_t wide;
    fold_t fold;
    chain_t chain;
} running_t;

// Whether the loop overflows depends on all that came before, so a chain's stretches have no totals of their
// own, and are taken in order.
static inline bool is_chain(const problem_t *problem)
{
    return problem->op->multiplies && problem->out->kind == KIND_FLOAT;
}
chain_t start_chain(const problem_t *problem);
// Takes in the stretch's `count` elements. With a comparison, it takes count_inputs and compares the outputs.
void follow_chain(const stretch_t *stretch, chain_t *chain, comparison_t *comparison);

// The size of the member that the problem uses.
size_t running_bytes(const problem_t *problem);
// Of the stretch's `count` elements, which may be none, and must be for a chain.
running_t total_of_stretch(const stretch_t *stretch);
// Replaces each total with the result of those before it. Each takes running_bytes.
void accumulate_totals(const problem_t *problem, void *totals, uint64_t count);
void advance_running(const problem_t *problem, running_t *running, running_t total);
// Takes in the stretch's `count` elements.
void take_stretch(const stretch_t *stretch, running_t *running);
void compare_stretch(const stretch_t *stretch, const running_t *before, comparison_t *comparison);
// An output of a narrow type stands for every total that rounds to it. This is the one nearest `expected`.
double before_rounding(const problem_t *problem, double actual, double expected);
// Notes output `i` as wrong unless it is within `bound` of `expected + low`, where `low` has the digits that
// a double lacks. Its error counts against `scale`.
void judge_float(const stretch_t *stretch, uint64_t i, double expected, double low, double bound,
                 double scale, comparison_t *comparison);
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
