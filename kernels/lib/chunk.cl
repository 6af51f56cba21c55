// A chunk is what a core of a CPU takes at a time: ITEMS consecutive elements. A work-group is one work-item.
// An operator with a vector form takes 16 elements at a step, and any other takes one.
#include "lib/item.cl"
#include "lib/prefix.cl"
#if HAS_VECTOR_FORM
#include "lib/vector.cl"
#endif

// One chain through a whole chunk would lose a float's digits, so it starts again after this many elements.
#define CHUNK_RUN 128u

// The scan of a float sum needs a chunk's total in the order in which it adds (prefix.cl).
#define TOTALS_IN_ORDER (FLOAT_SUM && !REDUCES)

// The length of chunk number `chunk`, each of ITEMS elements but the last.
FUNCTION uint chunk_length(ulong chunk, ulong n)
{
    return (uint)min((ulong)ITEMS, n - chunk * ITEMS);
}

// The elements from number `done` in a chunk to the end of their run.
FUNCTION uint left_in_run(uint done)
{
    return CHUNK_RUN - done % CHUNK_RUN;
}

FUNCTION state_t chunk_total(inputs_t in, ulong n, ulong chunk)
{
    uint count = chunk_length(chunk, n), done = 0;
    state_t total = identity();
    in = inputs_from(in, (long)(chunk * ITEMS));
#if HAS_VECTOR_FORM && TOTALS_IN_ORDER
    for (; done + 16 <= count; done += 16) {
        prefetch_vector(in.values + done, PREFETCH_BYTES);
        total += scan_vector(VECTOR_AT(in.values + done)).sf;
    }
#elif HAS_VECTOR_FORM && COMMUTATIVE
    // Two accumulators, so that one addition need not wait for the last.
    vector_t even = (vector_t)IDENTITY, odd = even;
    for (; done + 32 <= count; done += 32) {
        prefetch_vector(in.values + done, PREFETCH_BYTES);
        prefetch_vector(in.values + done + 16, PREFETCH_BYTES);
        even = combine_vectors(even, VECTOR_AT(in.values + done));
        odd = combine_vectors(odd, VECTOR_AT(in.values + done + 16));
    }
    total = scan_vector(combine_vectors(even, odd)).sf;
#endif
    for (uint length; done < count; done += length) {
        length = min(count - done, left_in_run(done));
        total = combine(total, run_total(inputs_from(in, done), 1, length, (long)(chunk * ITEMS + done), 1));
    }
    return total;
}
