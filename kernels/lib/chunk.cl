// A chunk is what a core of a CPU takes at a time: ITEMS consecutive elements. A work-group is one work-item.
// An operator with a vector form takes 16 elements at a step, and any other takes one.
#include "lib/value.cl"
#if HAS_VECTOR_FORM
#include "lib/vector.cl"
#endif

// One chain through a whole chunk would lose a float's digits, so it starts again after this many elements.
#define CHUNK_RUN 128u

// The length of chunk number `chunk`, each of ITEMS elements but the last.
FUNCTION uint chunk_length(ulong chunk, ulong n)
{
    return (uint)min((ulong)ITEMS, n - chunk * ITEMS);
}

FUNCTION state_t chunk_total(GLOBAL const in_t *in AND_GATES(GLOBAL const in_t *gates), ulong n, ulong chunk)
{
    uint count = chunk_length(chunk, n), done = 0;
    state_t total = identity();
    in += chunk * ITEMS;
#if HAS_VECTOR_FORM && COMMUTATIVE
    // Two accumulators, so that one addition need not wait for the last.
    vector_t even = (vector_t)IDENTITY, odd = even;
    for (; done + 32 <= count; done += 32) {
        prefetch_vector(in + done, PREFETCH_BYTES);
        prefetch_vector(in + done + 16, PREFETCH_BYTES);
        even = combine_vectors(even, VECTOR_AT(in + done));
        odd = combine_vectors(odd, VECTOR_AT(in + done + 16));
    }
    total = scan_vector(combine_vectors(even, odd)).sf;
#endif
#if HAS_VECTOR_FORM
    for (; done < count; done++)
        total = combine(total, lift(in[done], (long)(chunk * ITEMS + done)));
#else
    while (done < count) {
        state_t run = identity();
        for (uint end = min(count, done + CHUNK_RUN); done < end; done++)
            run = combine(run, LIFT(in[done], gates[chunk * ITEMS + done], (long)(chunk * ITEMS + done)));
        total = combine(total, run);
    }
#endif
    return total;
}
