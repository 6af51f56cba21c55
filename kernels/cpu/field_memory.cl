// How a CPU loads and stores 16 elements at a time.
#include "cpu/field.cl"
#include "segmented/bounds.cl"

typedef VECTOR_OF(IN_TYPE) in_vector_t;
typedef VECTOR_OF(OUT_TYPE) out_vector_t;

// A runtime's vload16 may load element by element. Each of these is one unaligned access.
typedef struct __attribute__((packed)) {
    in_vector_t vector;
} unaligned_in_t;

typedef struct __attribute__((packed)) {
    out_vector_t vector;
} unaligned_out_t;

#define VECTOR_AT(pointer) (((GLOBAL const unaligned_in_t *)(pointer))->vector)

// The hardware's own prefetcher stops at each page, and keeps too few reads in flight to fill the bus.
#define PREFETCH_BYTES 8192

// Asks for a vector to be brought into L2. It never faults, so it may point past the array.
FUNCTION void prefetch_vector(GLOBAL const void *place, ulong bytes_ahead)
{
#if HAS_CPU_BUILTINS
    for (uint byte = 0; byte < sizeof(in_vector_t); byte += 64)
        __builtin_prefetch((const void *)((size_t)place + bytes_ahead + byte), 0, 2);
#endif
}

// The 16 elements from a place on, in the order of the scan. The array points to the first in that order.
#define VECTOR_PLACE(array, place) ((array) + DIRECTION * (long)((place) + (REVERSE ? 15 : 0)))
#define IN_ORDER(vector) (REVERSE ? (vector).sfedcba9876543210 : (vector))

FUNCTION field_t load_field(GLOBAL const in_t *array, ulong place, ulong bytes_ahead)
{
    array = VECTOR_PLACE(array, place);
    prefetch_vector(array, DIRECTION * bytes_ahead);
    union {
        in_vector_t vector;
        in_t each[16];
    } from = {VECTOR_AT(array)};
    lanes_t to;
    FOR_LANES_BY_16 (i, 16)
        to.each[i] = (VALUE_TYPE)SEEN(from.each[i]);
    return IN_ORDER(to.field);
}

typedef struct {
    field_t values, gates;
} items_t;

FUNCTION items_t load_items(inputs_t in, ulong place, ulong bytes_ahead)
{
    items_t items = {load_field(in.values, place, bytes_ahead)
                         AND_GATES(load_field(in.gates, place, bytes_ahead))};
    return items;
}

FUNCTION out_vector_t round_field(field_t values)
{
    union {
        out_vector_t vector;
        out_t each[16];
    } to;
    lanes_t from = {values};
#if OUT_IS_HALF
    FOR_LANES_BY_16 (i, 16)
        to.each[i] = ROUND((float)from.each[i]);
#else
    FOR_EACH (i, 16)
        to.each[i] = (out_t)from.each[i];
#endif
    return to.vector;
}

// With STREAM, an aligned vector is written past the cache, which saves reading what it replaces. In place,
// that has been read already. Such stores need finish_streaming before the kernel ends.
FUNCTION void store_vector(GLOBAL out_t *place, out_vector_t vector, bool in_place)
{
#if HAS_CPU_BUILTINS && STREAM
    if (!in_place && (size_t)place % sizeof(out_vector_t) == 0) {
        __builtin_nontemporal_store(vector, (GLOBAL out_vector_t *)place);
        return;
    }
#endif
    ((GLOBAL unaligned_out_t *)place)->vector = vector;
}

FUNCTION void store_field(GLOBAL out_t *array, ulong place, field_t values, bool in_place)
{
    store_vector(VECTOR_PLACE(array, place), round_field(IN_ORDER(values)), in_place);
}

FUNCTION void finish_streaming(void)
{
#if HAS_CPU_BUILTINS && STREAM
    __sync_synchronize();
#endif
}
