#include "catalogue.h"

#include "peers/peers.h"
#include "planners.h"
#include "tuned/tuned.h"

enum { CEILING = IS_BASELINE | IGNORES_OP | IS_CEILING };
enum { PYTHON_PEER = IS_PYTHON | IS_REFERENCE | TAKES_SEGMENTS | KNOWS_ITS_TYPES };

// In the order of the ladder: each adds one idea to those before it. The swaps bring in the best shapes of
// docs/ladder.md, and leave others out to make up for the time that larger tiles take to compile.
const algorithm_t algorithms[] = {
    {"global", plan_global, plan_global, TAKES_SHAPE,
     .summary = "a work-efficient tree in global memory, one launch a level", .needs = "nothing"},
    {"local", plan_local_reduce, plan_local_scan, TAKES_SHAPE,
     .summary = "a tree in local memory for each tile", .needs = "local memory", .swaps = {{512, 256, 16}}},
    {"local-padded", NULL, plan_local_scan, TAKES_SHAPE | TAKES_BANKS,
     .summary = "local, padded against bank conflicts", .needs = "local memory", .swaps = {{512, 64, 16}}},
    {"hillis-steele", NULL, plan_hillis_steele, TAKES_SHAPE, .summary = "log-step doubling in local memory",
     .needs = "local memory", .swaps = {{512, 64, 8}}},
    {"atomic", plan_atomic_reduce, NULL, TAKES_SHAPE, .summary = "local, then global atomics",
     .needs = "local memory; a commutative operator"},
    {"shuffle", plan_shuffle, plan_shuffle, TAKES_SHAPE | TAKES_SUB_GROUP,
     .summary = "warp or sub-group shuffles", .needs = "local memory; shuffles", .swaps = {{512, 256, 8}}},
    {"shuffle-emulated", plan_shuffle_emulated, plan_shuffle_emulated,
     TAKES_SHAPE | TAKES_SUB_GROUP | STANDS_IN_FOR_SHUFFLES,
     .summary = "shuffle's source, with shuffles through local memory", .needs = "local memory",
     .swaps = {{512, 0, 0}}},
    {"reduce-then-scan", NULL, plan_reduce_then_scan, TAKES_SHAPE, .summary = "three launches, 3n traffic",
     .needs = "local memory", .swaps = {{512, 256, 15}}},
    {"lookback", NULL, plan_lookback, TAKES_SHAPE, .summary = "one launch, 2n traffic",
     .needs = "local memory; 64-bit atomics", .swaps = {{64, 256, 31}, {512, 0, 0}}},
    {"item-per-segment", plan_item_per_segment, plan_item_per_segment,
     TAKES_SHAPE | TAKES_SEGMENTS | IS_FOR_SEGMENTS | TAKES_GATES,
     .summary = "one work-item walks each row, column or segment", .needs = "nothing"},
    {"group-per-segment", plan_group_per_segment, plan_group_per_segment,
     TAKES_SHAPE | TAKES_SEGMENTS | IS_FOR_SEGMENTS | TAKES_GATES, .summary = "one work-group walks each",
     .needs = "local memory"},
    {"tuned", plan_tuned, plan_tuned, TAKES_PARAMS | TAKES_SEGMENTS | TAKES_GATES,
     .summary = "our fastest for the device, type and size", .needs = "nothing"},
    {"cub", plan_cub, plan_cub, IS_REFERENCE | TAKES_SEGMENTS | TAKES_GATES | KNOWS_ITS_TYPES, CUB_WAYS,
     .backend = "cuda", .summary = "NVIDIA's CUB, the reference on CUDA", .needs = "CUDA"},
    {"boost-compute", plan_boost_compute, plan_boost_compute, IS_REFERENCE, .backend = "opencl",
     .summary = "Boost.Compute, the reference on OpenCL", .needs = "OpenCL"},
    {"torch", plan_python_peer, plan_python_peer, PYTHON_PEER, .summary = "PyTorch's own calls",
     .needs = "Python with torch"},
    {"cupy", plan_python_peer, plan_python_peer, PYTHON_PEER, .backend = "cuda",
     .summary = "CuPy's own calls", .needs = "CUDA; Python with cupy"},
    {"jax", plan_python_peer, plan_python_peer, PYTHON_PEER, .summary = "JAX's own calls",
     .needs = "Python with jax"},

    {"copy", NULL, plan_copy, CEILING, COPY_WAYS, .summary = "the ceiling for scan", .needs = "nothing"},
    {"read", plan_read, NULL, CEILING, READ_WAYS, .summary = "the ceiling for reduce", .needs = "nothing"},
    {"empty", plan_empty, NULL, IS_BASELINE | IGNORES_OP, .summary = "the launch floor", .needs = "nothing"},
    {"host-scan", NULL, plan_host, IS_BASELINE | RUNS_ON_HOST, .summary = "a plain loop on one CPU core",
     .needs = "nothing"},
    {"host-reduce", plan_host, NULL, IS_BASELINE | RUNS_ON_HOST, .summary = "a plain loop on one CPU core",
     .needs = "nothing"},
};

const size_t algorithm_count = COUNT_OF(algorithms);

const algorithm_t *find_algorithm(const char *name)
{
    for (size_t i = 0; i < algorithm_count; i++)
        if (strcmp(algorithms[i].name, name) == 0)
            return &algorithms[i];
    return NULL;
}

bool runs_by_default(const algorithm_t *algorithm, const device_facts_t *device)
{
    if (algorithm->traits & STANDS_IN_FOR_SHUFFLES)
        return device->shuffles == SHUFFLES_NONE;
    if (algorithm->traits & IS_PYTHON && device->is_gpu) // else it runs on the host
        return device->backend == BACKEND_CUDA;
    return !algorithm->backend || strcmp(algorithm->backend, backends[device->backend]->name) == 0;
}
