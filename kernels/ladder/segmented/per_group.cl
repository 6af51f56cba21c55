// Scan or reduce with one work-group for each segment.
//
// The group walks along its segment a tile at a time, scans each tile by doubling, and carries the total on.
// Along rows, neighbours now read neighbours. The cliffs have moved: a segment much shorter than a tile
// leaves most of the group idle, a few long ones leave most of the device idle, and a column takes a cache
// line for each element. `tuned` avoids all three by cutting the array into tiles with no regard for where
// segments fall. Traffic: 2n for a scan. Bell and Garland call it the vector kernel, in Implementing Sparse
// Matrix-Vector Multiplication on Throughput-Oriented Processors (2009).
#include "ladder/segmented/locate.cl"

// Leaves in `totals` the inclusive scan of each work-item's `mine`.
FUNCTION void scan_group(LOCAL state_t *totals, state_t mine)
{
    GROUP_BARRIER(); // the previous tile's have been read
    totals[LOCAL_ID] = mine;
    for (uint distance = 1; distance < WG_SIZE; distance *= 2) {
        GROUP_BARRIER();
        if (LOCAL_ID >= distance)
            mine = combine(totals[LOCAL_ID - distance], mine);
        GROUP_BARRIER();
        totals[LOCAL_ID] = mine;
    }
    GROUP_BARRIER();
}

KERNEL walk_segments(INPUT_ARRAYS, ARRAY(out_t, out), LAYOUT_PARAMETERS)
{
    SEEK(in) AND_GATES(SEEK(gates));
    SEEK(out);
    SEEK(offsets);
    SHARED state_t totals[WG_SIZE];
    for (ulong number = GROUP_ID; number < segments; number += GROUP_COUNT) {
        segment_t segment = find_segment(offsets, number, length, inner, row, gap);
        accumulator_t carry = accumulator_of(identity());
        for (ulong done = 0; done < segment.count; done += TILE) {
            ulong first = done + LOCAL_ID * ITEMS;
            state_t mine[ITEMS], total = identity();
            UNROLL
            for (uint item = 0; item < ITEMS; item++) {
                mine[item] = state_at(in AND_GATES(gates), segment, first + item);
                total = combine(total, mine[item]);
            }
            scan_group(totals, total);

            state_t before = LOCAL_ID > 0 ? combine(carry.total, totals[LOCAL_ID - 1]) : carry.total;
            UNROLL
            for (uint item = 0; item < ITEMS; item++) {
                state_t after = combine(before, mine[item]);
                if (!REDUCES && first + item < segment.count)
                    out[index_at(segment, first + item)] = finish(INCLUSIVE ? after : before);
                before = after;
            }
            accumulate(&carry, totals[WG_SIZE - 1]);
        }
        if (REDUCES && LOCAL_ID == 0)
            out[number] = finish(carry.total);
    }
}
