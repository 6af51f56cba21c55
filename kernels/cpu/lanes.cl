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
