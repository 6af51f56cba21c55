// CUB on the usual cases that widen their input, or have a state of their own.
#include "cub_determinism.cuh"
#include "cub_layouts.cuh"

#include <cuda_bf16.h>
#include <cuda_fp16.h>

namespace
{

// The arrays of an operator on f32.
struct on_floats {
    const float *in, *gates;
    float *out;

    on_floats(const cub_call_t &call)
        : in(static_cast<const float *>(call.in)), gates(static_cast<const float *>(call.gates)),
          out(static_cast<float *>(call.out))
    {
    }
};

#ifdef __CUDA_ARCH__
#define FAST(function) __##function
#else
#define FAST(function) function // never run on the host
#endif

// These two are as in kernels/operators/.
struct logaddexp : on_floats {
    using on_floats::on_floats;
    using state = float2;
    state identity{-INFINITY, 0};

    struct combine {
        __host__ __device__ state operator()(state a, state b) const
        {
            float scale = a.x == b.x ? 1 : FAST(expf)(-fabsf(a.x - b.x));
            return b.x > a.x ? state{b.x, a.y * scale + b.y} : state{a.x, b.y * scale + a.y};
        }
    };
    __host__ __device__ state load(int place) const
    {
        return {in[place], 1};
    }
    __host__ __device__ void store(int place, state total) const
    {
        out[place] = total.x + FAST(logf)(total.y);
    }
};

struct recurrence : on_floats {
    using on_floats::on_floats;
    using state = float2;
    state identity{1, 0};

    struct combine {
        __host__ __device__ state operator()(state earlier, state later) const
        {
            return {later.x * earlier.x, later.x * earlier.y + later.y};
        }
    };
    __host__ __device__ state load(int place) const
    {
        return {gates[place], in[place]};
    }
    __host__ __device__ void store(int place, state map) const
    {
        out[place] = map.y;
    }
};

// As CUB's own segmented ArgMax, but that it writes the index alone, and -1 for an empty segment.
template <typename T> struct index_of_best {
    struct alignas(8) state {
        float value;
        int place;
    };
    const T *in;
    int64_t *out;
    start_of_segment start;
    float sign;
    state identity{-INFINITY, INT32_MAX};

    index_of_best(const cub_call_t &call)
        : in(static_cast<const T *>(call.in)), out(static_cast<int64_t *>(call.out)), start(call),
          sign(std::string_view(call.op) == "argmin" ? -1 : 1)
    {
    }
    struct combine {
        __host__ __device__ state operator()(state a, state b) const
        {
            return b.value > a.value || (b.value == a.value && b.place < a.place) ? b : a;
        }
    };
    __host__ __device__ state load(int place) const
    {
        return {sign * float(in[place]), place};
    }
    __host__ __device__ void store(int segment, state best) const
    {
        out[segment] = best.place == INT32_MAX ? -1 : best.place - start(segment);
    }
};

template <typename In, typename Out, typename State, typename Add> int sum(cub_call_t &call)
{
    layout_calls<on_numbers<In, Out, State, Add>> calls{call};
    if (call.way == CUB_BY_DETERMINISM)
        return call.reduces ? reduce_not_guaranteed(call, calls.op.in, calls.op.out, Add{}, State{}, calls.n)
                            : scan_run_to_run(call, calls.op.in, calls.op.out, Add{}, State{}, calls.n);
    if (call.reduces)
        return call.is_flat ? calls.reduce_flat(calls.op.in, calls.op.out)
                            : calls.reduce_segments(calls.op.in);
    return call.is_flat && !call.reverse ? calls.scan_flat(calls.op.in, calls.op.out) : calls.scan();
}

// CUB also writes the winner's value. It gives an empty array the index 1.
template <typename T> int find_flat_index([[maybe_unused]] cub_call_t &call)
{
#if CUB_VERSION >= 200800
    if (call.n == 0)
        return CUB_CALL_UNKNOWN;
    auto in = static_cast<const T *>(call.in);
    T *value = take_scratch<T>(call, 1);
    auto index = static_cast<int64_t *>(call.out);
    auto stream = static_cast<cudaStream_t>(call.stream);
    auto n = int64_t(call.n);
    return std::string_view(call.op) == "argmin"
               ? cub::DeviceReduce::ArgMin(call.scratch, call.scratch_bytes, in, value, index, n, stream)
               : cub::DeviceReduce::ArgMax(call.scratch, call.scratch_bytes, in, value, index, n, stream);
#else
    return CUB_CALL_UNKNOWN;
#endif
}

template <typename T> int find_index(cub_call_t &call)
{
    layout_calls<index_of_best<T>> calls{call};
    return call.is_flat ? find_flat_index<T>(call) : calls.reduce_segments(calls.loads());
}

} // namespace

int cub_operators(cub_call_t *call)
{
    auto is = [call](std::string_view op, std::string_view in, std::string_view out) {
        return op == call->op && in == call->type && out == call->out_type;
    };
    if (is_too_long(*call))
        return CUB_CALL_TOO_LONG;
    if (is("recurrence", "f32", "f32") && !call->reduces)
        return layout_calls<recurrence>{*call}.scan();
    if (is("sum", "u8", "u32"))
        return sum<uint8_t, uint32_t, uint32_t, add>(*call);
    if (is("sum", "f16", "f16"))
        return sum<__half, __half, float, add_floats>(*call);
    if (is("sum", "bf16", "bf16"))
        return sum<__nv_bfloat16, __nv_bfloat16, float, add_floats>(*call);
    if (is("sum", "bf16", "f32"))
        return sum<__nv_bfloat16, float, float, add_floats>(*call);
    if (call->reduces && (is("argmax", "f32", "i64") || is("argmin", "f32", "i64")))
        return find_index<float>(*call);
    if (call->reduces && (is("argmax", "bf16", "i64") || is("argmin", "bf16", "i64")))
        return find_index<__nv_bfloat16>(*call);
    if (is("logaddexp", "f32", "f32")) {
        layout_calls<logaddexp> calls{*call};
        return !call->reduces  ? calls.scan()
               : call->is_flat ? calls.reduce_flat(calls.loads(), calls.stores())
                               : calls.reduce_segments(calls.loads());
    }
    return CUB_CALL_UNKNOWN;
}
