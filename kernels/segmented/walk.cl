// A work-item's walk along ITEMS consecutive elements, any number of which may be tails. A tail is the last
// element of its segment, in the order of the scan.
#include "block/pair.cl"
#include "core/pack.cl"
#include "segmented/bounds.cl"

#if ITEMS <= 32 || HAS_COLUMNS // down which a walk takes 32 lines at a time
typedef uint tails_t;
#else
typedef ulong tails_t;
#endif

// The tail flags of the elements.
typedef struct {
    tails_t tails; // a bit for each
    // The index that lift gets for the first element. In reverse, indices count down to 0 at each tail, so
    // only the last segment needs this. It is then the index that the first element would have in that
    // segment.
    ulong index;
} flags_t;

FUNCTION tails_t first_bits(uint count)
{
    return count < 8 * sizeof(tails_t) ? ((tails_t)1 << count) - 1 : ~(tails_t)0;
}

// For segments of one length, where the first element is `past_start` places into one.
FUNCTION flags_t even_flags(ulong length, ulong past_start)
{
    uint first = (uint)min(length - 1 - past_start, (ulong)ITEMS);
    tails_t tails = first < ITEMS ? (tails_t)1 << first : 0;
    for (uint period = (uint)min(length, (ulong)ITEMS); period < ITEMS; period *= 2)
        tails |= tails << period;
    flags_t flags = {tails & first_bits(ITEMS),
                     REVERSE ? length + ITEMS - 2 - (past_start + ITEMS - 1) % length : past_start};
    return flags;
}

// A work-item's pair is the total of its elements from this one on.
FUNCTION uint after_last_tail(flags_t flags)
{
    return BIT_LENGTH(flags.tails);
}

FUNCTION long index_after_last_tail(flags_t flags, uint i)
{
    return (REVERSE || !flags.tails ? (long)flags.index : -(long)after_last_tail(flags)) + DIRECTION * i;
}

typedef struct {
    prefix_t prefix;
    flags_t ahead;
} walk_t;

// `carry` is the tile's, and `scanned` places the work-item in the tile.
FUNCTION walk_t start_walk(flags_t flags, carry_t carry, scanned_t scanned)
{
    if (scanned.before.tails)
        carry = last_carry(identity());
    walk_t walk = {make_prefix(carry, scanned.before.state AND_FOR_SUM(scanned.after)), flags};
    return walk;
}

FUNCTION bool is_at_tail(const walk_t *walk)
{
    return (uint)walk->ahead.tails & 1;
}

// How many elements come before the first that is a tail. There must be one.
FUNCTION uint steps_to_tail(tails_t tails)
{
    return LOWEST_BIT(tails);
}

FUNCTION long next_index(const walk_t *walk)
{
    tails_t tails = walk->ahead.tails;
    return REVERSE && tails ? (long)steps_to_tail(tails) : (long)walk->ahead.index;
}

// Takes in the next element, and returns the total since the walk's start or the last tail. A tail
// replaces the total and never subtracts from it, so an infinity or a NaN stays in its segment.
FUNCTION state_t add_step(walk_t *walk, item_t item)
{
    bool is_tail = is_at_tail(walk);
    state_t after = append_item(walk->prefix.running, item, next_index(walk));
    walk->prefix.running = is_tail ? identity() : after;
    walk->ahead.index = is_tail && !REVERSE ? 0 : walk->ahead.index + DIRECTION;
    walk->ahead.tails >>= 1;
    return after;
}

// The same, but returns the scan there.
FUNCTION state_t take_step(walk_t *walk, item_t item)
{
    prefix_t prefix = walk->prefix;
#if FLOAT_SUM
    walk->prefix.start = is_at_tail(walk) ? 0 : prefix.start;
#endif
    state_t after = add_step(walk, item);
    prefix.running = INCLUSIVE ? after : prefix.running;
    return prefix_so_far(prefix);
}
