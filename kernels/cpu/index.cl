// Quick ways for argmin and argmax (operators/index.cl), within one segment.
#include "cpu/lanes.cl"
#include "segmented/bounds.cl"

// 24 bits that are highest for the best rank. A narrow element's rank fits them, so `best` need not be known.
#if IN_BYTES > 2
#define SHORT_RANK(rank, best) (uint)((rank) == (best))
#elif IN_IS_HALF
#define SHORT_RANK(rank, best) ((rank) >> 8)
#else
#define SHORT_RANK(rank, best) ((rank) + 0x10000) // so that the low bits do not wrap round
#endif

FUNCTION rank_t rank_at(inputs_t in, ulong place)
{
    return rank_of(SEEN(in.values[DIRECTION * (long)place]));
}

// Takes into a segment's total the `count` places from `first`, but for the first `skipped`. The count is a
// multiple of 16, up to a run. A short rank shares a word with its index, so one maximum finds both.
FUNCTION state_t take_best(state_t total, inputs_t in, range_t segment, ulong first, uint count, uint skipped)
{
    rank_t best = 0;
    FOR_LANES_BY_16 (i, IN_BYTES > 2 ? count : 0) {
        rank_t rank = rank_at(in, first + i);
        rank = i >= skipped ? rank : 0;
        best = best > rank ? best : rank;
    }
    uint top = 0;
    FOR_LANES_BY_16 (i, count) {
        uint word = SHORT_RANK(rank_at(in, first + i), best) << 8 | (REVERSE ? i : 255 - i);
        word = i >= skipped ? word : 0;
        top = top > word ? top : word;
    }
    ulong place = first + (REVERSE ? top % 256 : 255 - top % 256);
    return combine(total,
                   ranked_at(IN_BYTES > 2 ? best : rank_at(in, place), (ulong)index_in(segment, place)));
}

// Whether the run from `first` has a new winner, which few have. The direction settles a tie.
FUNCTION bool has_winner(state_t total, inputs_t in, ulong first)
{
    if (index_of(total) == index_of(identity()))
        return true;
    rank_t best = 0;
    FOR_EACH_LANE (i, CHUNK_RUN) {
        rank_t rank = rank_at(in, first + i);
        best = best > rank ? best : rank;
    }
    return REVERSE ? best >= total.rank : best > total.rank;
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
        rank_t rank = rank_at(in, place);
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
    if (end - place < CHUNK_RUN || has_winner(total, in, place))
        return take_each(total, in, out, segment, place, end);
    out += DIRECTION * (long)(REVERSE ? end - 1 : place);
    FOR_EACH_LANE (i, CHUNK_RUN)
        out[i] = finish(total);
    return total;
}
