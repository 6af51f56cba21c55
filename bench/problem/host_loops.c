// The definitions of reduce and scan, as one sequential loop for each type and operator.
#include "base/base.h"
#include "problem.h"

#define SUM(total, x) ((total) + (x))
// A comparison with NaN is false, so NaN is passed over.
#define MIN(total, x) ((x) < (total) ? (x) : (total))
#define MAX(total, x) ((x) > (total) ? (x) : (total))

// Each value is the map x -> scale * x + shift. The result applies `earlier`, then `later`.
static uint64_t compose_affine(uint64_t earlier, uint64_t later)
{
    uint32_t later_scale = (uint32_t)(later >> 32);
    uint32_t scale = later_scale * (uint32_t)(earlier >> 32);
    uint32_t shift = later_scale * (uint32_t)earlier + (uint32_t)later;
    return (uint64_t)scale << 32 | shift;
}

#define DEFINE_ENTRY_POINTS(name)                                                  \
    static bits_t reduce_##name(const void *in, uint64_t n, bits_t carry)          \
    {                                                                              \
        return loop_##name(in, NULL, n, carry, false);                             \
    }                                                                              \
    static bits_t scan_##name(const void *in, void *out, uint64_t n, bits_t carry) \
    {                                                                              \
        return loop_##name(in, out, n, carry, true);                               \
    }

#define DEFINE_LOOPS(name, T, COMBINE)                                                               \
    static inline bits_t loop_##name(const void *in, void *out, uint64_t n, bits_t carry, bool scan) \
    {                                                                                                \
        T total;                                                                                     \
        memcpy(&total, &carry, sizeof total);                                                        \
        for (uint64_t i = 0; i < n; i++) {                                                           \
            total = (T)COMBINE(total, ((const T *)in)[i]);                                           \
            if (scan)                                                                                \
                ((T *)out)[i] = total;                                                               \
        }                                                                                            \
        memcpy(&carry, &total, sizeof total);                                                        \
        return carry;                                                                                \
    }                                                                                                \
    DEFINE_ENTRY_POINTS(name)

// One running f32 total would stop growing at 2^24, and the baseline would fail its own check.
#define DEFINE_FLOAT_SUM(name, T, WIDE)                                                              \
    static inline bits_t loop_##name(const void *in, void *out, uint64_t n, bits_t carry, bool scan) \
    {                                                                                                \
        T before;                                                                                    \
        memcpy(&before, &carry, sizeof before);                                                      \
        WIDE total = before;                                                                         \
        for (uint64_t i = 0; i < n;) {                                                               \
            T part = 0;                                                                              \
            for (uint64_t end = min_u64(n, i + HOST_FLOAT_CHAIN); i < end; i++) {                    \
                part += ((const T *)in)[i];                                                          \
                if (scan)                                                                            \
                    ((T *)out)[i] = before + part;                                                   \
            }                                                                                        \
            total += part;                                                                           \
            before = (T)total;                                                                       \
        }                                                                                            \
        memcpy(&carry, &before, sizeof before);                                                      \
        return carry;                                                                                \
    }                                                                                                \
    DEFINE_ENTRY_POINTS(name)

#define DEFINE_EXTREMES(name, T) DEFINE_LOOPS(min_##name, T, MIN) DEFINE_LOOPS(max_##name, T, MAX)
#define DEFINE_UNSIGNED(name, T) DEFINE_LOOPS(sum_##name, T, SUM) DEFINE_EXTREMES(name, T)

DEFINE_UNSIGNED(u8, uint8_t)
DEFINE_UNSIGNED(u16, uint16_t)
DEFINE_UNSIGNED(u32, uint32_t)
DEFINE_UNSIGNED(u64, uint64_t)
DEFINE_EXTREMES(i32, int32_t)
DEFINE_EXTREMES(i64, int64_t)
DEFINE_EXTREMES(f32, float)
DEFINE_EXTREMES(f64, double)
DEFINE_FLOAT_SUM(sum_f32, float, double)
DEFINE_FLOAT_SUM(sum_f64, double, long double)
DEFINE_LOOPS(affine_u64, uint64_t, compose_affine)

#define LOOPS(op, name) [op] = {reduce_##name, scan_##name}
#define EXTREMES(name) LOOPS(OP_MIN, min_##name), LOOPS(OP_MAX, max_##name)

const host_loops_t *host_loops(const type_t *type, const op_t *op)
{
    static const host_loops_t loops[TYPE_COUNT][OP_COUNT] = {
        [TYPE_U8] = {LOOPS(OP_SUM, sum_u8), EXTREMES(u8)},
        [TYPE_U16] = {LOOPS(OP_SUM, sum_u16), EXTREMES(u16)},
        [TYPE_I32] = {EXTREMES(i32)},
        [TYPE_U32] = {LOOPS(OP_SUM, sum_u32), EXTREMES(u32)},
        [TYPE_I64] = {EXTREMES(i64)},
        [TYPE_U64] = {LOOPS(OP_SUM, sum_u64), EXTREMES(u64), LOOPS(OP_AFFINE, affine_u64)},
        [TYPE_F32] = {LOOPS(OP_SUM, sum_f32), EXTREMES(f32)},
        [TYPE_F64] = {LOOPS(OP_SUM, sum_f64), EXTREMES(f64)},
    };
    return &loops[arithmetic_type(type, op)->id][op->id];
}
