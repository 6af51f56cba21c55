// Reduce by a tree in local memory.
//
// A work-group shrinks a whole tile to one value, so that a few launches do what `global` needs many for.
// Each level of the tree costs a barrier; more items per work-item spread that cost thinner.
// Traffic: n. Harris, Optimizing Parallel Reduction in CUDA (2007).
#include "ladder/tile.cl"

KERNEL reduce_tiles(ARRAY(const in_t, in), ARRAY(out_t, totals), ulong n, ulong level)
{
    SEEK(in);
    SEEK(totals);
    SHARED state_t tree[WG_SIZE];
    state_t total = tree_reduce(tree, fold_my_items(in, n, level, GROUP_ID, LOCAL_ID));
    if (LOCAL_ID == 0)
        store_state(totals, GROUP_ID, total, GROUP_COUNT == 1);
}
