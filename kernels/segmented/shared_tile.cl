// The shared tile: a group's tile in local memory, in the order of the scan. It is loaded and stored striped,
// with neighbouring work-items at neighbouring packs. It is scanned blocked, with PACKS consecutive packs for
// each work-item.
//
// The host defines DIRECT_LOADS where the card can load into local memory without passing through registers,
// as CUDA can from Ampere on. More groups then fit on a multiprocessor.
#include "block/strip.cl"
#include "segmented/bounds.cl"

#define TILE_PACKS (WG_SIZE * PACKS)
#define PADDED(pack) ((pack) + (PACKS % 2 ? 0 : (pack) / PACKS)) // runs start an odd number of packs apart
#define STRIPED_AT(turn) PADDED(MIRROR((turn)*WG_SIZE + LOCAL_ID, TILE_PACKS))
#define BLOCKED_AT(turn) (LOCAL_ID * PADDED(PACKS) + (turn))
#define TILE_IN_MEMORY MIRROR(GROUP_ID, GROUP_COUNT)

// Gates are kept apart, so that what is contiguous in global memory is contiguous here.
typedef struct {
    uint4 elements[PADDED(TILE_PACKS)];
#if TAKES_GATES
    uint4 gates[PADDED(TILE_PACKS)];
#endif
} shared_tile_t;

FUNCTION pack_t read_shared(LOCAL const shared_tile_t *shared, uint at)
{
    pack_t pack = blank_pack();
    pack.words = shared->elements[at];
#if TAKES_GATES
    uint4 gates = shared->gates[at];
    pack.word[4] = gates.x, pack.word[5] = gates.y, pack.word[6] = gates.z, pack.word[7] = gates.w;
#endif
    return pack;
}

// Element number `i` of this work-item's, in the order of the scan.
FUNCTION item_t own_item(LOCAL const shared_tile_t *shared, uint i)
{
    return item_in(read_shared(shared, BLOCKED_AT(i / PACK)), MIRROR(i % PACK, PACK));
}

FUNCTION void write_shared(LOCAL shared_tile_t *shared, uint at, pack_t pack)
{
    shared->elements[at] = pack.words;
#if TAKES_GATES
    uint4 gates;
    gates.x = pack.word[4], gates.y = pack.word[5], gates.z = pack.word[6], gates.w = pack.word[7];
    shared->gates[at] = gates;
#endif
}

// The turns, at most two, at which this work-item meets a pack that is partly in the array.
#define FOR_EACH_PARTIAL(turn, extent, tile)                                                                \
    NO_UNROLL                                                                                               \
    for (uint last = partial_turn(extent, tile, true), turn = min(partial_turn(extent, tile, false), last); \
         turn < PACKS; turn = turn < last ? last : PACKS)

#if DIRECT_LOADS

FUNCTION void load_directly(LOCAL uint4 *to, GLOBAL const in_t *from)
{
    uint address = (uint)__cvta_generic_to_shared(to);
#if PACK * IN_BYTES == 16 && STREAM // as in core/pack.cl
    asm volatile("{ .reg .b64 hint; createpolicy.fractional.L2::evict_first.b64 hint; "
                 "cp.async.cg.shared.global.L2::cache_hint [%0], [%1], 16, hint; }"
                 :
                 : "r"(address), "l"(from)
                 : "memory");
#elif PACK * IN_BYTES == 16
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" : : "r"(address), "l"(from) : "memory");
#else // a narrower copy must pass through L1
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;"
                 :
                 : "r"(address), "l"(from), "n"(PACK * IN_BYTES)
                 : "memory");
#endif
}

FUNCTION void start_load(LOCAL shared_tile_t *shared, GLOBAL const in_t *in, extent_t extent, uint turn)
{
    ulong place = pack_in_strip(TILE_IN_MEMORY, LOCAL_ID, turn) * PACK;
    load_directly(&shared->elements[STRIPED_AT(turn)], in + place);
#if TAKES_GATES
    load_directly(&shared->gates[STRIPED_AT(turn)], extent.gates + place);
#endif
}

FUNCTION void start_loads(LOCAL shared_tile_t *shared, GLOBAL const in_t *in, extent_t extent, pack_t *packs)
{
    if (!covers(extent, TILE_IN_MEMORY * TILE_PACKS, TILE_PACKS)) {
        whole_t whole = whole_in_strip(extent, TILE_IN_MEMORY);
        NO_UNROLL
        for (uint turn = 0; turn < PACKS; turn++) {
            if (is_whole(whole, turn))
                start_load(shared, in, extent, turn);
            else
                write_shared(shared, STRIPED_AT(turn), padding_pack());
        }
        FOR_EACH_PARTIAL (turn, extent, TILE_IN_MEMORY)
            write_shared(shared, STRIPED_AT(turn),
                         load_partial_pack(in, extent, pack_in_strip(TILE_IN_MEMORY, LOCAL_ID, turn)));
        return;
    }
    UNROLL
    for (uint turn = 0; turn < PACKS; turn++)
        start_load(shared, in, extent, turn);
}

FUNCTION void finish_loads(LOCAL shared_tile_t *shared, const pack_t *packs)
{
    asm volatile("cp.async.wait_all;" ::: "memory");
}

#else

FUNCTION void start_loads(LOCAL shared_tile_t *shared, GLOBAL const in_t *in, extent_t extent, pack_t *packs)
{
    load_strip(in, extent, TILE_IN_MEMORY, packs);
}

FUNCTION void finish_loads(LOCAL shared_tile_t *shared, const pack_t *packs)
{
    UNROLL
    for (uint turn = 0; turn < PACKS; turn++)
        write_shared(shared, STRIPED_AT(turn), packs[turn]);
}

#endif

FUNCTION void store_shared_tile(LOCAL const shared_tile_t *shared, GLOBAL out_t *out, extent_t extent,
                                ulong tile)
{
    if (covers(extent, tile * TILE_PACKS, TILE_PACKS)) {
        UNROLL
        for (uint turn = 0; turn < PACKS; turn++)
            store_whole_pack(out, pack_in_strip(tile, LOCAL_ID, turn), read_shared(shared, STRIPED_AT(turn)));
        return;
    }
    whole_t whole = whole_in_strip(extent, tile);
    UNROLL_BY_4
    for (uint turn = 0; turn < PACKS; turn++)
        if (is_whole(whole, turn))
            store_whole_pack(out, pack_in_strip(tile, LOCAL_ID, turn), read_shared(shared, STRIPED_AT(turn)));
    FOR_EACH_PARTIAL (turn, extent, tile)
        store_partial_pack(out, extent, pack_in_strip(tile, LOCAL_ID, turn),
                           read_shared(shared, STRIPED_AT(turn)));
}

FUNCTION LOCAL out_t *shared_output(LOCAL shared_tile_t *shared, uint place)
{
    return (LOCAL out_t *)&shared->elements[PADDED(place / PACK)] + MIRROR(place % PACK, PACK);
}
