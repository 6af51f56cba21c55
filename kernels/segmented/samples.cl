// Samples of the offsets. The segments between two samples are a partition, and a work-item reads both ends
// of one. That narrows a search by the number of work-items in a single trip to memory.
#include "segmented/bounds.cl"

typedef struct {
    index_t begin, end;
} sample_t;

#if RAGGED

// One of the partitions that `all` are cut into.
FUNCTION range_t cut_range(range_t all, ulong number, ulong length)
{
    ulong first = all.begin + number * length;
    range_t segments = {min(first, all.end), min(first + length, all.end)};
    return segments;
}

FUNCTION sample_t read_sample(bounds_t bounds, range_t all, ulong number, ulong length)
{
    range_t segments = cut_range(all, number, length);
    sample_t sample = {read_offset(bounds, segments.begin), read_offset(bounds, segments.end)};
    return sample;
}

FUNCTION ulong share_of(range_t range)
{
    return divide_up(range.end - range.begin, WG_SIZE);
}

FUNCTION sample_t own_sample(bounds_t bounds, range_t range)
{
    return read_sample(bounds, range, LOCAL_ID, share_of(range));
}

#endif

// A group asks for this before its tile, behind which it would have to wait.
FUNCTION sample_t first_sample(bounds_t bounds, bool is_wanted)
{
    sample_t sample = {0, 0};
#if RAGGED
    if (is_wanted)
        sample = own_sample(bounds, all_segments(bounds));
#endif
    return sample;
}
