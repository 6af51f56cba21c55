// Loads and stores of up to 16 bytes, the widest that a GPU lane can make, on arrays of any length and
// alignment. A pack is PACK consecutive elements: 16 bytes of the input or the output, whichever is wider.
//
// Packs are counted from the boundary at or before the first element. The places in the first and last pack
// that are outside the array count as the identity, and are never touched in memory.
// The host defines PACK, and PACKS, the packs per work-item. With MIRRORED, places and packs are counted down
// from the array's end, so that a kernel which goes forward scans in reverse.
#include "core/prefix.cl"

#if MIRRORED
#define IN_MEMORY(place, count) (-(long)(place) - (long)(count)) // where so many elements start
#define IN_PACK(i) (PACK - 1 - (i))
#else
#define IN_MEMORY(place, count) (place)
#define IN_PACK(i) (i)
#endif

// Given an array of narrow elements, compilers keep each in a register of its own. Shifts leave them packed.
// Gates take a second 16 bytes, laid out as the first.
#define PACK_WORDS (TAKES_GATES ? 8 : 4)

typedef union {
    uint4 words;
    uint word[PACK_WORDS];
    ulong wide[PACK_WORDS / 2];
} pack_t;

#define GATE(i) (16 / IN_BYTES + (i)) // where element i's gate lies in a pack

FUNCTION ulong bits_at(pack_t pack, uint i, uint bytes)
{
    return bytes == 8 ? pack.wide[i] : pack.word[i * bytes / 4] >> (i * bytes % 4 * 8);
}

FUNCTION void set_bits(pack_t *pack, uint i, uint bytes, ulong bits)
{
    uint shift = i * bytes % 4 * 8, mask = bytes < 4 ? (1u << 8 * bytes) - 1 : ~0u;
    if (bytes == 8)
        pack->wide[i] = bits;
    else
        pack->word[i * bytes / 4] = (pack->word[i * bytes / 4] & ~(mask << shift)) | ((uint)bits & mask)
                                                                                         << shift;
}

typedef union {
    in_t in;
    out_t out;
    IN_BITS_TYPE in_bits;
    OUT_BITS_TYPE out_bits;
} element_t;

FUNCTION in_t input_at(pack_t pack, uint i)
{
    element_t element;
    element.in_bits = (IN_BITS_TYPE)bits_at(pack, IN_PACK(i), IN_BYTES);
    return element.in;
}

FUNCTION void set_input(pack_t *pack, uint i, in_t value)
{
    element_t element;
    element.in = value;
    set_bits(pack, IN_PACK(i), IN_BYTES, element.in_bits);
}

FUNCTION out_t output_at(pack_t pack, uint i)
{
    element_t element;
    element.out_bits = (OUT_BITS_TYPE)bits_at(pack, IN_PACK(i), OUT_BYTES);
    return element.out;
}

FUNCTION OUT_BITS_TYPE bits_of_output(out_t value)
{
    element_t element;
    element.out = value;
    return element.out_bits;
}

FUNCTION void set_output(pack_t *pack, uint i, out_t value)
{
    set_bits(pack, IN_PACK(i), OUT_BYTES, bits_of_output(value));
}

// The array is elements [first, end), counted from the boundary at or before it.
typedef struct {
    uint first;
    ulong end;
#if TAKES_GATES
    GLOBAL const in_t *gates; // moved back by `first`, so that they are indexed as the input is
#endif
} extent_t;

// As SEEK, but stopping at the boundary.
#define SEEK_PACKS(name) ((name) += name##_offset / (PACK * sizeof *(name)) * PACK)

// The host defines SKEWED for an output or gates that are not as far from their boundary as the input is.
// Their packs are then counted as the input's are, and moved element by element.
#if MIRRORED
#define SEEK_PLACES(name, extent) (SEEK(name), (name) += (extent).end)
#elif SKEWED
#define SEEK_PLACES(name, extent) (SEEK(name), (name) -= (extent).first)
#else
#define SEEK_PLACES(name, extent) SEEK_PACKS(name)
#endif

#define FIRST_PLACE(name, n) ((uint)IN_MEMORY(name##_offset / IN_BYTES, n) % PACK)
#define EXTENT_OF(name, n) \
    make_extent(FIRST_PLACE(name, n), n AND_GATES(gates + gates_offset / IN_BYTES - FIRST_PLACE(name, n)))

FUNCTION extent_t make_extent(uint first, ulong n AND_GATES(GLOBAL const in_t *gates))
{
    extent_t extent = {first, first + n AND_GATES(gates)};
    return extent;
}

FUNCTION bool is_inside(extent_t extent, ulong place)
{
    return place >= extent.first && place < extent.end;
}

// Whether all of `count` packs from `pack` lie inside the array.
FUNCTION bool covers(extent_t extent, ulong pack, uint count)
{
    return pack * PACK >= extent.first && (pack + count) * PACK <= extent.end;
}

FUNCTION pack_t blank_pack(void)
{
    pack_t pack;
    pack.words.x = pack.words.y = pack.words.z = pack.words.w = 0;
#if TAKES_GATES
    pack.wide[2] = pack.wide[3] = 0;
#endif
    return pack;
}

// What stands for the input outside the array.
FUNCTION pack_t padding_pack(void)
{
    pack_t pack = blank_pack();
#ifdef NEUTRAL_INPUT
    UNROLL
    for (uint i = 0; i < PACK; i++)
        set_input(&pack, i, NEUTRAL_INPUT);
#endif
    return pack;
}

// One access of so many bytes, in any kind of memory.
#define READ_PACK(pack, space, place, bytes)                           \
    ((bytes) == 16  ? (void)((pack).words = *(space uint4 *)(place))   \
     : (bytes) == 8 ? (void)((pack).wide[0] = *(space ulong *)(place)) \
     : (bytes) == 4 ? (void)((pack).word[0] = *(space uint *)(place))  \
                    : (void)((pack).word[0] = *(space ushort *)(place)))

#define WRITE_PACK(pack, space, place, bytes)                          \
    ((bytes) == 16  ? (void)(*(space uint4 *)(place) = (pack).words)   \
     : (bytes) == 8 ? (void)(*(space ulong *)(place) = (pack).wide[0]) \
     : (bytes) == 4 ? (void)(*(space uint *)(place) = (pack).word[0])  \
                    : (void)(*(space ushort *)(place) = (ushort)(pack).word[0]))

FUNCTION pack_t load_whole_pack(GLOBAL const in_t *in, ulong index)
{
    pack_t pack = blank_pack();
    READ_PACK(pack, GLOBAL const, in + IN_MEMORY(index * PACK, PACK), PACK * IN_BYTES);
    return pack;
}

// With STREAM, the cache is told to drop the data first, since it is read only once.
FUNCTION pack_t stream_whole_pack(GLOBAL const in_t *in, ulong index)
{
#if PTX_LEVEL && STREAM && PACK * IN_BYTES == 16
    uint x, y, z, w;
    asm volatile("ld.global.cs.v4.u32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(x), "=r"(y), "=r"(z), "=r"(w)
                 : "l"(in + IN_MEMORY(index * PACK, PACK)));
    pack_t pack;
    pack.words.x = x, pack.words.y = y, pack.words.z = z, pack.words.w = w;
    return pack;
#else
    return load_whole_pack(in, index);
#endif
}

// Adds its gates to a whole pack of the input.
FUNCTION pack_t with_gates(pack_t pack, extent_t extent, ulong index)
{
#if TAKES_GATES && SKEWED
    UNROLL
    for (uint i = 0; i < PACK; i++)
        set_input(&pack, GATE(i), extent.gates[index * PACK + i]);
#elif TAKES_GATES
    pack_t gates = stream_whole_pack(extent.gates, index);
    UNROLL
    for (uint i = 0; i < 4; i++)
        pack.word[4 + i] = gates.word[i];
#endif
    return pack;
}

FUNCTION void store_whole_pack(GLOBAL out_t *out, ulong index, pack_t pack)
{
#if SKEWED
    UNROLL
    for (uint i = 0; i < PACK; i++)
        out[IN_MEMORY(index * PACK + i, 1)] = output_at(pack, i);
#else
    WRITE_PACK(pack, GLOBAL, out + IN_MEMORY(index * PACK, PACK), PACK * OUT_BYTES);
#endif
}

// A partial pack may reach outside the array, so it is moved element by element.
FUNCTION pack_t load_partial_pack(GLOBAL const in_t *in, extent_t extent, ulong index)
{
    pack_t pack = padding_pack();
    UNROLL
    for (uint i = 0; i < PACK; i++) {
        if (is_inside(extent, index * PACK + i)) {
            set_input(&pack, i, in[IN_MEMORY(index * PACK + i, 1)]);
#if TAKES_GATES
            set_input(&pack, GATE(i), extent.gates[index * PACK + i]);
#endif
        }
    }
    return pack;
}

FUNCTION void store_partial_pack(GLOBAL out_t *out, extent_t extent, ulong index, pack_t pack)
{
    UNROLL
    for (uint i = 0; i < PACK; i++)
        if (is_inside(extent, index * PACK + i))
            out[IN_MEMORY(index * PACK + i, 1)] = output_at(pack, i);
}

FUNCTION pack_t load_pack(GLOBAL const in_t *in, extent_t extent, ulong index)
{
    return covers(extent, index, 1) ? with_gates(load_whole_pack(in, index), extent, index)
                                    : load_partial_pack(in, extent, index);
}

FUNCTION item_t item_in(pack_t pack, uint i)
{
    item_t item = {input_at(pack, i) AND_GATES(input_at(pack, GATE(i)))};
    return item;
}
