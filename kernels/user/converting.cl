// What comes before a user's kernel whose header lists a half type, or has out-type. It loads an in_t,
// combines value_t, and stores an out_t.
#include "user/prelude.cl"

#if SCANBENCH_IN_IS_HALF || SCANBENCH_OUT_IS_HALF
#define IN_IS_HALF 1
#define TARGET_CUDA SCANBENCH_TARGET_CUDA
#define PTX_LEVEL SCANBENCH_PTX_LEVEL
#define FUNCTION SCANBENCH_FUNCTION
#include "core/half.cl"
#undef IN_IS_HALF
#undef TARGET_CUDA
#undef PTX_LEVEL
#undef FUNCTION
#endif

typedef SCANBENCH_IN_TYPE in_t;

#if SCANBENCH_OUT_IS_HALF || SCANBENCH_OUT_BYTES != SCANBENCH_VALUE_BYTES
typedef SCANBENCH_OUT_TYPE out_t;
#else
typedef value_t out_t;
#endif

SCANBENCH_FUNCTION value_t lift(in_t element)
{
#if SCANBENCH_IN_IS_HALF
    return SCANBENCH_WIDEN(element);
#else
    return (value_t)element;
#endif
}

SCANBENCH_FUNCTION out_t finish(value_t total)
{
#if SCANBENCH_OUT_IS_HALF
    return SCANBENCH_ROUND(total);
#else
    return (out_t)total;
#endif
}
