// How what lies before a run of elements is added to the run's own scan.
//
// A float sum needs care. Two neighbouring outputs may add the same elements in different orders, and the
// later one may then round to less, though no element is negative. Two rules keep it from falling:
//
//   1. Totals are scanned in one fixed tree, with zeros for those that come later. Rounding keeps order, so
//      such a scan cannot fall. A chain is such a tree, and so is the scan of warp.cl.
//   2. No output of a run may pass the carry that the next run starts from.
#include "core/item.cl"

// `in` is the total of all before a tile. A float sum also has the tile's own `total`, and `out`, the next
// tile's `in`, which must have been worked out from those very bits of `total`.
typedef struct {
    state_t in;
#if FLOAT_SUM
    state_t total, out;
#endif
} carry_t;

// An argument that only a float sum has. For other operators it is not even evaluated.
#if FLOAT_SUM
#define AND_FOR_SUM(argument) , argument
#else
#define AND_FOR_SUM(argument)
#endif

// A NaN, which fmin passes over and which no sum is greater than.
#define NO_LIMIT (INFINITY * 0)

// For doubles, fmin takes more instructions than a comparison.
#define AT_MOST(sum, limit) (STATE_BYTES == 4 ? fmin(sum, limit) : (sum) > (limit) ? (limit) : (sum))

// For a tile that nothing follows in its segment.
FUNCTION carry_t last_carry(state_t in)
{
    carry_t carry = {in AND_FOR_SUM(0) AND_FOR_SUM(NO_LIMIT)};
    return carry;
}

// Rule 2: holds `sum`, which is `in` + `own`, at or below `out`. `own` is the tile's total so far. If that is
// above the whole tile's, the later elements are negative, and the sum rightly passes `out`.
#if FLOAT_SUM
#define HELD(sum, own, carry) ((own) <= (carry).total && (sum) > (carry).out ? (carry).out : (sum))
#else
#define HELD(sum, own, carry) (sum)
#endif

FUNCTION state_t add_carry(carry_t carry, state_t own)
{
    state_t sum = combine(carry.in, own);
    return HELD(sum, own, carry);
}

// A work-item's scan along a run of its tile. A float sum keeps the large `start` apart and adds it last, or
// small elements would be rounded away one by one. Other operators run on from it, which saves an operation.
typedef struct {
    state_t running;
#if FLOAT_SUM
    state_t start, limit;
#endif
} prefix_t;

// The tile's own scan goes from `before` to `after` over the run. `after` is NO_LIMIT where the run has a
// negative element or ends a segment. That is decided ahead of the carry, which leaves one fmin an element.
FUNCTION prefix_t make_prefix(carry_t carry, state_t before AND_FOR_SUM(state_t after))
{
#if FLOAT_SUM
    prefix_t prefix = {0, carry.in + before, add_carry(carry, after)};
#elif SETTLES
    prefix_t prefix = {settle(combine(carry.in, before))};
#else
    prefix_t prefix = {combine(carry.in, before)};
#endif
    return prefix;
}

FUNCTION prefix_t prefix_from(state_t start)
{
#if SETTLES
    start = settle(start);
#endif
    prefix_t prefix = {FLOAT_SUM ? identity() : start AND_FOR_SUM(start) AND_FOR_SUM(NO_LIMIT)};
    return prefix;
}

FUNCTION state_t prefix_so_far(prefix_t prefix)
{
#if FLOAT_SUM
    return AT_MOST(prefix.start + prefix.running, prefix.limit);
#else
    return prefix.running;
#endif
}

#if FLOAT_SUM
// From 0, this finds whether a run has a negative element.
FUNCTION state_t least_with(state_t least, item_t item)
{
    return AT_MOST(least, lift_item(item, 0));
}

FUNCTION state_t limit_if(bool rises, state_t after)
{
    return after + (rises ? 0 : NO_LIMIT);
}
#endif
