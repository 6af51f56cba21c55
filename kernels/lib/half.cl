// f16 and bf16 are only stored, as 16 bits. They widen to a float as they are loaded, and round to the
// nearest as they are stored, so a device needs no half arithmetic.
#include "lib/portability.cl"

#if IN_IS_HALF || OUT_IS_HALF
typedef union {
    float value;
    uint bits;
} float_bits_t;

FUNCTION float widen_f16(ushort bits)
{
#if TARGET_CUDA // whose other spelling needs a header
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
#else
    return vload_half(0, (const half *)&bits);
#endif
}

FUNCTION ushort round_to_f16(float value)
{
    ushort bits;
#if TARGET_CUDA
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
#else
    vstore_half_rte(value, 0, (half *)&bits);
#endif
    return bits;
}

// A bf16 is the upper half of a float.
FUNCTION float widen_bf16(ushort bits)
{
    float_bits_t both;
    both.bits = (uint)bits << 16;
    return both.value;
}

FUNCTION ushort round_to_bf16(float value)
{
#if TARGET_CUDA && PTX_LEVEL >= 80
    ushort bits;
    asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
#else
    float_bits_t both;
    both.value = value;
    return isnan(value) ? 0x7fc0 : (ushort)((both.bits + 0x7fff + (both.bits >> 16 & 1)) >> 16);
#endif
}
#endif
