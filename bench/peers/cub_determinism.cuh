// Flat sums that name a determinism, for which CUB 3.5 has other kernels than its default ones.
#pragma once

#include "cub_dispatch.cuh"

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <new>

#if CUB_VERSION >= 300500
// These calls allocate their own scratch. This hands them the case's, or stops one that only asks its size.
struct given_scratch {
    cub_call_t *call;

    void *allocate_sync(size_t bytes, size_t /*alignment*/)
    {
        call->scratch_bytes = bytes;
        return call->scratch ? call->scratch : throw std::bad_alloc();
    }
    void *allocate(cuda::stream_ref /*stream*/, size_t bytes, size_t alignment)
    {
        return allocate_sync(bytes, alignment);
    }
    void deallocate_sync(void * /*memory*/, size_t /*bytes*/, size_t /*alignment*/) noexcept
    {
    }
    void deallocate(cuda::stream_ref /*stream*/, void * /*memory*/, size_t /*bytes*/,
                    size_t /*alignment*/) noexcept
    {
    }
    bool operator==(const given_scratch &other) const
    {
        return call == other.call;
    }
    bool operator!=(const given_scratch &other) const
    {
        return call != other.call;
    }
};

template <typename Determinism, typename Run> int require(cub_call_t &call, Determinism determinism, Run run)
{
    namespace execution = cuda::std::execution;
    cudaError_t error =
        run(execution::env{cuda::stream_ref(static_cast<cudaStream_t>(call.stream)),
                           execution::prop{cuda::mr::get_memory_resource, given_scratch{&call}},
                           cuda::execution::require(determinism)});
    return !call.scratch && error == cudaErrorMemoryAllocation ? cudaSuccess : error;
}
#endif

template <typename Op> constexpr bool is_sum = std::is_same_v<Op, add> || std::is_same_v<Op, add_floats>;

template <typename In, typename Out, typename Op, typename State, typename Count>
int scan_run_to_run([[maybe_unused]] cub_call_t &call, [[maybe_unused]] In in, [[maybe_unused]] Out out,
                    [[maybe_unused]] Op op, [[maybe_unused]] State zero, [[maybe_unused]] Count n)
{
#if CUB_VERSION >= 300500
    if constexpr (is_sum<Op> && std::is_floating_point_v<State>)
        return require(call, cuda::execution::determinism::run_to_run, [&](auto env) {
            return call.exclusive ? cub::DeviceScan::ExclusiveScan(in, out, op, zero, n, env)
                                  : cub::DeviceScan::InclusiveScan(in, out, op, n, env);
        });
    else
#endif
        return CUB_CALL_ABSENT;
}

// It adds by atomics, so the output must be of the totals' type and have at least 32 bits.
template <typename In, typename Out, typename Op, typename State, typename Count>
int reduce_not_guaranteed([[maybe_unused]] cub_call_t &call, [[maybe_unused]] In in,
                          [[maybe_unused]] Out *out, [[maybe_unused]] Op op, [[maybe_unused]] State zero,
                          [[maybe_unused]] Count n)
{
#if CUB_VERSION >= 300500
    if constexpr (is_sum<Op> && std::is_same_v<Out, State> && sizeof(Out) >= 4)
        return require(call, cuda::execution::determinism::not_guaranteed,
                       [&](auto env) { return cub::DeviceReduce::Reduce(in, out, n, op, zero, env); });
    else
#endif
        return CUB_CALL_ABSENT;
}
