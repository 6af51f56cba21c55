// A digest of a range of bytes, by which the host knows an output that it has verified without reading it
// back. Each word is scrambled with its place, and the results are added, so the order does not matter.
#include "core/portability.cl"

// One-to-one in `word`, so a change to any single word changes the digest.
FUNCTION uint scramble(uint word, uint place)
{
    uint bits = (word + place * 0x9e3779b9u) * 0x85ebca6bu;
    bits = (bits ^ (bits >> 15)) * 0xc2b2ae35u;
    return bits ^ (bits >> 13);
}

// Each work-group takes `share` aligned words, and writes one sum. The first takes the loose bytes too.
KERNEL digest(ARRAY(const uint, words), ARRAY(uint, sums), ulong bytes, ulong share)
{
    SHARED uint partial[WG_SIZE];
    SEEK(sums);
    ulong begin = words_offset, end = begin + bytes;
    ulong first = divide_up(begin, 4) + GROUP_ID * share, last = min(first + share, end / 4);
    uint sum = 0;
#pragma unroll 4
    for (ulong i = first + LOCAL_ID; i < last && WG_SIZE > 1; i += WG_SIZE)
        sum += scramble(words[i], (uint)i);
    for (ulong i = first; i < last && WG_SIZE == 1; i++) // as a CPU's compiler can vectorise it
        sum += scramble(words[i], (uint)i);
    partial[LOCAL_ID] = sum;
    GROUP_BARRIER();
    if (LOCAL_ID == 0) {
        for (uint i = 1; i < WG_SIZE; i++)
            sum += partial[i];
        GLOBAL const uchar *loose = (GLOBAL const uchar *)words;
        for (uint i = 0; GROUP_ID == 0 && i < 3 && i < bytes; i++)
            sum += scramble(loose[begin + i] | (uint)loose[end - 1 - i] << 8, ~i);
        sums[GROUP_ID] = sum;
    }
}
