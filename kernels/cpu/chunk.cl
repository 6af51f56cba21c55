// A chunk is what a core of a CPU takes at a time: ITEMS consecutive elements. A work-group is one work-item.
// Most built-in operators take 16 elements at a step, and a user's takes one.
#include "cpu/chain.cl"
#include "cpu/lanes.cl"
#include "segmented/bounds.cl"

#define APPENDS_VECTORS (APPENDS && HAS_CPU_BUILTINS)
#define TAKES_VECTORS (HAS_VECTOR_FORM || APPENDS_VECTORS)
#if TAKES_VECTORS // A file is included where it is first named, so what the next three share comes here.
#include "cpu/linear.cl"
#include "cpu/vector_run.cl"
#endif
#if APPENDS_VECTORS
#include "cpu/append_vectors.cl"
#elif HAS_VECTOR_FORM && OP_LOGADDEXP
#include "cpu/logaddexp.cl"
#elif HAS_VECTOR_FORM
#include "cpu/vector.cl"
#elif OP_ARGMIN || OP_ARGMAX
#include "cpu/index.cl"
#endif

// The scan of a float sum needs a chunk's total in the order in which it adds (prefix.cl).
#define TOTALS_IN_ORDER (FLOAT_SUM && !REDUCES)

// Whether vectors may load the `count` places before a span's end, and mask those before it. They must not
// reach into a chunk that another core is scanning, nor past the last row's gap, as an empty span's might.
FUNCTION bool may_reach_back(ulong place, ulong end, uint count)
{
#if PITCHED
    if (place == end)
        return false;
#endif
    return end >= count && ITEMS >= count;
}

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
    vector_run_t run = {.in = in, .place = place, .bytes_ahead = PREFETCH_BYTES, .count = length / 16};
    if (run.count >= 2 && draft_vectors(run, &drafts)) { // fewer do not pay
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
        total += scan_field(FROM_LANE(skipped) ? load_vector(in, place) : 0, 0).sf;
        for (place += 16; place + 16 <= end; place += 16)
            total += scan_field(load_vector(in, place), 0).sf;
    }
#elif HAS_VECTOR_FORM && COMMUTATIVE
    if (may_reach_back(place, end, 16))
        return total_of_vectors(in, place, end);
#elif OP_ARGMIN || OP_ARGMAX
    for (; place + CHUNK_RUN <= end; place += CHUNK_RUN)
        if (has_winner(total, in, place))
            total = take_best(total, in, segment, place, CHUNK_RUN, 0);
    uint count = (uint)(end - place + 15) / 16 * 16;
    if (place + 6 <= end && may_reach_back(place, end, count)) // fewer do not pay
        return take_best(total, in, segment, end - count, count, (uint)(place + count - end));
    return take_each(total, in, 0, segment, place, end);
#endif
    for (uint length; place < end; place += length) {
        length = (uint)(end_of_chunk_run(place, end) - place);
        total = combine(total, total_of_run(in, segment, place, length));
    }
    return total;
}
