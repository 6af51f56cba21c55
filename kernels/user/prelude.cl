// What comes before a user's kernel: the names that it is promised, and the kernels that run around it.
// The host's definitions are those of core/value.cl. They and all else here start with SCANBENCH_, to leave
// the user's own names free.

#define WG_SIZE SCANBENCH_WG_X
#define ITEMS SCANBENCH_ITEMS
#define TRACE(label, value) ((void)0)
#ifdef SCANBENCH_REVERSE
#define REVERSE SCANBENCH_REVERSE
#endif

#if SCANBENCH_TARGET_CUDA

// In a namespace, so that a file may declare them again.
namespace scanbench_types
{
typedef unsigned char uchar, uint8_t;
typedef unsigned short ushort, uint16_t;
typedef unsigned int uint, uint32_t;
typedef unsigned long ulong;
typedef unsigned long long uint64_t;
typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long long int64_t;
} // namespace scanbench_types
using namespace scanbench_types;

#define SCANBENCH_KERNEL extern "C" __global__ void
#define SCANBENCH_FUNCTION static __device__ __forceinline__
#define SCANBENCH_GLOBAL
#define SCANBENCH_LOCAL_ID threadIdx.x
#define SCANBENCH_GROUP_ID ((ulong)blockIdx.x)
#define SCANBENCH_GROUP_COUNT ((ulong)gridDim.x)
#define SCANBENCH_INFINITY __int_as_float(0x7f800000)

#else

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define SCANBENCH_KERNEL __kernel void
#define SCANBENCH_FUNCTION static inline
#define SCANBENCH_GLOBAL __global
#define SCANBENCH_LOCAL_ID get_local_id(0)
#define SCANBENCH_GROUP_ID ((ulong)get_group_id(0))
#define SCANBENCH_GROUP_COUNT ((ulong)get_num_groups(0))
#define SCANBENCH_INFINITY INFINITY

#endif

// CUDA's 64-bit atomics take only the `long long` spellings.
#if SCANBENCH_TARGET_CUDA && SCANBENCH_VALUE_BYTES == 8 && SCANBENCH_IS_SIGNED
typedef long long value_t;
#elif SCANBENCH_TARGET_CUDA && SCANBENCH_VALUE_BYTES == 8 && !SCANBENCH_IS_FLOAT
typedef unsigned long long value_t;
#else
typedef SCANBENCH_VALUE_TYPE value_t;
#endif

#define IDENTITY ((value_t)SCANBENCH_IDENTITY)

SCANBENCH_FUNCTION value_t combine(value_t earlier, value_t later)
{
    return (value_t)(SCANBENCH_COMBINE((SCANBENCH_ARITHMETIC_TYPE)earlier, (SCANBENCH_ARITHMETIC_TYPE)later));
}

SCANBENCH_KERNEL scanbench_reset(SCANBENCH_GLOBAL uint *scratch, ulong words,
                                 SCANBENCH_GLOBAL SCANBENCH_OUT_BITS_TYPE *result, ulong identities)
{
    ulong me = SCANBENCH_GROUP_ID * WG_SIZE + SCANBENCH_LOCAL_ID;
    for (ulong word = me; word < words; word += SCANBENCH_GROUP_COUNT * WG_SIZE)
        scratch[word] = 0;
    for (ulong index = me; index < identities; index += SCANBENCH_GROUP_COUNT * WG_SIZE)
        result[index] = (SCANBENCH_OUT_BITS_TYPE)SCANBENCH_NO_OUTPUT;
}

// Puts what lies before each tile but the first in front of its elements.
SCANBENCH_KERNEL scanbench_add_carries(SCANBENCH_GLOBAL value_t *out,
                                       SCANBENCH_GLOBAL const value_t *scanned_totals, ulong n,
                                       ulong inclusive)
{
    ulong tile = SCANBENCH_GROUP_ID + 1;
    value_t carry = scanned_totals[tile - inclusive];
    for (uint item = 0; item < ITEMS; item++) {
        ulong index = (tile * ITEMS + item) * WG_SIZE + SCANBENCH_LOCAL_ID;
        if (index < n)
            out[index] = combine(carry, out[index]);
    }
}
