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

#define WORST_RANK (OP_ARGMIN ? ~(rank_t)0 : 0) // before rank_of turns it over
#if IN_IS_FLOAT
#define WORST_INPUT (in_t)(OP_ARGMIN ? INFINITY : -INFINITY)
#else
#define WORST_INPUT (in_t)(WORST_RANK ^ (IN_IS_SIGNED ? TOP_BIT : 0))
#endif
#if !IN_IS_FLOAT && IN_BYTES <= 2 && IN_IS_SIGNED
#define KEY_TYPE int
#elif !IN_IS_FLOAT && IN_BYTES <= 2
#define KEY_TYPE uint
#endif

OPERATOR state_t fold_runs(const in_t *values, uint count, taken_t taken, long first, uint run, uint stride)
{
#ifdef KEY_TYPE // a narrow integer shares a word with its place, and a step is then one comparison of words
    const uint flip = OP_ARGMIN ? 0 : 0xffff;
    KEY_TYPE key = (KEY_TYPE)(WORST_RANK ^ (IN_IS_SIGNED ? TOP_BIT : 0));
    UNROLL
    for (uint i = 0; i < count; i++) {
        KEY_TYPE next = (KEY_TYPE)((uint)values[i] << 16 | (i ^ flip));
        if (is_taken(taken, i))
            key = OP_ARGMIN ? min(key, next) : max(key, next);
    }
    in_t best = (in_t)(key >> 16);
    uint place = ((uint)key & 0xffff) ^ flip;
#else
    in_t best = is_taken(taken, 0) ? values[0] : WORST_INPUT;
    uint place = taken.is_all ? 0 : (uint)popcount(~taken.bits & (taken.bits - 1));
    UNROLL
    for (uint i = 1; i < count; i++) {
        bool loses = (OP_ARGMIN ? values[i] >= best : values[i] <= best) | (best != best); // NaN is unordered
        loses |= !is_taken(taken, i);
        best = loses ? best : values[i];
        place = loses ? place : i;
    }
#endif
    return lift(best, first + (place / run * stride + place % run));
}

// The same state, if its indices had been counted from `origin`.
#define REBASES 1

OPERATOR state_t rebase(state_t state, ulong origin)
{
    ulong index = index_of(state) - ((int)state.high < 0 ? 0 : origin);
    state.low = (uint)index, state.high = (uint)(index >> 32);
    return state;
}

OPERATOR out_t finish(state_t state)
{
    return (out_t)index_of(state);
}
