// A loop whose turns are independent, so that a compiler may give each a lane of a vector. That is not
// promised for a user's operator, whose private arrays the lanes might then share.
#include "core/state.cl"

#if HAS_CPU_BUILTINS && (HAS_VECTOR_FORM || APPENDS || OP_ARGMIN || OP_ARGMAX)
#pragma clang diagnostic ignored "-Wpass-failed"
#define FOR_EACH_LANE(i, count) \
    _Pragma("clang loop vectorize(assume_safety) unroll(disable)") for (uint i = 0; i < (count); i++)
#else
#define FOR_EACH_LANE(i, count) for (uint i = 0; i < (count); i++)
#endif

// The same in steps of 16 lanes, for a multiple of that. Unrolled, conversions of f16 may stay scalar;
// narrower steps go through memory.
#if HAS_CPU_BUILTINS
#define BY_16_LANES _Pragma("clang loop vectorize_width(16) interleave_count(1) unroll(disable)")
#else
#define BY_16_LANES
#endif
#define FOR_LANES_BY_16(i, count) BY_16_LANES for (uint i = 0; i < (count); i++)
