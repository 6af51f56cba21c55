// Scan by Blelloch's tree in local memory: `local`, and `local-padded` when BANKS is not 0.
//
// A work-group sweeps up and down the same tree as `global`, but over one tile and with barriers in place of
// launches. The host then scans the tiles' totals, and add_carries puts them in front of each tile.
//
// At each level the nodes in use are twice as far apart, so more and more of a warp's accesses fall in one
// bank of local memory and are served one by one. Padding skips a word after every BANKS, which spreads them.
// Traffic: 4n. Harris, Sengupta and Owens, Parallel Prefix Sum (Scan) with CUDA, GPU Gems 3 (2007).
#include "ladder/scan/add_carries.cl"

// The host defines LEAVES, the tile rounded up to a power of two.
#if BANKS
#define SLOT(node) ((node) + (node) / BANKS)
#else
#define SLOT(node) (node)
#endif

// Leaves each subtree's total in its last node.
FUNCTION void sweep_up(LOCAL state_t *tree)
{
    for (uint stride = 1; stride < LEAVES; stride *= 2) {
        GROUP_BARRIER();
        for (uint pair = LOCAL_ID; pair < LEAVES / 2 / stride; pair += WG_SIZE) {
            uint right = (2 * pair + 2) * stride - 1, left = right - stride;
            tree[SLOT(right)] = combine(tree[SLOT(left)], tree[SLOT(right)]);
        }
    }
}

// A node holds what lies before its subtree. That goes to its left child; the right child gets that
// followed by the left child's total. The leaves end as the exclusive scan.
FUNCTION void sweep_down(LOCAL state_t *tree)
{
    for (uint stride = LEAVES / 2; stride > 0; stride /= 2) {
        GROUP_BARRIER();
        for (uint pair = LOCAL_ID; pair < LEAVES / 2 / stride; pair += WG_SIZE) {
            uint right = (2 * pair + 2) * stride - 1, left = right - stride;
            state_t before = tree[SLOT(right)], left_total = tree[SLOT(left)];
            tree[SLOT(left)] = before;
            tree[SLOT(right)] = combine(before, left_total);
        }
    }
}

KERNEL scan_tiles(ARRAY(const in_t, in), ARRAY(state_t, out), ARRAY(state_t, totals), ulong n,
                  ulong inclusive, ulong level)
{
    SEEK(in);
    SEEK(out);
    SEEK(totals);
    SHARED state_t tree[SLOT(LEAVES - 1) + 1];
    ulong first = GROUP_ID * TILE;

    state_t mine[ITEMS];
    UNROLL
    for (uint item = 0; item < ITEMS; item++) {
        uint leaf = item * WG_SIZE + LOCAL_ID;
        mine[item] = load_state(in, first + leaf, n, level);
        tree[SLOT(leaf)] = mine[item];
    }
    for (uint leaf = TILE + LOCAL_ID; leaf < LEAVES; leaf += WG_SIZE)
        tree[SLOT(leaf)] = identity();

    sweep_up(tree);
    GROUP_BARRIER();
    if (LOCAL_ID == 0) {
        totals[GROUP_ID] = tree[SLOT(LEAVES - 1)];
        tree[SLOT(LEAVES - 1)] = identity();
    }
    sweep_down(tree);
    GROUP_BARRIER();

    UNROLL
    for (uint item = 0; item < ITEMS; item++) {
        uint leaf = item * WG_SIZE + LOCAL_ID;
        if (first + leaf < n)
            out[first + leaf] = inclusive ? combine(tree[SLOT(leaf)], mine[item]) : tree[SLOT(leaf)];
    }
}
