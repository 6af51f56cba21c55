// Tells each tile of ragged segments the range of segments that it must look at.
//
// A search of the offsets for each tile would be some twenty trips to memory, one after another. Instead they
// are sampled, in one trip. The segments between two samples are a partition. A tile's range runs from the
// partition that holds its start to the one that holds its end. The tiles before the first offset and after
// the last go with the partitions at those ends.
//
// In a short array each group takes the samples itself, one to a work-item, and may then sample its range in
// a second round. Otherwise a first launch takes about four to a tile. Unless one round is enough, a tile
// skips the partitions that have only empty segments, so in a reduction the samplers write their totals. The
// host defines MOST_ROUNDS.
#include "grid/prefetch.cl"
#include "segmented/samples.cl"

typedef struct {
    GLOBAL range_t *ranges; // that the first launch leaves
    uint rounds;            // of samples that each group takes itself, or 0
    uint tiles, tile_length;
    GLOBAL out_t *totals;
} partitions_t;

#define PARTITIONS_PARAMETERS ARRAY(range_t, ranges), ulong rounds
// clang-format off
#define PARTITIONS(tiles, tile_length) {SEEK(ranges), (uint)rounds, (uint)(tiles), tile_length, out + out_offset / OUT_BYTES}
// clang-format on

#if RAGGED

#define PARTITIONS_PER_TILE 4

FUNCTION bool samples_twice(partitions_t all)
{
    return MOST_ROUNDS > 1 && all.rounds > 1;
}

FUNCTION ulong partition_length(bounds_t bounds, partitions_t all)
{
    return divide_up(bounds.segments, samples_twice(all) ? WG_SIZE : PARTITIONS_PER_TILE * (ulong)all.tiles);
}

typedef struct {
    range_t segments, places;
    bool is_empty;
} partition_t;

// The first of a range reaches back to place 0, and the last to `end`.
FUNCTION partition_t make_partition(bounds_t bounds, range_t all, ulong number, ulong length, sample_t sample,
                                    ulong end)
{
    range_t segments = cut_range(all, number, length);
    partition_t partition = {segments,
                             {place_of_offset(bounds, sample.begin), place_of_offset(bounds, sample.end)}};
    partition.is_empty = partition.places.begin == partition.places.end;
    if (number == 0)
        partition.places.begin = 0;
    if (segments.begin < segments.end && segments.end == all.end)
        partition.places.end = end;
    return partition;
}

// The partitions with too much to write for one work-item, which its whole group then shares.
typedef struct {
    partition_t partitions[WG_SIZE];
    uint count;
} large_partitions_t;

// `sharers` work-items call each of these two, and this one is number `mine`.
FUNCTION void write_if_empty(bounds_t bounds, partitions_t all, partition_t partition, uint mine,
                             uint sharers)
{
    NO_UNROLL
    for (ulong segment = partition.segments.begin + mine;
         REDUCES && partition.is_empty && segment < partition.segments.end; segment += sharers)
        all.totals[MIRROR(segment, bounds.segments)] = finish(identity());
}

FUNCTION void write_partition(bounds_t bounds, partitions_t all, partition_t partition, uint mine,
                              uint sharers)
{
    ulong first = max(divide_up(partition.places.begin, all.tile_length), 1UL);
    NO_UNROLL
    for (ulong tile = first + mine; tile * all.tile_length < partition.places.end; tile += sharers) {
        all.ranges[tile].begin = partition.segments.begin;
        all.ranges[tile - 1].end = partition.segments.end;
    }
    write_if_empty(bounds, all, partition, mine, sharers);
}

// The launch has a work-item for each partition. The array's first element is at place `first`.
KERNEL partition(INPUT_ARRAYS, ARRAY(out_t, out), BOUNDS_PARAMETERS, PARTITIONS_PARAMETERS, ulong first,
                 ulong tiles, ulong tile_length)
{
    enum { FEW = 16 };
    SHARED large_partitions_t large;
    bounds_t bounds = BOUNDS((uint)first);
    partitions_t all = PARTITIONS(tiles, (uint)tile_length);
    allow_next_launch();
    ulong length = partition_length(bounds, all);
    sample_t sample = read_sample(bounds, all_segments(bounds), GLOBAL_ID, length);
    partition_t mine =
        make_partition(bounds, all_segments(bounds), GLOBAL_ID, length, sample, tiles * tile_length);
    if (GLOBAL_ID == 0) {
        all.ranges[0].begin = 0;
        all.ranges[tiles - 1].end = bounds.segments;
    }
    if (LOCAL_ID == 0)
        large.count = 0;
    GROUP_BARRIER();
    if (mine.places.end - mine.places.begin > FEW * tile_length ||
        (REDUCES && mine.is_empty && mine.segments.end - mine.segments.begin > FEW))
        large.partitions[ADD_32(&large.count, 1u)] = mine;
    else
        write_partition(bounds, all, mine, 0, 1);
    GROUP_BARRIER();
    NO_UNROLL
    for (uint i = 0; i < large.count; i++)
        write_partition(bounds, all, large.partitions[i], LOCAL_ID, WG_SIZE);
}

typedef struct {
    range_t ranges[2]; // after each round of samples
} search_t;

// Narrows a range that has all of a tile's segments. Returns this work-item's partition of it.
FUNCTION partition_t sample_range(LOCAL range_t *found, bounds_t bounds, partitions_t all, uint tile,
                                  range_t range, sample_t sample)
{
    partition_t mine = make_partition(bounds, range, LOCAL_ID, share_of(range), sample, NO_END);
    ulong start = (ulong)tile * all.tile_length, end = start + all.tile_length;
    if (tile == 0 ? LOCAL_ID == 0 : mine.places.begin <= start && start < mine.places.end)
        found->begin = mine.segments.begin;
    if (mine.places.begin <= end && end < mine.places.end)
        found->end = mine.segments.end;
    return mine;
}

// Offsets that are out of order leave a range unwritten, and then it may hold anything.
FUNCTION range_t safe_range(range_t range, bounds_t bounds)
{
    range.end = min(range.end, bounds.segments);
    range.begin = min(range.begin, range.end);
    return range;
}

// The whole group calls this, then a barrier, and then finish_finding_range.
FUNCTION void start_finding_range(LOCAL search_t *search, bounds_t bounds, partitions_t all, uint tile,
                                  sample_t sample)
{
    if (all.rounds == 0) {
        if (LOCAL_ID == 0)
            search->ranges[0] = all.ranges[tile];
        return;
    }
    partition_t mine =
        sample_range(&search->ranges[samples_twice(all)], bounds, all, tile, all_segments(bounds), sample);
    if (samples_twice(all))
        write_if_empty(bounds, all, mine, tile, all.tiles);
}

FUNCTION range_t finish_finding_range(LOCAL search_t *search, bounds_t bounds, partitions_t all, uint tile)
{
    if (samples_twice(all)) {
        range_t range = safe_range(search->ranges[1], bounds);
        sample_range(&search->ranges[0], bounds, all, tile, range, own_sample(bounds, range));
    }
    if (!TARGET_CUDA || samples_twice(all)) // PoCL is not safe with a barrier in a branch
        GROUP_BARRIER();
    return safe_range(search->ranges[0], bounds);
}

// Up to `most` from the start of a range. Each batch would otherwise wait for DRAM in its turn.
FUNCTION void prefetch_offsets(bounds_t bounds, range_t range, uint most)
{
#if PTX_LEVEL
    const uint apart = 128 / INDEX_BYTES;
    uint count = (uint)min(range.end - range.begin, (ulong)most);
    NO_UNROLL
    for (uint i = LOCAL_ID * apart; i < count; i += WG_SIZE * apart)
        prefetch_cache_line(bounds.offsets + MIRROR(range.begin + i, bounds.segments + 1));
#endif
}

// The first segment from the start of the range that is not in an empty partition.
FUNCTION ulong skip_empty_partitions(bounds_t bounds, partitions_t all, range_t range)
{
    if (all.rounds == 1)
        return range.begin;
    ulong length = partition_length(bounds, all), start = range.begin / length * length;
    ulong place = segment_start(bounds, start);
    if (segment_start(bounds, min(start + length, bounds.segments)) != place)
        return range.begin;
    return max(range.begin, segment_holding(bounds, range, place) / length * length);
}

#endif
