// bounds.cl for runs of equal keys that each tile finds for itself (tile_runs.cl). No run can be looked up.

typedef struct {
    ulong n;
    uint first; // the place of the array's first element
    GLOBAL const index_t *keys;
    GLOBAL index_t *run_keys;
    GLOBAL ulong *run_count;
} bounds_t;

#define BOUNDS_PARAMETERS \
    ulong n, ARRAY(const index_t, keys), ARRAY(index_t, run_keys), ARRAY(ulong, run_count)
// clang-format off
#define BOUNDS(first) {n, first, SEEK(keys), SEEK(run_keys), SEEK(run_count)}
// clang-format on
