// primitive: scan-inclusive
// schedule: host
// types: u32, f32
// ops: sum
// items: 1
// size-min: 1
//
// bench-run check --kernel FILE.c looks for faults, and bench-run --kernel FILE.c times it.
#include <scanbench_program.h>

int scanbench_setup(scanbench_call *call)
{
    call->state = scanbench_scratch(call, (call->n + call->wg - 1) / call->wg * call->type_bytes);
    return scanbench_build(call, "KERNELS.cl", "-DT=%s", call->c_type);
}

int scanbench_launch(scanbench_call *call)
{
    uint64_t tiles = (call->n + call->wg - 1) / call->wg;
    scanbench_local_memory row = scanbench_local((size_t)call->wg * call->type_bytes);
    void *totals = call->state;
    scanbench_run(call, "total_tiles", tiles, call->wg, call->in, totals, call->n, row);
    scanbench_run(call, "scan_totals", 1, call->wg, totals, tiles, row);
    return scanbench_run(call, "scan_tiles", tiles, call->wg, call->in, call->out, totals, call->n, row);
}
