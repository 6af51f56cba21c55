// argmin and argmax. The state is the best element so far, and its index.
//
// An element is held as its rank: an unsigned number that is higher for a better one, highest for NaN, and
// the same for -0 and 0. Of equal ranks the lower index wins, which makes the operator commutative.
#if IN_BYTES == 8
typedef ulong rank_t;
#else
typedef uint rank_t;
#endif

// The index is in halves, so that the state has no padding to move about.
typedef struct {
    rank_t rank;
    uint low, high;
} state_t;

#define TOP_BIT ((rank_t)1 << (8 * sizeof(rank_t) - 1))

OPERATOR rank_t rank_of(in_t value)
{
#if IN_IS_FLOAT
    union {
        in_t value;
        rank_t bits;
    } both;
    both.value = value;
    rank_t ascending = both.bits & TOP_BIT ? 0 - both.bits : both.bits | TOP_BIT;
    return isnan(value) ? ~(rank_t)0 : OP_ARGMIN ? ~ascending : ascending;
#else
    rank_t ascending = (rank_t)value ^ (IN_IS_SIGNED ? TOP_BIT : 0);
    return OP_ARGMIN ? ~ascending : ascending;
#endif
}

OPERATOR ulong index_of(state_t state)
{
    return (ulong)state.high << 32 | state.low;
}

// Its index is -1, which as an unsigned number loses every tie.
OPERATOR state_t identity(void)
{
    state_t none = {0, ~0u, ~0u};
    return none;
}

OPERATOR state_t lift(in_t value, long index)
{
    state_t one = {rank_of(value), (uint)index, (uint)((ulong)index >> 32)};
    return one;
}

OPERATOR state_t combine(state_t earlier, state_t later)
{
    bool wins =
        (later.rank > earlier.rank) | ((later.rank == earlier.rank) & (index_of(later) < index_of(earlier)));
    state_t best = {wins ? later.rank : earlier.rank, wins ? later.low : earlier.low,
                    wins ? later.high : earlier.high};
    return best;
}

// Where each element has a higher index than the last, only the best of them needs a rank. They lie in runs
// of `run` neighbours, which start `stride` apart.
#define FOLDS_RUNS 1

OPERATOR state_t fold_runs(const in_t *values, uint count, long first, uint run, uint stride)
{
    in_t best = values[0];
    uint place = 0;
    UNROLL
    for (uint i = 1; i < count; i++) {
        bool loses = (OP_ARGMIN ? values[i] >= best : values[i] <= best) | (best != best); // NaN is unordered
        best = loses ? best : values[i];
        place = loses ? place : i / run * stride + i % run;
    }
    return lift(best, first + place);
}

OPERATOR out_t finish(state_t state)
{
    return (out_t)index_of(state);
}
