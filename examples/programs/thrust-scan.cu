// primitive: scan-inclusive
// schedule: host
// types: u32, f32
// in-place: yes
//
// Thrust allocates its scratch and waits for the result inside the call, so its rows say `device-unheld`.
#include <scanbench_program.h>
#include <thrust/execution_policy.h>
#include <thrust/scan.h>

template <typename T> static int scan(scanbench_call *call)
{
    auto in = static_cast<const T *>(call->in);
    thrust::inclusive_scan(thrust::cuda::par.on(static_cast<cudaStream_t>(call->queue)), in, in + call->n,
                           static_cast<T *>(call->out));
    return 0;
}

int scanbench_launch(scanbench_call *call)
{
    return strcmp(call->type, "f32") == 0 ? scan<float>(call) : scan<unsigned>(call);
}
