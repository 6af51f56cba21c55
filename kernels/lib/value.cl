// The element type and the operator. The host defines VALUE_TYPE, BITS_TYPE (the unsigned integer of the
// same width), VALUE_BYTES, IS_FLOAT, OP_<NAME>, COMBINE, COMMUTATIVE and IDENTITY_BITS.
#include "lib/portability.cl"

typedef VALUE_TYPE value_t;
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

// Always associative (up to rounding), but not always commutative: the order of the arguments matters.
FUNCTION value_t combine(value_t earlier, value_t later)
{
    return (value_t)(COMBINE(earlier, later));
}

FUNCTION value_t element_or_identity(GLOBAL const value_t *in, ulong index, ulong n)
{
    return index < n ? in[index] : IDENTITY;
}
