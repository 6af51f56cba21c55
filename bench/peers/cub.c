// CUB as a peer.
#include "peers.h"

#include <cuda_runtime_api.h>
#include <inttypes.h>

static status_t check(int error, fault_t *fault)
{
    if (error == cudaSuccess)
        return STATUS_OK;
    return FAIL(fault, error == cudaErrorInsufficientDriver ? STATUS_LIMIT : STATUS_DEVICE, "CUB: %s",
                cudaGetErrorString((cudaError_t)error));
}

static status_t dispatch(const case_t *c, cub_call_t *call, fault_t *fault)
{
    call->type = arithmetic_type(c->problem.in, c->problem.op)->name;
    call->op = c->problem.op->name;
    call->n = c->problem.n;
    call->identity_bits = identity_of(c->problem.in, c->problem.op);
    call->exclusive = c->problem.primitive == SCAN_EXCLUSIVE;
    const layout_t *layout = &c->problem.layout;
    bool has_segments = layout->kind != LAYOUT_FLAT;
    call->reduces = c->problem.primitive == REDUCE;
    call->is_flat = !has_segments;
    call->reverse = c->problem.reverse && !call->reduces;
    call->is_ragged = layout->kind == LAYOUT_OFFSETS;
    call->segments = layout->segments;
    call->length = layout->length;
    call->has_narrow_index = layout->is_narrow;
    call->pitch = layout->pitch;
    call->way = (cub_way_t)c->way;
    call->out_type = c->problem.out->name;
    if (!has_one_type(&c->problem))
        call->type = c->problem.in->name;
    bool is_held_otherwise = layout->kind == LAYOUT_KEYS || layout->pitch;
    int error = is_held_otherwise && (!has_one_type(&c->problem) || call->reverse) ? CUB_CALL_UNKNOWN
                : layout->pitch                                                    ? cub_pitched(call)
                : is_held_otherwise                                                ? cub_keys(call)
                : !has_one_type(&c->problem)                                       ? cub_operators(call)
                : has_segments || call->reverse                                    ? cub_segments(call)
                : call->reduces                                                    ? cub_reduce(call)
                                                                                   : cub_scan(call);
    if (error == CUB_CALL_UNKNOWN)
        return FAIL(fault, STATUS_LIMIT, "CUB is not built for %s on %s%s%s%s%s", call->op,
                    c->problem.in->name, c->problem.in == c->problem.out ? "" : " to ",
                    c->problem.in == c->problem.out ? "" : call->out_type,
                    layout->pitch       ? " with a pitch"
                    : is_held_otherwise ? " by key"
                    : has_segments      ? " in segments"
                                        : "",
                    call->reverse ? ", reversed" : "");
    if (error == CUB_CALL_ABSENT)
        return FAIL(fault, STATUS_LIMIT, "CUB %s has no such call for this case", cub_version());
    if (error == CUB_CALL_TOO_LONG)
        return FAIL(fault, STATUS_LIMIT,
                    "CUB %s, as built here, takes at most %" PRIu64 " elements in this case", cub_version(),
                    call->most_n);
    return check(error, fault);
}

static status_t prepare(const case_t *c, uint64_t *scratch_bytes, fault_t *fault)
{
    int is_native = 0, arch = 0;
    TRY(check(cub_is_native(&is_native, &arch), fault));
    if (!is_native)
        return FAIL(fault, STATUS_LIMIT,
                    "CUB was not built for this card and would lose its tuning; run scripts/build.sh on this "
                    "machine, or configure with -DCMAKE_CUDA_ARCHITECTURES=%d",
                    arch);
    cub_call_t call = {0};
    TRY(dispatch(c, &call, fault));
    *scratch_bytes = call.own_bytes + call.scratch_bytes;
    return STATUS_OK;
}

static status_t run(const void *c, const native_call_t *native, fault_t *fault)
{
    void *arrays[ROLE_COUNT];
    find_operands(&((const case_t *)c)->problem, native->buffers + 1, arrays);
    // The scratch has the size that `prepare` asked for, and guard bands show if CUB goes beyond it.
    cub_call_t call = {.in = arrays[ROLE_INPUT],
                       .out = arrays[ROLE_OUTPUT],
                       .scratch = native->buffers[0],
                       .scratch_bytes = SIZE_MAX / 2,
                       .stream = native->queue,
                       .offsets = arrays[ROLE_OFFSETS],
                       .gates = arrays[ROLE_GATES],
                       .keys = arrays[ROLE_KEYS],
                       .run_keys = arrays[ROLE_RUN_KEYS],
                       .run_count = arrays[ROLE_RUN_COUNT]};
    return dispatch(c, &call, fault);
}

// Captures the call as a graph, without running it, and counts the nodes.
static status_t count_launches(const case_t *c, const native_call_t *native, unsigned *launches,
                               fault_t *fault)
{
    cudaGraph_t graph = NULL;
    size_t nodes = 0;
    TRY(check((int)cudaStreamBeginCapture(native->queue, cudaStreamCaptureModeRelaxed), fault));
    status_t status = run(c, native, fault);
    cudaError_t error = cudaStreamEndCapture(native->queue, &graph);
    if (error == cudaSuccess) {
        error = cudaGraphGetNodes(graph, NULL, &nodes);
        cudaGraphDestroy(graph);
    }
    *launches = (unsigned)nodes;
    return status == STATUS_OK ? check((int)error, fault) : status;
}

const peer_t *cub_peer(void)
{
    static const peer_t peer = {prepare, run, count_launches, cub_library_version, .passes_over_nan = false};
    return &peer;
}

const char *cub_version(void)
{
    return peer_version(cub_peer());
}

const char *cub_compiler(void)
{
    return CUB_COMPILER;
}
