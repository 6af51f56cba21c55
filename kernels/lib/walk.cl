// A work-item's walk along ITEMS consecutive elements, among which any number of segments may end.
#include "lib/bands.cl"
#include "lib/cuts.cl"
#include "lib/pack.cl"

#if ITEMS <= 32
typedef uint ends_t;
#else
typedef ulong ends_t;
#endif

#if TARGET_CUDA
#define popcount __popcll
#define clz __clzll
#endif

// How the elements lie among the segments.
typedef struct {
    ends_t ends; // a bit for each, set if it is the last of its segment
    // The index that lift gets for the first. In reverse indices count down to each end, and this is only for
    // the segment of the last element, as if that reached back to the first.
    ulong index;
} course_t;

FUNCTION ends_t first_bits(uint count)
{
    return count < 8 * sizeof(ends_t) ? ((ends_t)1 << count) - 1 : ~(ends_t)0;
}

// For segments of one length, where the first element is `past_cut` places into one.
FUNCTION course_t even_course(ulong length, ulong past_cut)
{
    uint first = (uint)min(length - 1 - past_cut, (ulong)ITEMS);
    ends_t ends = first < ITEMS ? (ends_t)1 << first : 0;
    for (uint period = (uint)min(length, (ulong)ITEMS); period < ITEMS; period *= 2)
        ends |= ends << period;
    course_t course = {ends & first_bits(ITEMS),
                       REVERSE ? length + ITEMS - 2 - (past_cut + ITEMS - 1) % length : past_cut};
    return course;
}

// A work-item's part is its elements from this one on.
FUNCTION uint part_start(course_t course)
{
    return 64 - (uint)clz((ulong)course.ends);
}

FUNCTION long index_in_part(course_t course, uint i)
{
    return (REVERSE || !course.ends ? (long)course.index : -(long)part_start(course)) + DIRECTION * i;
}

typedef struct {
    prefix_t prefix;
    course_t ahead;
} walk_t;

// `carry` is the tile's, and `parts` places the work-item in the tile.
FUNCTION walk_t start_walk(course_t course, carry_t carry, scanned_t parts)
{
    if (parts.before.is_cut)
        carry = last_carry(identity());
    walk_t walk = {make_prefix(carry, parts.before.state AND_FOR_SUM(parts.after)), course};
    return walk;
}

// A walk that only works out the work-item's own part, which part_after then gives.
FUNCTION walk_t start_first_walk(course_t course)
{
    walk_t walk = {prefix_from(identity()), course};
    return walk;
}

FUNCTION part_t part_after(const walk_t *walk, course_t course)
{
    return make_part(walk->prefix.running, course.ends != 0);
}

FUNCTION bool is_at_end(const walk_t *walk)
{
    return (uint)walk->ahead.ends & 1;
}

// How many elements come before the first that is an end. There must be one.
FUNCTION uint steps_to_end(ends_t ends)
{
    return (uint)popcount(~ends & (ends - 1));
}

FUNCTION long next_index(const walk_t *walk)
{
    ends_t ends = walk->ahead.ends;
    return REVERSE && ends ? (long)steps_to_end(ends) : (long)walk->ahead.index;
}

// Takes in the next element, and returns the total since the walk's start or the last end. An end
// replaces the total and never subtracts from it, so an infinity or a NaN stays in its segment.
FUNCTION state_t add_step(walk_t *walk, item_t item)
{
    bool is_end = is_at_end(walk);
    state_t after = append_item(walk->prefix.running, item, next_index(walk));
    walk->prefix.running = is_end ? identity() : after;
    walk->ahead.index = is_end && !REVERSE ? 0 : walk->ahead.index + DIRECTION;
    walk->ahead.ends >>= 1;
    return after;
}

// The same, but returns the scan there.
FUNCTION state_t take_step(walk_t *walk, item_t item)
{
    prefix_t prefix = walk->prefix;
#if FLOAT_SUM
    walk->prefix.start = is_at_end(walk) ? 0 : prefix.start;
#endif
    state_t after = add_step(walk, item);
    prefix.running = INCLUSIVE ? after : prefix.running;
    return prefix_so_far(prefix);
}
