// Reduce with shuffles.
//
// The lanes of a sub-group combine their values through registers, with no barrier. Local memory then holds
// one value a sub-group, and the tile needs one barrier where the tree needs one a level.
// Traffic: n. Luitjens, Faster Parallel Reductions on Kepler (2014).
#include "ladder/sub_group.cl"
#include "ladder/tile.cl"

KERNEL reduce_tiles(ARRAY(const in_t, in), ARRAY(out_t, totals), ulong n, ulong level)
{
    SEEK(in);
    SEEK(totals);
    SHARED state_t sub_group_totals[MAX_SUB_GROUPS];
    DECLARE_SHUFFLES;

    // The runtime decides which work-items share a sub-group, so they are ranked by lane, not by local id.
    state_t mine = fold_my_items(in, n, level, GROUP_ID, SUB_GROUP_ID * SUB_GROUP_WIDTH + LANE_ID);
    state_t up_to_me = sub_group_scan(mine);
    if (LANE_ID == LANE_COUNT - 1)
        sub_group_totals[SUB_GROUP_ID] = up_to_me;
    GROUP_BARRIER();

    if (LOCAL_ID == 0) {
        state_t total = identity();
        for (uint sub_group = 0; sub_group < SUB_GROUP_COUNT; sub_group++)
            total = combine(total, sub_group_totals[sub_group]);
        store_state(totals, GROUP_ID, total, GROUP_COUNT == 1);
    }
}
