// Ways to keep DRAM busy while the groups of a single-pass scan wait for each other. All need PTX.
#include "core/item.cl"

#define SECTOR 32                       // the bytes that a GPU's cache reads and writes as one
#define PER_CACHE_LINE (128 / IN_BYTES) // elements

// Asks for the cache line to be brought into L2.
FUNCTION void prefetch_cache_line(GLOBAL const void *place)
{
#if PTX_LEVEL
    asm volatile("prefetch.global.L2 [%0];" : : "l"(place));
#endif
}

FUNCTION void prefetch_inputs(inputs_t inputs, long place)
{
    prefetch_cache_line(inputs.values + place);
#if TAKES_GATES
    prefetch_cache_line(inputs.gates + place);
#endif
}

// Whether a group prefetches the tile AHEAD places after its own. Those of the FIRST_WAVE load theirs in
// their turn (see stagger), and the last may be short.
#define PREFETCHES(tile, tiles) (AHEAD > 0 && (tile) + AHEAD >= FIRST_WAVE && (tile) + AHEAD + 1 < (tiles))

// The whole group calls this, for `count` elements.
FUNCTION void prefetch_tile(inputs_t first, uint count)
{
    UNROLL
    for (uint i = LOCAL_ID; i < count / PER_CACHE_LINE; i += WG_SIZE)
        prefetch_inputs(first, i * PER_CACHE_LINE);
}

// The FIRST_WAVE of groups all start at once. Their reads would then all end together, and nothing could be
// worked on or written until they had. So with STAGGER, each waits longer than the one before, by about the
// time that DRAM takes to deliver a tile.
FUNCTION void stagger(uint cycles)
{
#if PTX_LEVEL && STAGGER
    uint start, now;
    asm volatile("mov.u32 %0, %%clock;" : "=r"(start));
    do
        asm volatile("mov.u32 %0, %%clock;" : "=r"(now) : : "memory");
    while ((uint)GROUP_ID < FIRST_WAVE && now - start < cycles);
#endif
}

// Ends a branch that only a warp's first lane takes. Under OpenCL, ptxas would otherwise turn the branch into
// predicates and move its stores below hundreds of later instructions, while other groups wait for them.
FUNCTION void keep_in_place(void)
{
#if PTX_LEVEL && !TARGET_CUDA
    asm volatile("bar.warp.sync 1;" : : : "memory");
#endif
}
