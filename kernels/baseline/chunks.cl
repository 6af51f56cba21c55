// The ceilings on a CPU: the least that a scan (copy) and a reduction (read) can do with memory.
// Arrays are counted in bytes and moved as vectors of words. A work-group is one work-item, with ITEMS bytes.
#include "cpu/chunk.cl"

KERNEL copy(ARRAY(const uchar, in), ARRAY(uchar, out), ulong n)
{
    in += in_offset + GROUP_ID * ITEMS;
    out += out_offset + GROUP_ID * ITEMS;
    uint count = chunk_length(GROUP_ID, n), done = 0;
    for (; done < count && (size_t)(out + done) % sizeof(field_t) != 0; done++)
        out[done] = in[done];
    for (; done + sizeof(field_t) <= count; done += sizeof(field_t)) {
        prefetch_vector(in + done, PREFETCH_BYTES);
        store_vector((GLOBAL value_t *)(out + done), VECTOR_AT(in + done), false);
    }
    for (; done < count; done++)
        out[done] = in[done];
    finish_streaming();
}

// Each group writes the sum of the aligned 32-bit words that it read, which proves that it read them.
KERNEL read(ARRAY(const uchar, in), ARRAY(uint, checksums), ulong n)
{
    SEEK(checksums);
    ulong place = in_offset + GROUP_ID * ITEMS, end = place + chunk_length(GROUP_ID, n);
    uint sum = 0;
    field_t sums = 0;
    for (; place < end && place % 4 != 0; place++)
        sum += (uint)in[place] << (place % 4 * 8);
    for (; place + sizeof(field_t) <= end; place += sizeof(field_t)) {
        prefetch_vector(in + place, PREFETCH_BYTES);
        sums += VECTOR_AT(in + place);
    }
    for (; place < end; place++)
        sum += (uint)in[place] << (place % 4 * 8);
    checksums[GROUP_ID] = sum + total_of_field(sums);
}
