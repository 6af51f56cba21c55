// SIMD for CPUs, where a work-group is one work-item that runs through a contiguous chunk. OpenCL only.
#include "core/prefix.cl"
#include "segmented/bounds.cl"

#define PASTE(a, b) a##b
#define VECTOR_OF(type) PASTE(type, 16)
typedef VECTOR_OF(VALUE_TYPE) vector_t;

FUNCTION vector_t combine_vectors(vector_t earlier, vector_t later)
{
    return COMBINE(earlier, later);
}

// Moves the elements up by one place, and lets the identity in at the bottom.
#define SHIFT_1(v) (vector_t)(IDENTITY, (v).s012, (v).s3456, (v).s789abcde)

// Sklansky's scan, as in warp.cl: the upper half of each run of 2, 4, 8 and 16 takes in the lower's total.
FUNCTION vector_t scan_vector(vector_t v)
{
    const vector_t none = (vector_t)IDENTITY;
    v = combine_vectors((vector_t)(none.s0, v.s0, none.s0, v.s2, none.s0, v.s4, none.s0, v.s6, none.s0, v.s8,
                                   none.s0, v.sa, none.s0, v.sc, none.s0, v.se),
                        v);
    v = combine_vectors((vector_t)(none.s01, v.s11, none.s01, v.s55, none.s01, v.s99, none.s01, v.sdd), v);
    v = combine_vectors((vector_t)(none.s0123, v.s3333, none.s0123, v.sbbbb), v);
    return combine_vectors((vector_t)(none.lo, v.s77777777), v);
}

FUNCTION vector_t add_carry_to_vector(carry_t carry, vector_t own)
{
    vector_t sum = combine_vectors((vector_t)carry.in, own);
    return HELD(sum, own, carry);
}

// A runtime's vload16 may load element by element. This is one unaligned access.
typedef struct __attribute__((packed)) {
    vector_t vector;
} unaligned_t;

#define VECTOR_AT(pointer) (((GLOBAL unaligned_t *)(pointer))->vector)

// The hardware's own prefetcher stops at each page, and keeps too few reads in flight to fill the bus.
#define PREFETCH_BYTES 8192

// Asks for a vector to be brought into L2. It never faults, so it may point past the array.
FUNCTION void prefetch_vector(GLOBAL const void *place, ulong bytes_ahead)
{
#if HAS_CPU_BUILTINS
    for (uint byte = 0; byte < sizeof(vector_t); byte += 64)
        __builtin_prefetch((const void *)((size_t)place + bytes_ahead + byte), 0, 2);
#endif
}

// The 16 elements from a place on, in the order of the scan. The array points to the first in that order.
#define VECTOR_PLACE(array, place) ((array) + DIRECTION * (long)((place) + (REVERSE ? 15 : 0)))
#define IN_ORDER(vector) (REVERSE ? (vector).sfedcba9876543210 : (vector))

FUNCTION vector_t load_vector(inputs_t in, ulong place, ulong bytes_ahead)
{
    prefetch_vector(VECTOR_PLACE(in.values, place), DIRECTION * bytes_ahead);
    vector_t vector = VECTOR_AT(VECTOR_PLACE(in.values, place));
    return IN_ORDER(vector);
}

// The elements of `later` from number `first` on, and those of `earlier` before it.
FUNCTION vector_t splice(vector_t earlier, vector_t later, ulong first)
{
    typedef VECTOR_OF(BITS_TYPE) numbers_t;
    numbers_t numbers = (numbers_t)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    return select(earlier, later, numbers >= (numbers_t)(BITS_TYPE)first);
}

// With STREAM, an aligned vector is written past the cache, which saves reading what it replaces.
// Such stores need finish_streaming before the kernel ends.
FUNCTION void store_vector(GLOBAL value_t *place, vector_t vector)
{
#if HAS_CPU_BUILTINS && STREAM
    if ((size_t)place % sizeof(vector_t) == 0) {
        __builtin_nontemporal_store(vector, (GLOBAL vector_t *)place);
        return;
    }
#endif
    VECTOR_AT(place) = vector;
}

FUNCTION void finish_streaming(void)
{
#if HAS_CPU_BUILTINS && STREAM
    __sync_synchronize();
#endif
}
