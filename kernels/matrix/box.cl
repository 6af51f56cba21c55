// A box is some pieces of an array that have one size, and lie a fixed step apart. box_load.cl and
// box_store.cl move it to and from local memory in packs of 16 bytes, whatever its width and alignment. For
// that, each piece lies as far past a boundary of packs in local memory as it does in the array.
//
// The group goes along a single piece together. Where there are several, either a few work-items go along
// each, or each work-item goes down one pack of them. Its packs are always a fixed step apart, so they cost a
// few instructions each.
#include "core/item.cl"
#include "matrix/geometry.h"

FUNCTION uint quotient(uint number, divisor_t divisor)
{
    return (uint)((ulong)number * divisor.multiplier >> divisor.shift);
}

// All in bytes. `start` counts from the start of the buffer.
typedef struct {
    ulong start;
    uint local_start;
    uint pieces, size;
    placement_t placement;
} box_t;

FUNCTION box_t pieces_from(box_t box, uint piece)
{
    box.start += piece * box.placement.piece_step;
    box.local_start += piece * box.placement.piece_bytes;
    box.pieces -= piece;
    return box;
}

// A work-item's packs. It has one for each `apart` that it takes to use up `left`.
typedef struct {
    ulong place, step;
    uint local_place, local_step;
    int left, apart;
} cursor_t;

FUNCTION void advance(cursor_t *cursor)
{
    cursor->place += cursor->step;
    cursor->local_place += cursor->local_step;
    cursor->left -= cursor->apart;
}

// For the packs of the first piece from `begin` to `end` bytes past its start, counted from a `boundary`.
FUNCTION cursor_t go_along(box_t box, int begin, int end, uint boundary)
{
    int at = (int)(16 * LOCAL_ID - (uint)box.start % boundary);
    for (uint pack = 0; pack < boundary / 8; pack += WG_SIZE)
        at += at < begin ? 16 * WG_SIZE : 0;
    cursor_t along = {box.start + at, 16 * WG_SIZE, box.local_start + at,
                      16 * WG_SIZE,   end - at,     16 * WG_SIZE};
    return along;
}

#define FOR_EACH_WAY(number, box) \
    NO_UNROLL                     \
    for (uint number = LOCAL_ID; number < (box).placement.ways; number += WG_SIZE)

// A way through a box of several pieces begins at the first of these.
FUNCTION box_t pieces_of_way(box_t box, uint number)
{
    return pieces_from(box, quotient(number, box.placement.abreast));
}

// As go_along. The pieces that a way goes down all start equally far past a boundary.
FUNCTION cursor_t go_by_way(box_t box, uint number, int begin, int end, uint boundary)
{
    placement_t placement = box.placement;
    int abreast = (int)placement.abreast.value, down = (int)placement.down;
    int at = (int)(16 * (number - quotient(number, placement.abreast) * abreast) -
                   ((uint)box.start & (boundary - 1)));
    at += at < begin && !down ? 16 * abreast : 0;
    cursor_t cursor = {box.start + at,
                       down ? down * placement.piece_step : 16 * abreast,
                       box.local_start + at,
                       down ? down * placement.piece_bytes : 16 * abreast,
                       down ? (int)box.pieces : end - at,
                       down ? down : 16 * abreast};
    cursor.left = (int)box.pieces > 0 && at >= begin && at < end ? cursor.left : 0;
    return cursor;
}
