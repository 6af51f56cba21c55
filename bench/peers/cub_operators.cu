// CUB on the usual flat cases that widen their input, or have a state of their own.
#include "cub_dispatch.cuh"

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/transform_output_iterator.h>

namespace
{

// CUB accumulates in the type that its operator returns.
struct add_floats {
    __host__ __device__ float operator()(float a, float b) const
    {
        return a + b;
    }
};

// These two are as in kernels/operators/.
struct add_exponentials {
    __host__ __device__ float2 operator()(float2 a, float2 b) const
    {
#ifdef __CUDA_ARCH__
        float scale = a.x == b.x ? 1 : __expf(-fabsf(a.x - b.x));
#else
        float scale = 0; // never run on the host
#endif
        return b.x > a.x ? float2{b.x, a.y * scale + b.y} : float2{a.x, b.y * scale + a.y};
    }
};

struct compose_maps {
    __host__ __device__ float2 operator()(float2 earlier, float2 later) const
    {
        return {later.x * earlier.x, later.x * earlier.y + later.y};
    }
};

struct lift_exponent {
    __host__ __device__ float2 operator()(float value) const
    {
        return {value, 1};
    }
};

struct finish_logarithm {
    __host__ __device__ float operator()(float2 state) const
    {
#ifdef __CUDA_ARCH__
        return state.x + __logf(state.y);
#else
        return state.x + logf(state.y);
#endif
    }
};

struct load_map {
    const float *gates, *in;

    __host__ __device__ float2 operator()(int index) const
    {
        return {gates[index], in[index]};
    }
};

struct finish_map {
    __host__ __device__ float operator()(float2 state) const
    {
        return state.y;
    }
};

template <typename In, typename Out, typename Op, typename State>
int scan(cub_call_t &call, In in, Out out, Op op, State identity)
{
    auto stream = static_cast<cudaStream_t>(call.stream);
    if (call.exclusive)
        return cub::DeviceScan::ExclusiveScan(call.scratch, call.scratch_bytes, in, out, op, identity,
                                              int(call.n), stream);
    return cub::DeviceScan::InclusiveScan(call.scratch, call.scratch_bytes, in, out, op, int(call.n), stream);
}

template <typename In, typename Out, typename Op, typename State> int sum(cub_call_t &call, Op op, State zero)
{
    auto in = static_cast<const In *>(call.in);
    auto out = static_cast<Out *>(call.out);
    if (!call.reduces)
        return scan(call, in, out, op, zero);
    return cub::DeviceReduce::Reduce(call.scratch, call.scratch_bytes, in, out, int(call.n), op, zero,
                                     static_cast<cudaStream_t>(call.stream));
}

// CUB also writes the winner's value, which goes ahead of its scratch. It gives an empty array the index 1.
template <typename T> int argmax(cub_call_t &call)
{
#if CUB_VERSION >= 200800
    constexpr size_t value_bytes = 256;
    if (!call.reduces || call.n == 0)
        return CUB_CALL_UNKNOWN;
    void *scratch = call.scratch ? static_cast<char *>(call.scratch) + value_bytes : nullptr;
    int error = cub::DeviceReduce::ArgMax(scratch, call.scratch_bytes, static_cast<const T *>(call.in),
                                          static_cast<T *>(call.scratch), static_cast<int64_t *>(call.out),
                                          int64_t(call.n), static_cast<cudaStream_t>(call.stream));
    call.scratch_bytes += value_bytes;
    return error;
#else
    (void)call;
    return CUB_CALL_UNKNOWN;
#endif
}

} // namespace

int cub_operators(cub_call_t *call)
{
    auto is = [call](std::string_view op, std::string_view in, std::string_view out) {
        return op == call->op && in == call->type && out == call->out_type;
    };
    call->most_n = INT32_MAX - (1U << 28);
    if (call->n > call->most_n)
        return CUB_CALL_TOO_LONG;
    if (is("sum", "bf16", "f32"))
        return sum<__nv_bfloat16, float>(*call, add_floats{}, 0.0F);
#ifndef SCANBENCH_PROBE // CMake's test of the compiler
    if (is("sum", "u8", "u32"))
        return sum<uint8_t, uint32_t>(*call, add{}, 0U);
    if (is("sum", "f16", "f16"))
        return sum<__half, __half>(*call, add_floats{}, 0.0F);
    if (is("sum", "bf16", "bf16"))
        return sum<__nv_bfloat16, __nv_bfloat16>(*call, add_floats{}, 0.0F);
    if (is("argmax", "f32", "i64"))
        return argmax<float>(*call);
    if (is("argmax", "bf16", "i64"))
        return argmax<__nv_bfloat16>(*call);
    auto in = static_cast<const float *>(call->in);
    auto out = static_cast<float *>(call->out);
    if (is("logaddexp", "f32", "f32") && !call->reduces)
        return scan(*call, thrust::make_transform_iterator(in, lift_exponent{}),
                    thrust::make_transform_output_iterator(out, finish_logarithm{}), add_exponentials{},
                    float2{-INFINITY, 0});
    if (is("recurrence", "f32", "f32") && !call->reduces)
        return scan(*call,
                    thrust::make_transform_iterator(thrust::counting_iterator<int>(0),
                                                    load_map{static_cast<const float *>(call->gates), in}),
                    thrust::make_transform_output_iterator(out, finish_map{}), compose_maps{}, float2{1, 0});
#endif
    return CUB_CALL_UNKNOWN;
}
