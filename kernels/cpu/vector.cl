// Combines, totals and scans the 16 states of a vector, whatever segments start among them.
#include "cpu/vector_of_states.cl"

#if OP_LOGADDEXP
#include "cpu/logaddexp.cl"
#else
FUNCTION vector_t combine_vectors(vector_t earlier, vector_t later)
{
    vector_t both = {{COMBINE(earlier.field[0], later.field[0])}};
    return both;
}

#define finish_vector(states) (states).field[0]

// In any order. The widest step comes first, since it halves the registers that the others take.
FUNCTION state_t vector_total(vector_t v)
{
    FOR_EACH (level, LEVELS) {
        field_t others = swap_halves(v.field[0], level);
        v.field[0] = COMBINE(others, v.field[0]);
    }
    return last_of(v);
}
#endif

// A number for each lane. As `heads`, it is the lane at which that lane's segment starts, or 0.
typedef VECTOR_OF(BITS_TYPE) numbers_t;
#define LANE_NUMBERS ((numbers_t)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15))
#define FROM_LANE(first) (LANE_NUMBERS >= (numbers_t)(BITS_TYPE)(first))

// The states of `later` from number `first` on, and those of `earlier` before it.
FUNCTION vector_t splice(vector_t earlier, vector_t later, ulong first)
{
    FOR_EACH (f, FIELDS)
        later.field[f] = FROM_LANE(first) ? later.field[f] : earlier.field[f];
    return later;
}

// Moves each segment's states up by one place, and lets the identity in at its head.
FUNCTION vector_t shift_vector(vector_t v, numbers_t heads)
{
    fields_t none = {identity()};
    FOR_EACH (f, FIELDS)
        v.field[f] = LANE_NUMBERS > heads ? shift_field(v.field[f], none.field[f]) : (field_t)none.field[f];
    return v;
}

// A lane takes in a lower half's total only if its segment reaches into that half.
FUNCTION vector_t scan_vector(vector_t v, numbers_t heads)
{
    fields_t none = {identity()};
    FOR_EACH (level, LEVELS) {
        numbers_t half_start = LANE_NUMBERS & (numbers_t)(BITS_TYPE)(16 - (1 << level));
        vector_t lower;
        FOR_EACH (f, FIELDS)
            lower.field[f] =
                half_start > heads ? lower_totals(v.field[f], none.field[f], level) : (field_t)none.field[f];
        v = combine_vectors(lower, v);
    }
    return v;
}

FUNCTION vector_t add_carry_to_vector(carry_t carry, vector_t own)
{
    vector_t sum = combine_vectors(splat(carry.in), own);
    sum.field[0] = HELD(sum.field[0], own.field[0], carry);
    return sum;
}
