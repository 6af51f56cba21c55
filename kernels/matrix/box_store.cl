// Stores a box (box.cl).
//
// A store of part of a sector makes the cache read the rest from DRAM, even if another group is about to
// write it. So packs are counted from the boundaries of sectors, and a warp stores whole ones. Boxes that lie
// side by side may overlap by a sector, and then they meet at the boundary within that.
//
// The host defines SHIFTS where a box lies otherwise against the packs of local memory than of the array.
#include "core/shifted.cl"
#include "grid/prefetch.cl"
#include "matrix/box.cl"

#define STORES_AT_ONCE 4

typedef struct {
    GLOBAL uchar *buffer;
    LOCAL const uchar *from;
    int first_sector, end_sector; // it writes only the sectors that start between these places in a piece
} store_t;

FUNCTION uint4 pack_to_store(store_t store, uint place)
{
#if SHIFTS
    LOCAL const uint4 *packs = (LOCAL const uint4 *)(store.from + (place & ~15u));
    return cut_across(packs[0], packs[1], place);
#else
    return *(LOCAL const uint4 *)(store.from + place);
#endif
}

FUNCTION void store_packs(store_t store, cursor_t cursor)
{
    NO_UNROLL
    while (cursor.left > 0) {
        UNROLL_ALL
        for (uint i = 0; i < STORES_AT_ONCE; i++, advance(&cursor))
            if (cursor.left > 0)
                *(GLOBAL uint4 *)(store.buffer + cursor.place) = pack_to_store(store, cursor.local_place);
    }
}

// The bytes of a piece that the box writes, from its start.
FUNCTION int begin_of(store_t store, ulong start)
{
    return store.first_sector < 0 ? 0 : (int)((0 - (uint)start) % SECTOR);
}

FUNCTION int end_of(store_t store, box_t box, ulong start)
{
    return min((int)box.size, store.end_sector + (int)((0 - (uint)start - store.end_sector) % SECTOR));
}

// The first or the last pack of each piece may be partly another's. Each work-item takes an element of one.
FUNCTION void store_ends(store_t store, box_t box, bool is_last)
{
    const uint each = 16 / OUT_BYTES;
    NO_UNROLL
    for (uint number = LOCAL_ID; number < box.pieces * each; number += WG_SIZE) {
        box_t piece = pieces_from(box, number / each);
        uint skew = (uint)piece.start % 16, own = number % each * OUT_BYTES;
        uint at = is_last ? box.size - (skew + box.size) % 16 + own : own - skew;
        if (at < box.size &&
            (is_last ? (int)at < end_of(store, box, piece.start) && (int)at >= begin_of(store, piece.start)
                     : skew > 0 && skew + box.size >= 16))
            *(GLOBAL OUT_BITS_TYPE *)(store.buffer + piece.start + at) =
                *(LOCAL const OUT_BITS_TYPE *)(store.from + (piece.local_start + at));
    }
}

FUNCTION void store_box(store_t store, box_t box)
{
    if (box.pieces == 1) {
        store_packs(store,
                    go_along(box, begin_of(store, box.start), end_of(store, box, box.start) - 15, SECTOR));
    } else {
        FOR_EACH_WAY (number, box) {
            box_t own = pieces_of_way(box, number);
            store_packs(store, go_by_way(own, number, begin_of(store, own.start),
                                         end_of(store, box, own.start) - 15, box.placement.boundary));
        }
    }
    uint starts = (uint)box.start | (box.pieces > 1 ? (uint)box.placement.piece_step : 0);
    if (store.first_sector < 0 && starts % 16 > 0)
        store_ends(store, box, false);
    if (store.end_sector + SECTOR > (int)box.size && (starts | box.size) % 16 > 0)
        store_ends(store, box, true);
}
