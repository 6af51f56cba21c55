// Reduce by a tree in local memory, then global atomics.
//
// Each work-group combines its total straight into a cell in global memory, so no second pass reads totals
// back. The cell must first be set to the identity, which costs a launch, and groups queue for it.
// Groups arrive in any order: the operator must be commutative, and a float sum differs from run to run.
// A float sum would also stall in one long chain, so where results are rounded only FAN_IN groups share a
// cell, and the host reduces the cells in turn.
// Traffic: n, and one atomic a tile. Luitjens, Faster Parallel Reductions on Kepler (2014).
#include "core/atomics.cl"
#include "ladder/tile.cl"

// There are no atomics narrower than 32 bits. A wider cell has the right answer in its low bits.
#if VALUE_BYTES < 4
typedef uint cell_t;
#else
typedef value_t cell_t;
#endif

#if VALUE_BYTES == 8
#define ATOMIC(name) name##_64
typedef atomic_ulong_t word_t;
typedef atomic_long_t signed_word_t;
#else
#define ATOMIC(name) name##_32
typedef uint word_t;
typedef int signed_word_t;
#endif

// Any operator but those that are named here takes the loop of swaps. CUDA adds doubles from sm_60 on.
#if IS_FLOAT
#define HAS_NATIVE_ADD (TARGET_CUDA && (VALUE_BYTES == 4 || __CUDA_ARCH__ >= 600))
#define HAS_NATIVE_EXTREMES 0
typedef value_t native_t;
#else
#define HAS_NATIVE_ADD 1
#define HAS_NATIVE_EXTREMES (VALUE_BYTES < 8 || HAS_ATOMIC_MIN_MAX_64)
#if IS_SIGNED
typedef signed_word_t native_t;
#else
typedef word_t native_t;
#endif
#endif

FUNCTION void atomic_combine(GLOBAL cell_t *cell, value_t value)
{
#if HAS_NATIVE_ADD && OP_SUM
    ATOMIC(ADD)((GLOBAL native_t *)cell, (native_t)value);
#elif HAS_NATIVE_EXTREMES && OP_MIN
    ATOMIC(MIN)((GLOBAL native_t *)cell, (native_t)value);
#elif HAS_NATIVE_EXTREMES && OP_MAX
    ATOMIC(MAX)((GLOBAL native_t *)cell, (native_t)value);
#else
    // A swap fails only because another succeeded, so this cannot hang. It compares bits, since NaN != NaN.
    word_t assumed = to_bits(IDENTITY);
    for (;;) {
        word_t wanted = to_bits(combine(from_bits(assumed), value));
        if (wanted == assumed)
            return; // it would have changed nothing when the cell held that
        word_t seen = ATOMIC(COMPARE_AND_SWAP)((GLOBAL word_t *)cell, assumed, wanted);
        if (seen == assumed)
            return;
        assumed = seen;
    }
#endif
}

KERNEL clear_cells(ARRAY(cell_t, cells), ulong count)
{
    SEEK(cells);
    if (GLOBAL_ID < count)
        cells[GLOBAL_ID] = IDENTITY;
}

KERNEL reduce_into_cells(ARRAY(const in_t, in), ARRAY(cell_t, cells), ulong n, ulong level)
{
    SEEK(in);
    SEEK(cells);
    SHARED value_t tree[WG_SIZE];
    value_t total = tree_reduce(tree, fold_my_items(in, n, level, GROUP_ID, LOCAL_ID));
    if (LOCAL_ID == 0)
        atomic_combine(cells + GROUP_ID / FAN_IN, total);
}

// For when the output cannot be the cell: it is too narrow, or it is also the input.
KERNEL copy_cell(ARRAY(const cell_t, cell), ARRAY(value_t, out))
{
    SEEK(cell);
    SEEK(out);
    if (LOCAL_ID == 0)
        *out = (value_t)*cell;
}
