// Lists in local memory where the ragged segments of a tile end. They may be too many for one list.
//
// The whole group calls first_sample, start_search, a barrier, and found_segments. For each list it then
// calls start_list and await_boxes.
#include "matrix/box_load.cl"
#include "matrix/run_list.cl"
#include "segmented/tile_partitions.cl"

#if KEYED
typedef ushort listed_t;
#else
typedef index_t listed_t;
#endif
#define LISTS_BACK (REVERSE && !KEYED)

// It has the form of offsets, so that those need only be copied.
typedef struct {
    LOCAL const listed_t *offsets; // of the first end, in the order of the scan
    uint count;
    ulong at_top; // the offset of the tile's start
} list_t;

// Counted from the tile's start. Wild offsets may put it anywhere.
FUNCTION long listed_end(list_t list, int i)
{
    listed_t offset = list.offsets[LISTS_BACK ? -i : i];
    return (long)(LISTS_BACK ? list.at_top - offset : offset - list.at_top);
}

FUNCTION list_t list_after(list_t list, uint ends, uint elements)
{
    const int way = LISTS_BACK ? -1 : 1;
    list.offsets += way * (int)ends, list.count -= ends, list.at_top += (long)way * elements;
    return list;
}

#if KEYED

typedef struct {
    segment_t runs[2]; // that hold the tile's first element, and the next tile's
} lister_t;

FUNCTION void start_search(LOCAL lister_t *lister, bounds_t bounds, partitions_t all, uint number,
                           range_t tile, sample_t sample)
{
    NO_UNROLL
    for (uint side = LOCAL_ID; side < 2; side += WG_SIZE)
        lister->runs[side] = segment_at(bounds, side ? tile.end : tile.begin);
}

FUNCTION range_t found_segments(LOCAL lister_t *lister, bounds_t bounds, partitions_t all, uint number,
                                range_t tile)
{
    range_t range = {lister->runs[0].number, min(lister->runs[1].number, count_segments(bounds))};
    return range;
}

FUNCTION list_t start_list(LOCAL uchar *room, bounds_t bounds, range_t segments, range_t tile)
{
    list_runs((LOCAL listed_t *)room, bounds, segments, tile);
    list_t list = {(LOCAL const listed_t *)room, (uint)(segments.end - segments.begin), 0};
    return list;
}

// Where the tile's first segment starts, if the list begins with that.
#define FIRST_START(lister, list, tile) (lister)->runs[0].places.begin
// Of the segment that has a number and holds a place.
#define END_OF_SEGMENT(bounds, number, place) segment_at(bounds, place).places.end

#else // The range that is found has some segments of the neighbouring tiles too.

typedef search_t lister_t;
#define start_search(lister, bounds, all, number, tile, sample) \
    start_finding_range(lister, bounds, all, number, sample)
#define found_segments(lister, bounds, all, number, tile) finish_finding_range(lister, bounds, all, number)

// It also has the offset before its first.
FUNCTION list_t start_list(LOCAL uchar *room, bounds_t bounds, range_t segments, range_t tile)
{
    uint count = (uint)(segments.end - segments.begin);
    uint skew = (uint)((ulong)bounds.offsets % 16); // a box counts its bytes from a boundary of packs
    ulong start = skew + (REVERSE ? bounds.segments - segments.end : segments.begin) * INDEX_BYTES;
    load_t load = {room, (GLOBAL const uchar *)bounds.offsets - skew, (skew + 15) & ~15u,
                   (skew + (bounds.segments + 1) * INDEX_BYTES) & ~15UL};
    box_t box = {start, (uint)start % 16, 1, (count + 1) * INDEX_BYTES};
    load_box(load, box);
    list_t list = {(LOCAL const listed_t *)(room + box.local_start) + (int)MIRROR(1, count + 1), count,
                   REVERSE ? bounds.n - tile.begin : tile.begin};
    return list;
}

#define FIRST_START(lister, list, tile) ((tile).begin + listed_end(list, -1))
#define END_OF_SEGMENT(bounds, number, place) places_of(bounds, number).end

#endif

// A work-item's consecutive ends of a list. The last share reaches past them all.
typedef struct {
    int first, inner; // those before its last, or less than 0 if it is beyond the list
    long before, end; // the end before its first, and its last
} share_t;

FUNCTION share_t own_share(list_t list)
{
    const int all = (int)list.count, each = all / WG_SIZE + 1, first = (int)LOCAL_ID * each;
    share_t share = {first, min(each - 1, all - first),
                     first == 0 ? -2 : listed_end(list, min(first, all) - 1),
                     first + each > all ? NO_END : listed_end(list, first + each - 1)};
    return share;
}

// Narrows a list to the ends from after one place up to another. Returns how many came before those. The
// whole group calls this. A work-item searches its share only if a place is in it.
FUNCTION uint keep_ends_between(LOCAL uint *kept, list_t *list, int after, int last)
{
    const share_t share = own_share(*list);
    UNROLL_ALL
    for (uint side = 0; side < 2; side++) {
        int place = side ? last : after, count = share.first;
        if (share.inner < 0 || share.before > place || share.end <= place)
            continue;
        NO_UNROLL
        for (int left = share.inner; left > 0; left /= 2)
            count += listed_end(*list, count + (left - 1) / 2) <= place ? (left + 1) / 2 : 0;
        kept[side] = (uint)count;
    }
    join_branches();
    GROUP_BARRIER();
    uint early = kept[0];
    list->count = max(early, kept[1]);
    *list = list_after(*list, early, 0);
    return early;
}
