// primitive: scan-inclusive
// schedule: host
// size-max: 2^31
//
// CUB with its scratch allocated beforehand, which is what the `cub` row times.
#include <cub/device/device_scan.cuh>
#include <scanbench_program.h>

static size_t scratch_bytes;

// With no scratch, CUB only says how much it needs.
int scanbench_launch(scanbench_call *call)
{
    return cub::DeviceScan::InclusiveSum(call->state, scratch_bytes, static_cast<const unsigned *>(call->in),
                                         static_cast<unsigned *>(call->out), static_cast<unsigned>(call->n),
                                         static_cast<cudaStream_t>(call->queue));
}

int scanbench_setup(scanbench_call *call)
{
    int error = scanbench_launch(call);
    call->state = scanbench_scratch(call, scratch_bytes);
    return error;
}
