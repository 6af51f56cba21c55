// Steps that the kernels with one tile per work-group have in common.
#include "ladder/level.cl"

// The total of one work-item's share of a tile. Totals combine in order of `rank`.
FUNCTION state_t fold_my_items(GLOBAL const in_t *in, ulong n, ulong level, ulong tile, uint rank)
{
    state_t total = identity();
    UNROLL
    for (uint item = 0; item < ITEMS; item++) {
        // Where order is free, neighbouring work-items read neighbouring elements, and the loads coalesce.
        uint place = COMMUTATIVE ? item * WG_SIZE + rank : rank * ITEMS + item;
        total = combine(total, load_state(in, tile * TILE + place, n, level));
    }
    return total;
}

// Combines one value from each work-item, by a tree in `tree[WG_SIZE]`. Work-item 0 gets the total.
// The host defines WG_ROUNDED_UP, the next power of two, so that any group size works.
FUNCTION state_t tree_reduce(LOCAL state_t *tree, state_t mine)
{
    uint me = LOCAL_ID;
    tree[me] = mine;
    for (uint step = 1; step < WG_ROUNDED_UP; step *= 2) {
        GROUP_BARRIER();
        // Folding the upper half onto the lower has no bank conflicts. Only pairing neighbours keeps order.
        uint distance = COMMUTATIVE ? WG_ROUNDED_UP / 2 / step : step;
        uint left = COMMUTATIVE ? me : 2 * step * me;
        if (me < WG_ROUNDED_UP / 2 / step && left + distance < WG_SIZE)
            tree[left] = combine(tree[left], tree[left + distance]);
    }
    return me == 0 ? tree[0] : identity();
}
