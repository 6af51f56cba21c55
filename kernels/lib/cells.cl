// Moves a group's tile between global memory, where neighbouring work-items take neighbouring packs, and
// cells of local memory, where each work-item takes PACKS consecutive ones. The cells are in the order of the
// scan.
//
// The host defines DIRECT_LOADS where the card can load into local memory without passing through registers,
// as CUDA can from Ampere on. More groups then fit on a multiprocessor.
#include "lib/cuts.cl"
#include "lib/strip.cl"

#define TILE_PACKS (WG_SIZE * PACKS)
#define CELL(pack) ((pack) + (PACKS % 2 ? 0 : (pack) / PACKS)) // runs start an odd number of cells apart
#define CELL_OF_TURN(turn) CELL(MIRROR((turn)*WG_SIZE + LOCAL_ID, TILE_PACKS))
#define OWN_CELL(turn) (LOCAL_ID * CELL(PACKS) + (turn))
#define TILE_IN_MEMORY MIRROR(GROUP_ID, GROUP_COUNT)

// Gates are kept apart, so that what is contiguous in global memory is contiguous here.
typedef struct {
    uint4 elements[CELL(TILE_PACKS)];
#if TAKES_GATES
    uint4 gates[CELL(TILE_PACKS)];
#endif
} cells_t;

FUNCTION pack_t read_cell(LOCAL const cells_t *cells, uint cell)
{
    pack_t pack = blank_pack();
    pack.words = cells->elements[cell];
#if TAKES_GATES
    uint4 gates = cells->gates[cell];
    pack.word[4] = gates.x, pack.word[5] = gates.y, pack.word[6] = gates.z, pack.word[7] = gates.w;
#endif
    return pack;
}

// Element number `i` of this work-item's, in the order of the scan.
FUNCTION item_t own_item(LOCAL const cells_t *cells, uint i)
{
    return item_in(read_cell(cells, OWN_CELL(i / PACK)), MIRROR(i % PACK, PACK));
}

FUNCTION void write_cell(LOCAL cells_t *cells, uint cell, pack_t pack)
{
    cells->elements[cell] = pack.words;
#if TAKES_GATES
    uint4 gates;
    gates.x = pack.word[4], gates.y = pack.word[5], gates.z = pack.word[6], gates.w = pack.word[7];
    cells->gates[cell] = gates;
#endif
}

#if DIRECT_LOADS

FUNCTION void load_directly(LOCAL uint4 *to, GLOBAL const in_t *from)
{
    uint address = (uint)__cvta_generic_to_shared(to);
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" : : "r"(address), "l"(from) : "memory");
}

FUNCTION void start_loads(LOCAL cells_t *cells, GLOBAL const in_t *in, extent_t extent, pack_t *packs)
{
    if (!covers(extent, TILE_IN_MEMORY * TILE_PACKS, TILE_PACKS)) {
        UNROLL_BY_4
        for (uint turn = 0; turn < PACKS; turn++)
            write_cell(cells, CELL_OF_TURN(turn),
                       load_pack(in, extent, pack_in_strip(TILE_IN_MEMORY, LOCAL_ID, turn)));
        return;
    }
    UNROLL
    for (uint turn = 0; turn < PACKS; turn++) {
        ulong place = pack_in_strip(TILE_IN_MEMORY, LOCAL_ID, turn) * PACK;
        load_directly(&cells->elements[CELL_OF_TURN(turn)], in + place);
#if TAKES_GATES
        load_directly(&cells->gates[CELL_OF_TURN(turn)], extent.gates + place);
#endif
    }
}

FUNCTION void finish_loads(LOCAL cells_t *cells, const pack_t *packs)
{
    asm volatile("cp.async.wait_all;" ::: "memory");
}

#else

FUNCTION void start_loads(LOCAL cells_t *cells, GLOBAL const in_t *in, extent_t extent, pack_t *packs)
{
    load_strip(in, extent, TILE_IN_MEMORY, packs);
}

FUNCTION void finish_loads(LOCAL cells_t *cells, const pack_t *packs)
{
    UNROLL
    for (uint turn = 0; turn < PACKS; turn++)
        write_cell(cells, CELL_OF_TURN(turn), packs[turn]);
}

#endif

FUNCTION void store_cells(LOCAL const cells_t *cells, GLOBAL out_t *out, extent_t extent)
{
    if (covers(extent, TILE_IN_MEMORY * TILE_PACKS, TILE_PACKS)) {
        UNROLL
        for (uint turn = 0; turn < PACKS; turn++)
            store_whole_pack(out, pack_in_strip(TILE_IN_MEMORY, LOCAL_ID, turn),
                             read_cell(cells, CELL_OF_TURN(turn)));
        return;
    }
    NO_UNROLL
    for (uint turn = 0; turn < PACKS; turn++)
        store_ragged_pack(out, extent, pack_in_strip(TILE_IN_MEMORY, LOCAL_ID, turn),
                          read_cell(cells, CELL_OF_TURN(turn)));
}

FUNCTION LOCAL out_t *output_in_cells(LOCAL cells_t *cells, uint place)
{
    return (LOCAL out_t *)&cells->elements[CELL(place / PACK)] + MIRROR(place % PACK, PACK);
}
