// SIMD for CPUs, where a work-group is one work-item that runs through a contiguous chunk. OpenCL only.
#include "lib/value.cl"

#define PASTE(a, b) a##b
#define VECTOR_OF(type) PASTE(type, 16)
typedef VECTOR_OF(VALUE_TYPE) vector_t;

FUNCTION vector_t combine_vectors(vector_t earlier, vector_t later)
{
    return COMBINE(earlier, later);
}

// Moves the elements up by `distance` places, and lets the identity in at the bottom.
#define SHIFT_1(v) (vector_t)(IDENTITY, (v).s012, (v).s3456, (v).s789abcde)
#define SHIFT_2(v) (vector_t)(IDENTITY, IDENTITY, (v).s01, (v).s2345, (v).s6789abcd)
#define SHIFT_4(v) (vector_t)(((vector_t)IDENTITY).s0123, (v).s0123, (v).s456789ab)
#define SHIFT_8(v) (vector_t)(((vector_t)IDENTITY).lo, (v).lo)

FUNCTION vector_t scan_vector(vector_t v)
{
    v = combine_vectors(SHIFT_1(v), v);
    v = combine_vectors(SHIFT_2(v), v);
    v = combine_vectors(SHIFT_4(v), v);
    return combine_vectors(SHIFT_8(v), v);
}

// A runtime's vload16 may load element by element. This is one unaligned access.
typedef struct __attribute__((packed)) {
    vector_t vector;
} unaligned_t;

#define VECTOR_AT(pointer) (((GLOBAL unaligned_t *)(pointer))->vector)

FUNCTION value_t chunk_total(GLOBAL const value_t *in, uint count)
{
    uint done = 0;
    value_t total = IDENTITY;
    if (COMMUTATIVE) {
        // Two accumulators, so that one addition need not wait for the last.
        vector_t even = (vector_t)IDENTITY, odd = even;
        for (; done + 32 <= count; done += 32) {
            even = combine_vectors(even, VECTOR_AT(in + done));
            odd = combine_vectors(odd, VECTOR_AT(in + done + 16));
        }
        total = scan_vector(combine_vectors(even, odd)).sf;
    }
    for (; done < count; done++)
        total = combine(total, in[done]);
    return total;
}

// The length of chunk number `chunk`, each of ITEMS elements but the last.
FUNCTION uint chunk_length(ulong chunk, ulong n)
{
    return (uint)min((ulong)ITEMS, n - chunk * ITEMS);
}
