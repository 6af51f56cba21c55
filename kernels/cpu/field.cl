// SIMD for CPUs, where a work-group is one work-item that runs through a contiguous chunk. OpenCL only.
//
// A field_t has 16 values of the type that totals are kept in, in the order of the scan.
#include "cpu/lanes.cl"

#define PASTE(a, b) a##b
#define VECTOR_OF(type) PASTE(type, 16)
typedef VECTOR_OF(VALUE_TYPE) field_t;

typedef union {
    field_t field;
    VALUE_TYPE each[16];
} lanes_t;

#define FOR_EACH(i, count) \
    UNROLL_ALL             \
    for (uint i = 0; i < (count); i++)

// A number for each lane.
typedef VECTOR_OF(BITS_TYPE) numbers_t;
#define LANE_NUMBERS ((numbers_t)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15))
#define FROM_LANE(first) (LANE_NUMBERS >= (numbers_t)(BITS_TYPE)(first))

// Bit i of `heads` is set if a segment starts at lane i. A lane_sets_t gives each lane a set of such bits.
#if VALUE_BYTES == 1
typedef ushort16 lane_sets_t;
#define HAS_NONE(heads, sets) convert_char16(((ushort16)(ushort)(heads) & (sets)) == (ushort16)0)
#else
typedef numbers_t lane_sets_t;
#define HAS_NONE(heads, sets) (((numbers_t)(BITS_TYPE)(heads) & (sets)) == (numbers_t)0)
#endif
#define BIT_OF(lanes) ((lane_sets_t)1 << (lanes))
#define OWN_LANES ((lane_sets_t)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15))
#define LANES_FROM(firsts) ((BIT_OF(OWN_LANES) << 1) - BIT_OF(firsts))

// `earlier` as far as the first head, and `later` from there on.
FUNCTION field_t before_heads(uint heads, field_t earlier, field_t later)
{
    return HAS_NONE(heads, LANES_FROM((lane_sets_t)0)) ? earlier : later;
}

// Moves the values up by one place. `first` comes in at the bottom, and `none` at each head. A swizzle and a
// choice compile to one or two instructions, where a vector that is built from parts takes several for each.
FUNCTION field_t shift_field(field_t own, VALUE_TYPE first, VALUE_TYPE none, uint heads)
{
    field_t moved = FROM_LANE(1) ? own.s00123456789abcde : (field_t)first;
    return HAS_NONE(heads, BIT_OF(OWN_LANES)) ? moved : (field_t)none;
}

// Sklansky's scan, as in warp.cl: the upper half of each run of 2, 4, 8 and 16 takes in the lower's total.
#define LEVELS 4

// What each lane takes in at one level: that total if its segment reaches so far, and otherwise `none`.
FUNCTION field_t lower_totals(field_t own, field_t none, uint level, uint heads)
{
    field_t totals = level == 0   ? own.s0022446688aaccee
                     : level == 1 ? own.s111155559999dddd
                     : level == 2 ? own.s33333333bbbbbbbb
                                  : own.s7777777777777777;
    totals = (LANE_NUMBERS & (numbers_t)(BITS_TYPE)(1 << level)) > (numbers_t)0 ? totals : none;
    return HAS_NONE(heads, LANES_FROM(OWN_LANES >> level << level)) ? totals : none;
}

// Each run of 16, 8, 4 or 2 values with its halves exchanged. The widest comes first, since it halves the
// registers that the others take.
FUNCTION field_t swap_halves(field_t own, uint level)
{
    switch (level) {
    case 0:
        return own.s89abcdef01234567;
    case 1:
        return own.s45670123cdef89ab;
    case 2:
        return own.s23016745ab89efcd;
    default:
        return own.s1032547698badcfe;
    }
}
