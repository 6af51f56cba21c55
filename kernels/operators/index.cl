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

OPERATOR state_t ranked_at(rank_t rank, ulong index)
{
    state_t one = {rank, (uint)index, (uint)(index >> 32)};
    return one;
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
    return ranked_at(rank_of(value), (ulong)index);
}

OPERATOR state_t combine(state_t earlier, state_t later)
{
    bool wins =
        (later.rank > earlier.rank) | ((later.rank == earlier.rank) & (index_of(later) < index_of(earlier)));
    state_t best = {wins ? later.rank : earlier.rank, wins ? later.low : earlier.low,
                    wins ? later.high : earlier.high};
    return best;
}

#if IN_IS_FLOAT
#define WORST_INPUT (in_t)(OP_ARGMIN ? INFINITY : -INFINITY)
#else
#define WORST_INPUT (in_t)((OP_ARGMIN ? ~(rank_t)0 : 0) ^ (rank_t)IN_IS_SIGNED << (8 * IN_BYTES - 1))
#endif

// Of many elements, only the best needs a rank and an index. Until then it is a pick: its value, and its
// place among them, which is under 2^16.
#define PICKS 1

#if !IN_IS_FLOAT && IN_BYTES <= 2 // the two share a word, and a step is then one comparison of words
#if IN_IS_SIGNED
typedef int pick_t;
#else
typedef uint pick_t;
#endif
#define FLIP (OP_ARGMIN ? 0 : 0xffff)
#define make_pick(value, place) (pick_t)((uint)(value) << 16 | ((place) ^ FLIP))
#define better_pick(lower, higher) (OP_ARGMIN ? min(lower, higher) : max(lower, higher))
#define move_pick(pick, places) (pick_t)((uint)(pick) + (OP_ARGMIN ? (uint)(places) : 0 - (uint)(places)))
#define NO_PICK(place) make_pick(WORST_INPUT, 0xffff)
#define VALUE_OF(pick) (in_t)((pick) >> 16)
#define PLACE_OF(pick) (((uint)(pick)&0xffff) ^ FLIP)
#else
typedef struct {
    in_t value;
    uint place;
} pick_t;

OPERATOR pick_t make_pick(in_t value, uint place)
{
    pick_t pick = {value, place};
    return pick;
}

OPERATOR pick_t better_pick(pick_t lower, pick_t higher)
{
    bool loses = OP_ARGMIN ? higher.value >= lower.value : higher.value <= lower.value;
    loses |= lower.value != lower.value; // NaN is unordered
    return make_pick(loses ? lower.value : higher.value, loses ? lower.place : higher.place);
}

#define move_pick(pick, places) make_pick((pick).value, (pick).place + (places))
#define NO_PICK(place) make_pick(WORST_INPUT, place)
#define VALUE_OF(pick) (pick).value
#define PLACE_OF(pick) (pick).place
#endif

// If no element beats this, the first is the best.
OPERATOR pick_t first_pick(void)
{
    return make_pick(WORST_INPUT, 0);
}

OPERATOR pick_t pick_among(const in_t *values, uint count, taken_t taken)
{
    uint first = taken.is_all ? 0 : LOWEST_BIT(taken.bits);
    pick_t pick = make_pick(is_taken(taken, 0) ? values[0] : WORST_INPUT, first);
    UNROLL
    for (uint i = 1; i < count; i++)
        pick = better_pick(pick, is_taken(taken, i) ? make_pick(values[i], i) : NO_PICK(i));
    return pick;
}

// The elements lie in runs of `run` neighbours, whose indices start `stride` apart.
OPERATOR state_t lift_pick(pick_t pick, long first, uint run, uint stride)
{
    return lift(VALUE_OF(pick), first + (PLACE_OF(pick) / run * stride + PLACE_OF(pick) % run));
}

#define FOLDS_RUNS 1
#define fold_runs(values, count, taken, first, run, stride) \
    lift_pick(pick_among(values, count, taken), first, run, stride)

OPERATOR out_t finish(state_t state)
{
    return (out_t)index_of(state);
}
