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
#include "segmented/tile_tails.cl"
#endif

typedef struct {
    shared_tile_t shared;
    block_scan_t block;
#if RAGGED
    tile_tails_t tails;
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
FUNCTION void find_tails(LOCAL stage_t *stage, bounds_t bounds, tile_t *tile)
{
    ulong place = tile->base + LOCAL_ID * ITEMS, last = place + (REVERSE ? ITEMS - 1 : 0);
    segment_t open = open_segment(&stage->tails, bounds, tile->range, tile->base);
    tile->open = open.places, tile->open_segment = open.number;
    tile->flags.tails = (tails_t)marked_tails(&stage->tails, LOCAL_ID * ITEMS, ITEMS) & first_bits(ITEMS);
    tile->flags.index =
        IF_INDEXED(index_in(places_of(bounds, segment_holding(bounds, tile->range, last)), place));
}
#elif ONE_PASS
FUNCTION void find_tails(LOCAL stage_t *stage, bounds_t bounds, tile_t *tile)
{
    tile->open.begin = tile->open.end = tile->base;
    tile->flags.tails = (tails_t)own_tails(&stage->runs);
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
    tile->flags.index =
        IF_INDEXED(index_in(segment_at(bounds, place + (REVERSE ? ITEMS - 1 : 0)).places, place));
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

// STAGGER is for a tile's elements. Many offsets make it take longer to come.
FUNCTION uint turn_of_group(bounds_t bounds)
{
    uint cycles = (uint)GROUP_ID * STAGGER;
#if RAGGED && !REDUCES
    float elements = (float)bounds.n * ((1 + TAKES_GATES) * IN_BYTES + OUT_BYTES);
    cycles += (uint)(cycles * min((float)bounds.segments * INDEX_BYTES / elements, 4.0f));
#endif
    return cycles;
}

// As in flat/strips_scan.cl.
FUNCTION void prefetch_later_tile(GLOBAL const in_t *in, extent_t extent, bounds_t bounds)
{
    if (!PREFETCHES(GROUP_ID, GROUP_COUNT))
        return;
#if ONE_PASS
    prefetch_keys(bounds, (uint)(GROUP_ID + AHEAD) * TILE);
#endif
    inputs_t inputs = make_inputs(in AND_GATES(extent.gates));
    prefetch_tile(inputs_from(inputs, MIRROR(GROUP_ID + AHEAD, GROUP_COUNT) * TILE), TILE);
}

// The offsets or the keys are read while the elements are on their way. But in a short array the keys come
// first, so that the tile's tally travels meanwhile.
FUNCTION tile_t stage_tile(LOCAL stage_t *stage, GLOBAL const in_t *in, extent_t extent, bounds_t bounds,
                           partitions_t partitions)
{
    tile_t tile = {GROUP_ID * TILE};
    pack_t packs[PACKS];
#if RAGGED
    sample_t sample = first_sample(bounds, partitions.rounds > 0);
#endif
    stagger(turn_of_group(bounds));
#if ONE_PASS && AHEAD == 0
    compare_keys(&stage->runs, bounds, partitions, (uint)tile.base);
#endif
    start_loads(&stage->shared, in, extent, packs);
    prefetch_later_tile(in, extent, bounds);
    if (RAGGED || (KEYED && !ONE_PASS))
        await_earlier_launch();
#if RAGGED
    tile.range = mark_tails(&stage->tails, bounds, partitions, (uint)GROUP_ID, TILE, sample);
#elif ONE_PASS
    if (AHEAD > 0)
        compare_keys(&stage->runs, bounds, partitions, (uint)tile.base);
    GROUP_BARRIER();
    find_tails(stage, bounds, &tile);
    post_tally(&stage->runs, partitions, tile.flags.tails);
#else
    find_tails(stage, bounds, &tile);
#endif
    finish_loads(&stage->shared, packs);
    GROUP_BARRIER();
#if RAGGED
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
    extent.first = REVERSE ? TILE - stage->tails.covered[1] : stage->tails.covered[0];
    extent.end = REVERSE ? TILE - stage->tails.covered[0] : stage->tails.covered[1];
    store_shared_tile(&stage->shared, out + TILE_IN_MEMORY * TILE, extent, 0);
#else
    store_shared_tile(&stage->shared, out, extent, TILE_IN_MEMORY);
#endif
}
