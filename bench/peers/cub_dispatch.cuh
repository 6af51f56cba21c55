// Picks the template arguments with which CUB is at its best.
#pragma once

#include "cub_call.h"
#include <cstring>
#include <cub/thread/thread_operators.cuh>
#include <cub/version.cuh>
#include <cuda/std/functional>
#include <string_view>

// CUB's tunings recognise only these functors.
#if CUB_VERSION >= 200800
#include <cuda/functional>
using add = cuda::std::plus<>;
using take_min = cuda::minimum<>;
using take_max = cuda::maximum<>;
#else
using add = cub::Sum;
using take_min = cub::Min;
using take_max = cub::Max;
#endif
// For halves: CUB accumulates in the type that its operator returns.
using add_floats = cuda::std::plus<float>;

struct multiply {
    // Without the 1U, narrow integers would become ints, which must not overflow.
    template <typename T> __device__ T operator()(T a, T b) const
    {
        return T(1U * a * b);
    }
};

struct compose_affine {
    __device__ uint64_t operator()(uint64_t earlier, uint64_t later) const
    {
        uint32_t scale = later >> 32;
        return uint64_t{scale * uint32_t(earlier >> 32)} << 32 |
               uint32_t(scale * uint32_t(earlier) + uint32_t(later));
    }
};

// `Count` is the widest count to compile for. `Run` is called with typed pointers, the operator, the identity
// and the count.
template <typename T, typename Count, typename Op, typename Run>
int with_count(cub_call_t &call, Op op, Run run)
{
    T identity;
    std::memcpy(&identity, &call.identity_bits, sizeof identity);
    auto in = static_cast<const T *>(call.in);
    auto out = static_cast<T *>(call.out);
    // 32-bit counts are faster where they fit. The margin keeps CUB's last tile from overflowing them.
    constexpr bool is_int = std::is_same_v<Count, int>;
    call.most_n = is_int ? INT32_MAX - (1U << 28) : UINT32_MAX - (1U << 28);
    if (call.n <= call.most_n)
        return run(in, out, op, identity, static_cast<std::conditional_t<is_int, int, uint32_t>>(call.n));
    if constexpr (sizeof(Count) == 8)
        return run(in, out, op, identity, call.n);
    else
        return CUB_CALL_TOO_LONG;
}

// Signed sums and products arrive as unsigned ones.
template <typename T, typename Count, typename Run> int with_op(cub_call_t &call, Run run)
{
    std::string_view op = call.op;
    if (op == "min")
        return with_count<T, Count>(call, take_min{}, run);
    if (op == "max")
        return with_count<T, Count>(call, take_max{}, run);
    if constexpr (std::is_unsigned_v<T> || std::is_floating_point_v<T>) {
        if (op == "sum")
            return with_count<T, Count>(call, add{}, run);
        if (op == "product") // with 32-bit counts only, which halves its share of the build
            return with_count<T, std::conditional_t<sizeof(Count) == 8, uint32_t, Count>>(call, multiply{},
                                                                                          run);
    }
    return CUB_CALL_UNKNOWN;
}

template <typename Count, typename Run> int with_type(cub_call_t &call, Run run)
{
    std::string_view type = call.type;
    return type == "u8"    ? with_op<uint8_t, Count>(call, run)
           : type == "u16" ? with_op<uint16_t, Count>(call, run)
           : type == "i32" ? with_op<int32_t, Count>(call, run)
           : type == "u32" ? with_op<uint32_t, Count>(call, run)
           : type == "i64" ? with_op<int64_t, Count>(call, run)
           : type == "u64" ? with_op<uint64_t, Count>(call, run)
           : type == "f32" ? with_op<float, Count>(call, run)
           : type == "f64" ? with_op<double, Count>(call, run)
                           : CUB_CALL_UNKNOWN;
}
