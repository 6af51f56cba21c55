// Stores of 16 bytes for an output whose packs (pack.cl) do not start at its own boundaries.
#include "core/pack.cl"

// The 16 bytes of outputs that start so far into two packs, modulo 16.
FUNCTION uint4 cut_across(uint4 low, uint4 high, uint bytes)
{
    uint words[8] = {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
    UNROLL_ALL
    for (uint i = 0; i < 6; i++)
        words[i] = bytes & 8 ? words[i + 2] : words[i];
    UNROLL_ALL
    for (uint i = 0; i < 5; i++)
        words[i] = OUT_BYTES <= 4 && bytes & 4 ? words[i + 1] : words[i];
    UNROLL_ALL
    for (uint i = 0; i < 4; i++)
        words[i] = (uint)(((ulong)words[i + 1] << 32 | words[i]) >> (OUT_BYTES < 4 ? bytes % 4 * 8 : 0));
    low.x = words[0], low.y = words[1], low.z = words[2], low.w = words[3];
    return low;
}

// Stores the end of the pack before number `index`, and the start of that. Of a row of packs, this leaves
// some of the first and the last, which store_whole_pack can add.
FUNCTION void store_across(GLOBAL out_t *out, ulong index, pack_t before, pack_t pack)
{
    uint bytes = (0 - (uint)(ulong)out) % 16;
    GLOBAL uint4 *to = (GLOBAL uint4 *)((GLOBAL uchar *)out + bytes) + IN_MEMORY(index - 1, 2);
#if MIRRORED
    uint4 cut = cut_across(pack.words, before.words, bytes);
#else
    uint4 cut = cut_across(before.words, pack.words, bytes);
#endif
#if PTX_LEVEL // whose compiler would store each word on its own
    asm volatile("st.global.v4.u32 [%0], {%1, %2, %3, %4};"
                 :
                 : "l"(to), "r"(cut.x), "r"(cut.y), "r"(cut.z), "r"(cut.w)
                 : "memory");
#else
    *to = cut;
#endif
}
