// primitive: reduce
// schedule: host
// types: u32, i64
// wg: 64
// items: 1
// segments: yes
// in-place: no
//
// Launches segment-sums.cl with a work-item for each segment.
#include <scanbench_program.h>

int scanbench_setup(scanbench_call *call)
{
    return scanbench_build(call, "segment-sums.cl", "-Dvalue_t=%s", call->c_type);
}

int scanbench_launch(scanbench_call *call)
{
    return scanbench_run(call, "sum_segments", (call->segments + call->wg - 1) / call->wg, call->wg, call->in,
                         call->out, nullptr, call->n, call->offsets, call->segments);
}
