// The types and the operator. A kernel loads an in_t, combines states, and stores an out_t:
//
//   identity()               the state of no elements
//   lift(value, index)       the state of one
//   combine(earlier, later)  always associative (up to rounding), and commutative only if COMMUTATIVE
//   finish(state)            the output
//
// An operator whose combine is costly may define APPENDS, and cheaper ways along a run (item.cl).
//
// The host defines IN_TYPE, IN_BITS_TYPE (the unsigned integer of the same width) and IN_BYTES, the same
// for OUT, and SAME_TYPES, COMMUTATIVE and TAKES_GATES.
#include "core/portability.cl"

#include "core/half.cl"

#if TARGET_CUDA
#define popcount __popcll
#define clz __clzll
#endif
// The number of a word's lowest set bit, and one more than that of its highest.
#define LOWEST_BIT(word) ((uint)popcount(~(word) & ((word)-1)))
#define BIT_LENGTH(word) (64 - (uint)clz((ulong)(word)))

typedef IN_TYPE in_t;
typedef OUT_TYPE out_t;

// A recurrence has a second input, its gates. They go wherever the input goes, and lift takes one of each.
// For any other operator these macros leave the gates out.
#if TAKES_GATES
#define AND_GATES(gates) , gates
#else
#define AND_GATES(gates)
#endif
#define INPUT_ARRAYS ARRAY(const in_t, in) AND_GATES(ARRAY(const in_t, gates))

// The operator sees a float where the arrays hold a half. The host defines WIDEN, ROUND and ROUND_AS_INPUT
// from half.cl.
#if IN_IS_HALF
#define in_t float
#define lift lift_float
#define SEEN(element) WIDEN(element)
#else
#define SEEN(element) (element)
#endif
#if OUT_IS_HALF
#define out_t float
#define finish finish_float
#endif

typedef in_t seen_t;

// Which of a few values count, for an operator that FOLDS_RUNS (pack_scan.cl).
typedef struct {
    uint is_all, bits;
} taken_t;

FUNCTION taken_t all_taken(void)
{
    taken_t all = {true, 0};
    return all;
}

FUNCTION bool is_taken(taken_t taken, uint i)
{
    return taken.is_all || (taken.bits >> i % 32 & 1);
}

#define OPERATOR FUNCTION
#include "core/operator.cl"

#undef in_t
#undef lift
#undef out_t
#undef finish
#if IN_IS_HALF
OPERATOR state_t lift(in_t value AND_GATES(in_t gate), long index)
{
    return lift_float(WIDEN(value) AND_GATES(WIDEN(gate)), index);
}
#endif
#if OUT_IS_HALF
OPERATOR out_t finish(state_t state)
{
    return ROUND(finish_float(state));
}
#endif
