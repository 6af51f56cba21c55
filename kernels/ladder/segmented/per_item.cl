// Scan or reduce with one work-item for each segment.
//
// Nothing is shared, so there is no barrier and no local memory. It is fast down the columns of a wide array,
// where neighbouring work-items read neighbouring elements. It has two cliffs. Along rows, neighbours read a
// whole row apart, so each load brings in a cache line for one element. And with few segments there are few
// work-items, and most of the device has nothing to do.
// Traffic: 2n for a scan, if the cache keeps what it loads. Bell and Garland call it the scalar kernel, in
// Implementing Sparse Matrix-Vector Multiplication on Throughput-Oriented Processors (2009).
#include "ladder/segmented/locate.cl"

KERNEL walk_segments(INPUT_ARRAYS, ARRAY(out_t, out), LAYOUT_PARAMETERS)
{
    SEEK(in) AND_GATES(SEEK(gates));
    SEEK(out);
    SEEK(offsets);
    for (ulong number = GLOBAL_ID; number < segments; number += GROUP_COUNT * WG_SIZE) {
        segment_t segment = find_segment(offsets, number, length, inner, row, gap);
        accumulator_t running = accumulator_of(identity());
        for (ulong done = 0; done < segment.count; done += ITEMS) {
            // All ITEMS loads are under way before the first is needed.
            state_t mine[ITEMS];
            UNROLL
            for (uint item = 0; item < ITEMS; item++)
                mine[item] = state_at(in AND_GATES(gates), segment, done + item);
            UNROLL
            for (uint item = 0; item < ITEMS; item++) {
                state_t before = running.total;
                accumulate(&running, mine[item]);
                if (!REDUCES && done + item < segment.count)
                    out[index_at(segment, done + item)] = finish(INCLUSIVE ? running.total : before);
            }
        }
        if (REDUCES)
            out[number] = finish(running.total);
    }
}
