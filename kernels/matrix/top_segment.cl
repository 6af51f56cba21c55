// Finds the segment that holds the first line of a tile of ragged vectors. The whole group calls this.
//
// A binary search of the offsets is some twenty trips to memory, one after another. Here each work-item looks
// at a share of them, so it takes two or three.
#include "segmented/samples.cl"

#if RAGGED && WG_SIZE > 1
FUNCTION segment_t find_top_segment(LOCAL segment_t *found, bounds_t bounds, ulong place, sample_t sample)
{
    range_t range = all_segments(bounds);
    NO_UNROLL
    while (true) {
        ulong share = share_of(range), first = range.begin + LOCAL_ID * share;
        ulong begin = place_of_offset(bounds, sample.begin), end = place_of_offset(bounds, sample.end);
        // Some share passes both tests, even if the offsets are out of order.
        bool is_early_enough = LOCAL_ID == 0 || (first < range.end && begin <= place);
        bool is_late_enough = first + share >= range.end || end > place;
        GROUP_BARRIER();
        if (is_early_enough && is_late_enough)
            *found = make_segment(first, begin, end);
        GROUP_BARRIER();
        range.begin = found->number;
        range.end = min(range.end, range.begin + share);
        if (range.end - range.begin <= 1)
            break;
        sample = own_sample(bounds, range);
    }
    return segment_or_none(range.begin, found->places, place);
}
#else // keys have a directory
#define find_top_segment(found, bounds, place, sample) segment_at(bounds, place)
#endif
