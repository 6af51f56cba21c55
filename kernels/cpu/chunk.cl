// A chunk is what a core of a CPU takes at a time: ITEMS consecutive elements. A work-group is one work-item.
// An operator with a vector form takes 16 elements at a step, and any other takes one.
#include "core/prefix.cl"
#include "cpu/lanes.cl"
#include "segmented/bounds.cl"

// One chain through a whole chunk would lose a float's digits, so it starts again after this many elements.
#define CHUNK_RUN 128u

#define APPENDS_VECTORS (APPENDS && HAS_CPU_BUILTINS && VALUE_BYTES == 4)
#if HAS_VECTOR_FORM || APPENDS_VECTORS
#include "cpu/field_memory.cl"
#endif
#if HAS_VECTOR_FORM
#include "cpu/vector.cl"
#elif APPENDS_VECTORS
#include "cpu/append_vectors.cl"
#elif OP_ARGMIN || OP_ARGMAX
#include "cpu/index.cl"
#endif

// The scan of a float sum needs a chunk's total in the order in which it adds (prefix.cl).
#define TOTALS_IN_ORDER (FLOAT_SUM && !REDUCES)

// The length of chunk number `chunk`, each of ITEMS elements but the last.
FUNCTION uint chunk_length(ulong chunk, ulong n)
{
    return (uint)min((ulong)ITEMS, n - chunk * ITEMS);
}

// Where the run that holds `place` ends, or `end` if that comes first.
FUNCTION ulong end_of_chunk_run(ulong place, ulong end)
{
    return min(end, place + CHUNK_RUN - place % ITEMS % CHUNK_RUN);
}

FUNCTION state_t total_of_run(inputs_t in, range_t segment, ulong place, uint length)
{
#if APPENDS_VECTORS
    vector_drafts_t drafts;
    if (draft_vectors(in, place, length / 16, &drafts)) {
        for (ulong next = place + length / 16 * 16; next < place + length; next++)
            drafts.last = draft_item(drafts.last, item_at(in, DIRECTION * (long)next), 0);
        if (is_sound(drafts.last))
            return state_of_draft(drafts.last);
    }
#endif
    return run_total(inputs_from(in, DIRECTION * (long)place), DIRECTION, length, index_in(segment, place),
                     DIRECTION);
}

// The total of a segment's places [place, end), which lie in one chunk. With TOTALS_IN_ORDER, `end` must be
// the chunk's. `in` points to the array's first element in the order of the scan.
FUNCTION state_t span_total(inputs_t in, range_t segment, ulong place, ulong end)
{
    state_t total = identity();
#if HAS_VECTOR_FORM && TOTALS_IN_ORDER
    ulong skipped = place % ITEMS % 16; // the scan keeps to whole, aligned vectors
    if (place - skipped + 16 <= end) {
        place -= skipped;
        vector_t first = splice(splat(identity()), load_vector(in, place, PREFETCH_BYTES), skipped);
        total += last_of(scan_vector(first, 0));
        for (place += 16; place + 16 <= end; place += 16)
            total += last_of(scan_vector(load_vector(in, place, PREFETCH_BYTES), 0));
    }
#elif HAS_VECTOR_FORM && COMMUTATIVE
    if (place + 16 <= end) {
        vector_t even = splat(identity()), odd = even; // so that one addition need not wait for the last
        for (; place + 32 <= end; place += 32) {
            even = combine_vectors(even, load_vector(in, place, PREFETCH_BYTES));
            odd = combine_vectors(odd, load_vector(in, place + 16, PREFETCH_BYTES));
        }
        if (place + 16 <= end) {
            even = combine_vectors(even, load_vector(in, place, PREFETCH_BYTES));
            place += 16;
        }
        if (place < end)
            odd = combine_vectors(
                odd, splice(splat(identity()), load_vector(in, end - 16, PREFETCH_BYTES), place + 16 - end));
        return vector_total(combine_vectors(even, odd));
    }
#elif OP_ARGMIN || OP_ARGMAX
    for (; place + CHUNK_RUN <= end; place += CHUNK_RUN)
        total = take_best(total, in, segment, place);
    return take_each(total, in, 0, segment, place, end);
#endif
    for (uint length; place < end; place += length) {
        length = (uint)(end_of_chunk_run(place, end) - place);
        total = combine(total, total_of_run(in, segment, place, length));
    }
    return total;
}
