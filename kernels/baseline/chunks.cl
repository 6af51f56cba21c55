// The ceilings on a CPU: the least that a scan (copy) and a reduction (read) can do with memory.
// The element is a byte, and a work-group is one work-item that moves a contiguous chunk.
#include "lib/vector.cl"

typedef struct __attribute__((packed)) {
    uint16 words;
} line_t;

KERNEL copy(ARRAY(const value_t, in), ARRAY(value_t, out), ulong n)
{
    in += in_offset + GROUP_ID * ITEMS;
    out += out_offset + GROUP_ID * ITEMS;
    uint count = chunk_length(GROUP_ID, n), done = 0;
    for (; done + sizeof(line_t) <= count; done += sizeof(line_t))
        ((GLOBAL line_t *)(out + done))->words = ((GLOBAL const line_t *)(in + done))->words;
    for (; done < count; done++)
        out[done] = in[done];
}

// Each group writes the sum of the aligned 32-bit words that it read, which proves that it read them.
KERNEL read(ARRAY(const value_t, in), ARRAY(uint, checksums), ulong n)
{
    SEEK(checksums);
    ulong place = in_offset + GROUP_ID * ITEMS, end = place + chunk_length(GROUP_ID, n);
    uint sum = 0;
    uint16 sums = 0;
    for (; place < end && place % 4 != 0; place++)
        sum += (uint)in[place] << (place % 4 * 8);
    for (; place + sizeof(line_t) <= end; place += sizeof(line_t))
        sums += ((GLOBAL const line_t *)(in + place))->words;
    for (; place < end; place++)
        sum += (uint)in[place] << (place % 4 * 8);
    uint4 quarters = sums.s0123 + sums.s4567 + sums.s89ab + sums.scdef;
    checksums[GROUP_ID] = sum + quarters.x + quarters.y + quarters.z + quarters.w;
}
