// The first launch for ragged segments, which tells each tile the range of segments that it must look at.
//
// A search of the offsets for each tile would be some twenty trips to memory, one after another. Instead this
// launch samples them, in one trip. The segments between two samples are a partition, and there are about
// four partitions to a tile. A tile's range runs from the partition that holds its start to the one that
// holds its end. A partition of nothing but empty segments is dealt with here, and tiles skip it. The tiles
// before the first offset and after the last go with the partitions at those ends.
#include "segmented/bounds.cl"

#define PARTITIONS_PER_TILE 4

FUNCTION ulong partition_length(bounds_t bounds, ulong tiles)
{
    return divide_up(bounds.segments, PARTITIONS_PER_TILE * tiles);
}

typedef struct {
    range_t segments, places;
    bool is_empty;
} partition_t;

// The partitions with too much to write for one work-item, which its whole group then shares.
typedef struct {
    partition_t partitions[WG_SIZE];
    uint count;
} large_partitions_t;

// `sharers` work-items call this, and this one is number `mine`.
FUNCTION void write_partition(bounds_t bounds, partition_t partition, uint mine, uint sharers,
                              GLOBAL range_t *ranges, GLOBAL out_t *out)
{
    ulong first = max(divide_up(partition.places.begin, TILE), 1UL);
    NO_UNROLL
    for (ulong tile = first + mine; tile * TILE < partition.places.end; tile += sharers) {
        ranges[tile].begin = partition.segments.begin;
        ranges[tile - 1].end = partition.segments.end;
    }
    if (!REDUCES || !partition.is_empty)
        return;
    NO_UNROLL
    for (ulong segment = partition.segments.begin + mine; segment < partition.segments.end;
         segment += sharers)
        out[MIRROR(segment, bounds.segments)] = finish(identity());
}

// The launch has a work-item for each partition.
FUNCTION void write_ranges(LOCAL large_partitions_t *large, bounds_t bounds, ulong tiles,
                           GLOBAL range_t *ranges, GLOBAL out_t *out)
{
    enum { FEW = 16 };
    ulong length = partition_length(bounds, tiles), begin = min(GLOBAL_ID * length, bounds.segments);
    ulong end = min(begin + length, bounds.segments);
    partition_t mine = {{begin, end}, {segment_start(bounds, begin), segment_start(bounds, end)}};
    mine.is_empty = mine.places.begin == mine.places.end;
    if (begin < end && end == bounds.segments)
        mine.places.end = tiles * TILE;
    if (GLOBAL_ID == 0) {
        mine.places.begin = 0;
        ranges[0].begin = 0;
        ranges[tiles - 1].end = bounds.segments;
    }
    if (LOCAL_ID == 0)
        large->count = 0;
    GROUP_BARRIER();
    ulong elements = mine.places.end - mine.places.begin;
    if (elements > FEW * TILE || (REDUCES && mine.is_empty && end - begin > FEW))
        large->partitions[ADD_32(&large->count, 1u)] = mine;
    else
        write_partition(bounds, mine, 0, 1, ranges, out);
    GROUP_BARRIER();
    NO_UNROLL
    for (uint i = 0; i < large->count; i++)
        write_partition(bounds, large->partitions[i], LOCAL_ID, WG_SIZE, ranges, out);
}

// Offsets that are out of order leave a range unwritten, and then it may hold anything.
FUNCTION range_t read_range(bounds_t bounds, GLOBAL const range_t *ranges, ulong tile)
{
    range_t range = ranges[tile];
    range.end = min(range.end, bounds.segments);
    range.begin = min(range.begin, range.end);
    return range;
}

// The first segment from the start of the range that is not in an empty partition.
FUNCTION ulong skip_empty_partitions(bounds_t bounds, ulong tiles, range_t range)
{
    ulong length = partition_length(bounds, tiles), start = range.begin / length * length;
    ulong place = segment_start(bounds, start);
    if (segment_start(bounds, min(start + length, bounds.segments)) != place)
        return range.begin;
    return max(range.begin, segment_holding(bounds, range, place) / length * length);
}
