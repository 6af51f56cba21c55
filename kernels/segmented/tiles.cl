// The first step of tiles_scan.cl and tiles_reduce.cl. stage_tile lays a group's tile in local memory, and
// gives each work-item the tail flags of its ITEMS consecutive elements. For rows those come from a
// remainder. For offsets the group sets them from those that fall in its tile. With ONE_PASS it compares its
// own keys, and otherwise keys have a directory.
#include "block/scan.cl"
#include "block/shared_at.cl"
#include "grid/prefetch.cl"
#include "grid/status_word.cl"
#include "segmented/shared_tile.cl"
#include "segmented/walk.cl"
#if ONE_PASS
#include "segmented/tile_runs.cl"
#else
#include "segmented/tile_partitions.cl"
#endif

#define TAIL_WORDS ((ITEMS + 31) / 32)
#define SEGMENTS_AT_ONCE 4 // for each work-item, whose offsets are in flight together

typedef struct {
    shared_tile_t shared;
    block_scan_t block;
#if RAGGED
    uint tails[WG_SIZE * TAIL_WORDS];
    ulong open_segment;
    range_t open;
    uint covered[2]; // the begin and the end of the tile's places that lie in some segment
    search_t search;
#elif ONE_PASS
    tile_runs_t runs;
#endif
} stage_t;

typedef struct {
    ulong base;         // the place of its first element
    range_t range;      // has every segment that ends in it
    ulong open_segment; // the one that comes in from an earlier tile
    range_t open;       // that segment's places; they begin at `base` if there is none
    flags_t flags;      // this work-item's
} tile_t;

FUNCTION ulong count_tiles(extent_t extent)
{
    return divide_up(extent.end, TILE);
}

// The padding before the array's first element, in the order of the scan. Tiles keep their places in memory,
// so in reverse it is the first that may be short.
FUNCTION uint first_place(extent_t extent)
{
    return REVERSE ? (uint)(count_tiles(extent) * TILE - extent.end) : extent.first;
}

#if RAGGED
// Some of a work-item's segments, WG_SIZE apart. Their places count from the tile's start, and come straight
// from the offsets, so they may be anything.
typedef struct {
    long first[SEGMENTS_AT_ONCE], last[SEGMENTS_AT_ONCE]; // an empty segment's last is before its first
    ulong segment;                                        // the first of them
} batch_t;

// Takes this work-item's next segments from the tile's range. Those past its end are made to lie
// before the tile, so that callers ignore them.
FUNCTION batch_t take_batch(bounds_t bounds, tile_t *tile)
{
    range_t *range = &tile->range;
    if (range->end - range->begin > 2 * TILE)
        range->begin = skip_empty_partitions(bounds, GROUP_COUNT, *range);
    uint count = (uint)min(range->end - range->begin, (ulong)(SEGMENTS_AT_ONCE * WG_SIZE));
    batch_t batch;
    batch.segment = range->begin + LOCAL_ID;
    range->begin += count;

    GLOBAL const index_t *offsets = bounds.offsets + MIRROR(batch.segment, bounds.segments + 1);
    ulong at_base = REVERSE ? bounds.n + bounds.first - tile->base : tile->base - bounds.first;
    UNROLL
    for (uint i = 0; i < SEGMENTS_AT_ONCE; i++) {
        ulong start = at_base - DIRECTION, end = start;
        if (i * WG_SIZE + LOCAL_ID < count) {
            start = offsets[DIRECTION * (i * WG_SIZE)];
            end = offsets[DIRECTION * (i * WG_SIZE + 1)];
        }
        batch.first[i] = (long)(REVERSE ? at_base - start : start - at_base);
        batch.last[i] = (long)(REVERSE ? at_base - 1 - end : end - (at_base + 1));
    }
    return batch;
}

FUNCTION void mark_tail(LOCAL stage_t *stage, uint place)
{
    OR_32(&stage->tails[place / ITEMS * TAIL_WORDS + place % ITEMS / 32], 1u << place % ITEMS % 32);
}

// What precedes the first segment ends as a segment does. Only a tile whose range has the first segment or
// the last can have places that lie in none.
FUNCTION void mark_covered(LOCAL stage_t *stage, bounds_t bounds, tile_t tile)
{
    range_t covered = {bounds.first, bounds.first + bounds.n};
    if (tile.range.begin == 0 || tile.range.end == bounds.segments)
        covered = covered_places(bounds);
    stage->covered[0] = (uint)min(max(covered.begin, tile.base) - tile.base, (ulong)TILE);
    stage->covered[1] = (uint)min(max(covered.end, tile.base) - tile.base, (ulong)TILE);
    if (stage->covered[0] > 0)
        mark_tail(stage, stage->covered[0] - 1);
}

FUNCTION range_t mark_tails(LOCAL stage_t *stage, bounds_t bounds, partitions_t partitions, tile_t tile)
{
    start_finding_range(&stage->search, bounds, partitions, (uint)GROUP_ID);
    UNROLL
    for (uint i = 0; i < TAIL_WORDS; i++)
        stage->tails[i * WG_SIZE + LOCAL_ID] = 0;
    if (LOCAL_ID == 0)
        stage->open.begin = stage->open.end = tile.base, stage->open_segment = 0;
    GROUP_BARRIER();
    range_t range = tile.range = found_range(&stage->search, bounds);
    if (LOCAL_ID == 0)
        mark_covered(stage, bounds, tile);
    prefetch_offsets(bounds, tile.range, SEGMENTS_AT_ONCE * WG_SIZE);
    NO_UNROLL
    while (tile.range.begin < tile.range.end) {
        batch_t batch = take_batch(bounds, &tile);
        UNROLL
        for (uint i = 0; i < SEGMENTS_AT_ONCE; i++) {
            if ((ulong)batch.last[i] < TILE)
                mark_tail(stage, (uint)batch.last[i]);
            if (batch.first[i] < 0 && batch.last[i] >= 0) {
                stage->open_segment = batch.segment + i * WG_SIZE;
                stage->open.begin = tile.base + batch.first[i];
                stage->open.end = tile.base + batch.last[i] + 1;
            }
        }
    }
    return range;
}

FUNCTION void find_tails(LOCAL stage_t *stage, bounds_t bounds, tile_t *tile)
{
    ulong place = tile->base + LOCAL_ID * ITEMS;
    tile->open = stage->open;
    if (tile->open.begin < bounds.first || tile->open.begin > tile->base) // the offsets are out of order
        tile->open.begin = tile->base;
    tile->open_segment = stage->open_segment;
    tile->flags.tails = 0;
    UNROLL
    for (uint i = 0; i < TAIL_WORDS; i++)
        tile->flags.tails |= (tails_t)stage->tails[LOCAL_ID * TAIL_WORDS + i] << 32 * i;
    // Compilers drop this search for an operator that ignores the index.
    ulong segment = segment_holding(bounds, tile->range, place + (REVERSE ? ITEMS - 1 : 0));
    tile->flags.index = index_in(places_of(bounds, segment), place);
}
#elif ONE_PASS
FUNCTION void find_tails(LOCAL stage_t *stage, bounds_t bounds, tile_t *tile)
{
    tile->open.begin = tile->open.end = tile->base;
    tile->flags.tails = (tails_t)tally_tails(&stage->runs, (uint)tile->base);
    tile->flags.index = 0;
}
#elif KEYED
FUNCTION void find_tails(LOCAL stage_t *stage, bounds_t bounds, tile_t *tile)
{
    ulong place = tile->base + LOCAL_ID * ITEMS;
    segment_t open = segment_at(bounds, tile->base);
    tile->open.begin = min(open.places.begin, tile->base);
    tile->open.end = open.places.end;
    tile->flags.tails = (tails_t)tails_from(bounds, place, ITEMS) & first_bits(ITEMS);
    if (bounds.first > place &&
        bounds.first <= place + ITEMS) // the padding before the array ends as a run does
        tile->flags.tails |= (tails_t)1 << (uint)(bounds.first - 1 - place);
    // Compilers drop this search for an operator that ignores the index.
    tile->flags.index = index_in(segment_at(bounds, place + (REVERSE ? ITEMS - 1 : 0)).places, place);
}
#else
FUNCTION void find_tails(LOCAL stage_t *stage, bounds_t bounds, tile_t *tile)
{
    ulong place = tile->base + LOCAL_ID * ITEMS;
    ulong open = segment_holding(bounds, tile->base);
    tile->open.begin = min(segment_start(bounds, open), tile->base);
    tile->open.end = segment_start(bounds, min(open + 1, bounds.segments));
    // The padding before the array is flagged as if there were earlier rows.
    ulong past_start =
        place >= bounds.first ? place - bounds.first : (bounds.first - place) * (bounds.length - 1);
    tile->flags = even_flags(bounds.length, past_start % bounds.length);
}
#endif

// The offsets or the keys are read while the elements are on their way.
FUNCTION tile_t stage_tile(LOCAL stage_t *stage, GLOBAL const in_t *in, extent_t extent, bounds_t bounds,
                           partitions_t partitions)
{
    tile_t tile = {GROUP_ID * TILE};
    pack_t packs[PACKS];
    stagger((uint)GROUP_ID * STAGGER);
    start_loads(&stage->shared, in, extent, packs);
    if (AHEAD > 0 && GROUP_ID + AHEAD + 1 < GROUP_COUNT) // the last tile may be short
        prefetch_tile(inputs_from(make_inputs(in AND_GATES(extent.gates)),
                                  MIRROR(GROUP_ID + AHEAD, GROUP_COUNT) * TILE),
                      TILE);
    if (RAGGED || (KEYED && !ONE_PASS))
        await_earlier_launch();
#if RAGGED
    tile.range = mark_tails(stage, bounds, partitions, tile);
#elif ONE_PASS
    if (AHEAD > 0 && GROUP_ID + AHEAD + 1 < GROUP_COUNT)
        prefetch_keys(bounds, (uint)(GROUP_ID + AHEAD) * TILE);
    compare_keys(&stage->runs, bounds, partitions, (uint)tile.base);
#else
    find_tails(stage, bounds, &tile);
#endif
    finish_loads(&stage->shared, packs);
    GROUP_BARRIER();
#if RAGGED || ONE_PASS
    find_tails(stage, bounds, &tile);
#endif
    return tile;
}

// With ONE_PASS, only earlier tiles can tell where the open segment begins. So this comes as late as it can,
// and after a barrier.
FUNCTION void find_open_segment(LOCAL stage_t *stage, bounds_t bounds, partitions_t partitions, tile_t *tile)
{
#if ONE_PASS
    look_back_at_tallies(&stage->runs, bounds, partitions);
    tile->open.begin = stage->runs.before[END];
#endif
}

// A scan leaves the outputs of the places that lie in no segment.
FUNCTION void store_tile(LOCAL const stage_t *stage, GLOBAL out_t *out, extent_t extent)
{
#if RAGGED
    extent.first = REVERSE ? TILE - stage->covered[1] : stage->covered[0];
    extent.end = REVERSE ? TILE - stage->covered[0] : stage->covered[1];
    store_shared_tile(&stage->shared, out + TILE_IN_MEMORY * TILE, extent, 0);
#else
    store_shared_tile(&stage->shared, out, extent, TILE_IN_MEMORY);
#endif
}
