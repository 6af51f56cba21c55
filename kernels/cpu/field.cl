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

// One step of a 16-wide loop. Unrolled, conversions of f16 may stay scalar; a narrower loop goes through
// memory.
#if HAS_CPU_BUILTINS
#define FOR_16_LANES(i) \
    _Pragma("clang loop vectorize_width(16) unroll(disable)") for (uint i = 0; i < 16; i++)
#else
#define FOR_16_LANES(i) FOR_EACH (i, 16)
#endif

// Moves the values up by one place, and lets `first` in at the bottom.
FUNCTION field_t shift_field(field_t own, VALUE_TYPE first)
{
    return (field_t)(first, own.s012, own.s3456, own.s789abcde);
}

// Sklansky's scan, as in warp.cl: the upper half of each run of 2, 4, 8 and 16 takes in the lower's total.
#define LEVELS 4

// What each lane takes in at one level. The lower halves get `none`.
FUNCTION field_t lower_totals(field_t own, VALUE_TYPE none, uint level)
{
    field_t all = none;
    switch (level) {
    case 0:
        return (field_t)(none, own.s0, none, own.s2, none, own.s4, none, own.s6, none, own.s8, none, own.sa,
                         none, own.sc, none, own.se);
    case 1:
        return (field_t)(all.s01, own.s11, all.s01, own.s55, all.s01, own.s99, all.s01, own.sdd);
    case 2:
        return (field_t)(all.s0123, own.s3333, all.s0123, own.sbbbb);
    default:
        return (field_t)(all.lo, own.s77777777);
    }
}

// Each run of 16, 8, 4 or 2 values with its halves exchanged.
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
