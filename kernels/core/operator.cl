// The built-in operators, whose state is one value: of the output's type, or a float for a half. An operator
// with a state of its own is a text that stands in for this file, and defines state_t and the same four
// functions.
//
// The host defines VALUE_TYPE, BITS_TYPE (the unsigned integer of the same width), VALUE_BYTES, IS_FLOAT,
// IS_SIGNED, OP_<NAME>, COMBINE and IDENTITY_BITS.

// A kernel whose input, state and output are all of one type calls it value_t.
typedef VALUE_TYPE value_t;
typedef value_t state_t;
typedef BITS_TYPE bits_t;

typedef union {
    value_t value;
    bits_t bits;
} value_bits_t;

FUNCTION bits_t to_bits(value_t value)
{
    value_bits_t both;
    both.value = value;
    return both.bits;
}

FUNCTION value_t from_bits(bits_t bits)
{
    value_bits_t both;
    both.bits = bits;
    return both.value;
}

#define IDENTITY from_bits((bits_t)IDENTITY_BITS)

// C would promote a narrow unsigned value to int, in which a product may overflow.
#if VALUE_BYTES < 4 && !IS_SIGNED
typedef uint promoted_t;
#else
typedef value_t promoted_t;
#endif

OPERATOR state_t identity(void)
{
    return IDENTITY;
}

OPERATOR state_t lift(in_t value, long index)
{
    return (state_t)value;
}

OPERATOR state_t combine(state_t earlier, state_t later)
{
    return (state_t)(COMBINE((promoted_t)earlier, (promoted_t)later));
}

OPERATOR out_t finish(state_t state)
{
    return (out_t)state;
}

// A few narrow integers add up in 32 bits, at half the cost of 64.
#if OP_SUM && !IN_IS_FLOAT && !IS_FLOAT && IN_BYTES <= 2 && VALUE_BYTES == 8
#define FOLDS_RUNS 1

OPERATOR state_t fold_runs(const in_t *values, uint count, taken_t taken, long first, uint run, uint stride)
{
    int total = 0;
    UNROLL
    for (uint i = 0; i < count; i++)
        total += is_taken(taken, i) ? values[i] : 0;
    return (state_t)total;
}
#endif

#define HAS_VECTOR_FORM 1 // COMBINE holds for OpenCL's vectors too

// An operator may name an input that lifts to its identity. Arrays are then padded with that, and no element
// needs a test of its own.
#if SAME_TYPES
#define NEUTRAL_INPUT IDENTITY
#elif OP_SUM
#define NEUTRAL_INPUT 0
#elif IN_IS_HALF
#define NEUTRAL_INPUT ROUND_AS_INPUT((float)IDENTITY)
#endif
