// The block scan: a segmented scan of one flag-value pair from each lane, in plain OpenCL C 1.2.
//
//   block_scan(block, pair)      is called by the whole group, with a block_scan_t in local memory
//   fold_lane(fold, lane, pair)  is for the look-back's fallback: one work-item that calls it for each
//                                lane in turn gets the very bits of the lanes' total
#include "block/lanes.cl"
#include "block/tree.cl"

#define RAKE 16
#define RAKES ((LANES + RAKE - 1) / RAKE)

typedef struct {
    block_cell_t lanes[LANES + RAKES], rakes[RAKES];
#if SEGMENTED
    carry_t carry; // in which the look-back hands it to every lane
#endif
} block_scan_t;

#if WARP > 1 // A warp scans by shuffles, and needs only the fold that matches warp_reduce.

// The finished subtrees of a balanced tree, one for each bit that is set in the number of lanes so far.
#define TREE_HEIGHT (WARP == 64 ? 6 : 5)

typedef struct {
    state_t subtrees[TREE_HEIGHT];
} fold_t;

FUNCTION state_t fold_lane(fold_t *fold, uint lane, pair_t pair)
{
    state_t state = pair.state;
    UNROLL
    for (uint level = 0; level < TREE_HEIGHT; level++) {
        uint bits = lane % (2u << level);
        fold->subtrees[level] = bits == (1u << level) - 1 ? state : fold->subtrees[level];
        state = bits == (2u << level) - 1 ? combine(fold->subtrees[level], state) : state;
    }
    return state;
}

#elif SEGMENTED && STATE_BYTES >= 16
#include "block/scan_by_tree.cl"
#else
#include "block/scan_by_raking.cl"
#endif
