// Quick ways for argmin and argmax (operators/index.cl), within one segment.
#include "cpu/lanes.cl"
#include "segmented/bounds.cl"

// Takes into a segment's total the `count` places before `end`, but for the first `skipped`. The count is
// known when this is compiled. Their best rank is a loop that compilers vectorize, and only if it can win is
// it searched for.
FUNCTION state_t take_best(state_t total, inputs_t in, range_t segment, ulong end, uint count, uint skipped)
{
    ulong lowest = REVERSE ? end - 1 : end - count; // in memory
    GLOBAL const in_t *values = in.values + DIRECTION * (long)lowest;
    rank_t best = 0;
    FOR_EACH_LANE (i, count) {
        rank_t rank = rank_of(SEEN(values[i]));
        rank = MIRROR(i, count) >= skipped ? rank : 0;
        best = best > rank ? best : rank;
    }
    if (count == CHUNK_RUN &&
        (best < total.rank || (best == total.rank && index_of(total) < (ulong)index_in(segment, lowest))))
        return total;
    uint first = count;
    FOR_EACH_LANE (i, count) {
        uint found = (rank_of(SEEN(values[i])) == best) & (MIRROR(i, count) >= skipped) ? i : count;
        first = found < first ? found : first;
    }
    return combine(total, ranked_at(best, (ulong)index_in(segment, lowest) + first));
}

// Takes places [place, end) into the total of those before them, and stores their scan if there is an `out`.
// The direction settles a tie, so no indices are compared. The first place replaces the identity in any case.
// A loop over whole states, as in panel.cl, takes about twice as long.
FUNCTION state_t take_each(state_t total, inputs_t in, GLOBAL out_t *out, range_t segment, ulong place,
                           ulong end)
{
    ulong index = index_of(total);
    ulong best = index == index_of(identity()) ? (ulong)index_in(segment, place) : index;
    for (; place < end; place++, index = best) {
        rank_t rank = rank_of(SEEN(in.values[DIRECTION * (long)place]));
        best = (REVERSE ? rank >= total.rank : rank > total.rank) ? (ulong)index_in(segment, place) : best;
        total.rank = max(total.rank, rank);
        if (out)
            out[DIRECTION * (long)place] = (out_t)(INCLUSIVE ? best : index);
    }
    return ranked_at(total.rank, index);
}

// The same, for places in one run. Most runs have no new winner.
FUNCTION state_t scan_indices(state_t total, inputs_t in, GLOBAL out_t *out, range_t segment, ulong place,
                              ulong end)
{
    if (end - place < CHUNK_RUN ||
        index_of(take_best(total, in, segment, end, CHUNK_RUN, 0)) != index_of(total))
        return take_each(total, in, out, segment, place, end);
    out += DIRECTION * (long)(REVERSE ? end - 1 : place);
    FOR_EACH_LANE (i, CHUNK_RUN)
        out[i] = finish(total);
    return total;
}
