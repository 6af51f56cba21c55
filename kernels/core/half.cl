// f16 and bf16 are only stored, as 16 bits. They widen to a float as they are loaded, and round to the
// nearest as they are stored, so a device needs no half arithmetic.

#if IN_IS_HALF || OUT_IS_HALF
typedef union {
    float value;
    uint bits;
} float_bits_t;

#if TARGET_CUDA // whose other spelling needs a header
FUNCTION float widen_f16(ushort bits)
{
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
}

FUNCTION ushort round_to_f16(float value)
{
    ushort bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
}
#elif HAS_CPU_BUILTINS && defined(__F16C__)
FUNCTION float widen_f16(ushort bits)
{
    return __builtin_load_halff((const half *)&bits);
}

FUNCTION ushort round_to_f16(float value)
{
    ushort bits;
    __builtin_store_halff(value, (half *)&bits);
    return bits;
}
#elif PTX_LEVEL || defined(cl_khr_fp16) || __clang_major__ < 13
FUNCTION float widen_f16(ushort bits)
{
    return vload_half(0, (const half *)&bits);
}

FUNCTION ushort round_to_f16(float value)
{
    ushort bits;
    vstore_half_rte(value, 0, (half *)&bits);
    return bits;
}
#else
// Those two should need no extension, but some newer Clangs, such as 14, declare them only with it.
#define F16_BIAS (112u << 23) // a float's, less an f16's
#define F16_INFINITY 0x7c00u

FUNCTION float widen_f16(ushort bits)
{
    uint magnitude = bits & 0x7fffu;
    float_bits_t both;
    both.bits = (magnitude << 13) + (magnitude >= F16_INFINITY ? 2 * F16_BIAS : F16_BIAS);
    both.value = magnitude < 0x400u ? (float)magnitude * 0x1p-24f : both.value;
    both.bits |= (uint)(bits & 0x8000u) << 16;
    return both.value;
}

FUNCTION ushort round_to_f16(float value)
{
    float_bits_t both;
    both.value = value;
    uint sign = both.bits >> 16 & 0x8000u, magnitude = both.bits & 0x7fffffffu;
    uint bits = min((magnitude - F16_BIAS + 0xfffu + (magnitude >> 13 & 1)) >> 13, F16_INFINITY);
    if (fabs(value) < 0x1p-14f)
        bits = (uint)rint(fabs(value) * 0x1p24f);
    return (ushort)(isnan(value) ? 0x7e00u : sign | bits);
}
#endif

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
