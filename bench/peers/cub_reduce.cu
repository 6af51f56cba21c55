#include "cub_determinism.cuh"

using widest_count = std::conditional_t<CUB_VERSION >= 200200, uint64_t, int>;

int cub_reduce(cub_call_t *call)
{
    return with_type<widest_count>(*call, [call](auto in, auto out, auto op, auto identity, auto n) -> int {
        if (call->way == CUB_BY_DETERMINISM)
            return reduce_not_guaranteed(*call, in, out, op, identity, n);
        auto stream = static_cast<cudaStream_t>(call->stream);
        return cub::DeviceReduce::Reduce(call->scratch, call->scratch_bytes, in, out, n, op, identity,
                                         stream);
    });
}

int cub_is_native(int *is_native, int *card_arch)
{
    int version = 0;
    cudaError_t error = cub::SmVersion(version);
    *card_arch = version / 10;
    *is_native = 0;
    for (int built : {__CUDA_ARCH_LIST__})
        *is_native |= built == version;
    return error;
}

int cub_library_version(void)
{
    return CUB_VERSION;
}
