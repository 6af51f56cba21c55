#include "cub_determinism.cuh"

using widest_count = std::conditional_t<CUB_VERSION >= 200700, uint64_t, int>;

int cub_scan(cub_call_t *call)
{
    auto run = [call](auto in, auto out, auto op, auto identity, auto n) -> int {
        if (call->way == CUB_BY_DETERMINISM)
            return scan_run_to_run(*call, in, out, op, identity, n);
        auto stream = static_cast<cudaStream_t>(call->stream);
        if (call->exclusive)
            return cub::DeviceScan::ExclusiveScan(call->scratch, call->scratch_bytes, in, out, op, identity,
                                                  n, stream);
        return cub::DeviceScan::InclusiveScan(call->scratch, call->scratch_bytes, in, out, op, n, stream);
    };
    if (std::string_view(call->op) == "affine" && std::string_view(call->type) == "u64")
        return with_count<uint64_t, widest_count>(*call, compose_affine{}, run);
    return with_type<widest_count>(*call, run);
}
