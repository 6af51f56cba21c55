// Loads a box (box.cl). It takes every pack that a piece may touch, and the few bytes too many do no harm,
// except at the ends of the array.
//
// The host defines DIRECT_LOADS where the card can load into local memory without passing through registers,
// as CUDA can from Ampere on. It also defines LOADS_AT_ONCE.
#include "matrix/box.cl"

typedef struct {
    LOCAL uchar *to;
    GLOBAL const uchar *buffer;
    ulong begin, end; // of the packs that lie wholly in the array
    uint is_strict;   // no byte outside the box may be read
} load_t;

FUNCTION void load_packs(load_t load, cursor_t cursor)
{
    NO_UNROLL
    while (cursor.left > 0) {
#if !DIRECT_LOADS
        uint4 packs[LOADS_AT_ONCE];
        cursor_t again = cursor;
#endif
        UNROLL_ALL
        for (uint i = 0; i < LOADS_AT_ONCE; i++, advance(&cursor)) {
            GLOBAL const uchar *from = load.buffer + cursor.place;
#if DIRECT_LOADS
            asm volatile(
                "{ .reg .pred p; setp.gt.s32 p, %2, 0; @p cp.async.cg.shared.global [%0], [%1], 16; }"
                :
                : "r"((uint)__cvta_generic_to_shared(load.to) + cursor.local_place), "l"(from),
                  "r"(cursor.left)
                : "memory");
#else // All are issued before any is used, which is what keeps the memory system full.
            packs[i].x = packs[i].y = packs[i].z = packs[i].w = 0;
            if (cursor.left > 0)
                packs[i] = *(GLOBAL const uint4 *)from;
#endif
        }
#if !DIRECT_LOADS
        UNROLL_ALL
        for (uint i = 0; i < LOADS_AT_ONCE; i++, advance(&again))
            if (again.left > 0)
                *(LOCAL uint4 *)(load.to + again.local_place) = packs[i];
#endif
    }
}

#if IN_BYTES > 4 // offsets come this way too
typedef uint grain_t;
#else
typedef IN_BITS_TYPE grain_t;
#endif

// For the first piece of a box, if that may be near an end of the array. Its elements outside the array's
// whole packs go one by one. Under compute-sanitizer, a shortened cp.async would fail there.
FUNCTION void load_with_care(load_t load, box_t box)
{
    const uint each = 16 / sizeof(grain_t);
    int skew = (int)((uint)box.start % 16), size = (int)box.size;
    int begin = (load.is_strict || box.start < load.begin) && skew > 0 ? 16 - skew : -skew;
    int end = load.is_strict || box.start + size > load.end ? size - (skew + size) % 16 : size;
    load_packs(load, go_along(box, begin, end, 16));
    NO_UNROLL
    for (uint number = LOCAL_ID; number < 2 * each; number += WG_SIZE) {
        int at = (number < each ? 0 : end) + (int)(number % each * sizeof(grain_t));
        if ((uint)at < box.size && (number < each ? at < begin : at >= begin))
            *(LOCAL grain_t *)(load.to + box.local_start + at) =
                *(GLOBAL const grain_t *)(load.buffer + box.start + at);
    }
}

// The whole group calls this, and later await_boxes.
FUNCTION void load_box(load_t load, box_t box)
{
    NO_UNROLL
    for (; box.pieces > 0; box.pieces--) {
        bool is_first_near = box.start < load.begin;
        if (!is_first_near && !load.is_strict &&
            pieces_from(box, box.pieces - 1).start + box.size <= load.end)
            break;
        load_with_care(load, pieces_from(box, is_first_near ? 0 : box.pieces - 1));
        box = pieces_from(box, is_first_near), box.pieces += is_first_near;
    }
    if (box.pieces == 1) {
        load_packs(load, go_along(box, -16, (int)box.size, 16));
    } else if (box.pieces > 1) {
        FOR_EACH_WAY (number, box)
            load_packs(load, go_by_way(pieces_of_way(box, number), number, -16, (int)box.size, 16));
    }
}

// In a loop, PoCL 5's compiler crashes where nested branches end at a barrier. So a plain one comes last.
FUNCTION void join_branches(void)
{
#if HAS_CPU_BUILTINS
    volatile uint is_first;
    if (LOCAL_ID == 0)
        is_first = true;
#endif
}

FUNCTION void await_boxes(void)
{
    join_branches();
#if DIRECT_LOADS
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
    GROUP_BARRIER();
}
