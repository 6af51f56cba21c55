// The block scan: a segmented scan of one flag-value pair from each lane, in plain OpenCL C 1.2.
//
//   block_scan(block, pair)      is called by the whole group, with a block_scan_t in local memory
//   fold_lane(fold, lane, pair)  is for the look-back's fallback: one work-item that calls it for each lane
//   in
//                                turn gets the very bits of the lanes' total
#include "block/lanes.cl"
#include "core/prefix.cl"

// What some consecutive elements pass on: whether a tail (a segment's last element) is among them, and the
// total after the last tail. Pairs combine associatively (Blelloch, Prefix Sums and Their Applications,
// 1990).
typedef struct {
    state_t state;
    uint has_tail;
} pair_t;

FUNCTION pair_t make_pair(state_t state, bool has_tail)
{
    pair_t pair = {state, has_tail};
    return pair;
}

FUNCTION pair_t combine_pairs(pair_t earlier, pair_t later)
{
    state_t both = combine(earlier.state, later.state);
#if SEGMENTED
    return make_pair(later.has_tail ? later.state : both, earlier.has_tail | later.has_tail);
#else
    return make_pair(both, false);
#endif
}

typedef struct {
    pair_t before, all; // of the lanes before this one, and of every lane
#if FLOAT_SUM
    state_t after; // what the next lane has before it; NO_LIMIT if this one has a tail
#endif
} scanned_t;

#define RAKE 16
#define RAKES ((LANES + RAKE - 1) / RAKE)

#if SEGMENTED
typedef pair_t block_cell_t;
#define READ_CELL(cell) (cell)
#define WRITE_CELL(cell, pair) ((cell) = (pair))
typedef struct {
    block_cell_t lanes[(LANES + RAKES + 1) * WIDTH], rakes[RAKES * WIDTH];
    carry_t carries[WIDTH]; // in which the look-back hands each column its carry
} block_scan_t;
#else // A flat array has no flags to store. Whole words keep narrow states from sharing a bank.
typedef state_words_t block_cell_t;
#define READ_CELL(cell) make_pair((cell).state, false)
#define WRITE_CELL(cell, pair) ((cell).state = (pair).state)
typedef struct {
    block_cell_t lanes[LANES + RAKES], rakes[RAKES];
} block_scan_t;
#endif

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

#elif SEGMENTED && APPENDS
#include "block/scan_by_tree.cl"
#else
#include "block/scan_by_raking.cl"
#endif
