// Picks the template arguments with which CUB is at its best.
#pragma once

#include "cub_call.h"
#include <cstring>
#include <cuda/functional>
#include <cuda/std/functional>
#include <string_view>

struct compose_affine {
    __device__ uint64_t operator()(uint64_t earlier, uint64_t later) const
    {
        uint32_t scale = later >> 32;
        return uint64_t{scale * uint32_t(earlier >> 32)} << 32 |
               uint32_t(scale * uint32_t(earlier) + uint32_t(later));
    }
};

// `Run` is called with typed pointers, the operator, the identity and the count.
template <typename T, typename Op, typename Run> cudaError_t with_count(cub_call_t &call, Op op, Run run)
{
    T identity;
    std::memcpy(&identity, &call.identity_bits, sizeof identity);
    auto in = static_cast<const T *>(call.in);
    auto out = static_cast<T *>(call.out);
    // 32-bit counts are faster where they fit. The margin keeps CUB's last tile from overflowing them.
    if (call.n <= UINT32_MAX - (1U << 28))
        return run(in, out, op, identity, static_cast<uint32_t>(call.n));
    return run(in, out, op, identity, call.n);
}

// CUB's tunings recognise only these functors. Signed sums arrive as unsigned ones.
template <typename T, typename Run> cudaError_t with_op(cub_call_t &call, Run run)
{
    std::string_view op = call.op;
    if (op == "min")
        return with_count<T>(call, cuda::minimum<>{}, run);
    if (op == "max")
        return with_count<T>(call, cuda::maximum<>{}, run);
    if constexpr (std::is_unsigned_v<T> || std::is_floating_point_v<T>)
        if (op == "sum")
            return with_count<T>(call, cuda::std::plus<>{}, run);
    return cudaErrorNotSupported;
}

template <typename Run> cudaError_t with_type(cub_call_t &call, Run run)
{
    std::string_view type = call.type;
    return type == "u8"    ? with_op<uint8_t>(call, run)
           : type == "u16" ? with_op<uint16_t>(call, run)
           : type == "i32" ? with_op<int32_t>(call, run)
           : type == "u32" ? with_op<uint32_t>(call, run)
           : type == "i64" ? with_op<int64_t>(call, run)
           : type == "u64" ? with_op<uint64_t>(call, run)
           : type == "f32" ? with_op<float>(call, run)
           : type == "f64" ? with_op<double>(call, run)
                           : cudaErrorNotSupported;
}
