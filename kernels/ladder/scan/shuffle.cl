// Scan with shuffles.
//
// Each sub-group scans its own span of the tile in registers, a row of lanes at a time. Only the
// spans' totals pass through local memory, so there is one barrier and there are no bank conflicts.
// The host then scans the tiles' totals, and add_carries puts them in front of each tile.
// Traffic: 4n. Sengupta, Harris and Garland, Efficient Parallel Scan Algorithms for GPUs (2008).
#include "ladder/scan/add_carries.cl"
#include "ladder/sub_group.cl"

KERNEL scan_tiles(ARRAY(const in_t, in), ARRAY(state_t, out), ARRAY(state_t, totals), ulong n,
                  ulong inclusive, ulong level)
{
    SEEK(in);
    SEEK(out);
    SEEK(totals);
    SHARED state_t span_totals[MAX_SUB_GROUPS];
    DECLARE_SHUFFLES;
    ulong first = GROUP_ID * TILE + SUB_GROUP_ID * SUB_GROUP_WIDTH * ITEMS + LANE_ID;

    state_t mine[ITEMS];
    UNROLL
    for (uint row = 0; row < ITEMS; row++)
        mine[row] = load_state(in, first + row * LANE_COUNT, n, level);

    state_t rows_before = identity();
    UNROLL_SHUFFLES
    for (uint row = 0; row < ITEMS; row++) {
        state_t up_to_me = sub_group_scan(mine[row]);
        state_t before_me = read_lane_below(up_to_me, 1);
        mine[row] = combine(rows_before, inclusive ? up_to_me : before_me);
        rows_before = combine(rows_before, read_last_lane(up_to_me));
    }
    if (LANE_ID == 0)
        span_totals[SUB_GROUP_ID] = rows_before;
    GROUP_BARRIER();

    state_t spans_before = identity();
    for (uint span = 0; span < SUB_GROUP_ID; span++)
        spans_before = combine(spans_before, span_totals[span]);
    if (SUB_GROUP_ID == SUB_GROUP_COUNT - 1 && LANE_ID == 0)
        totals[GROUP_ID] = combine(spans_before, rows_before);

    UNROLL
    for (uint row = 0; row < ITEMS; row++)
        if (first + row * LANE_COUNT < n)
            out[first + row * LANE_COUNT] = combine(spans_before, mine[row]);
}
