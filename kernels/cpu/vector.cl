// For an operator with a vector form. A vector_t has 16 states, as one field_t for each of their fields.
#include "core/prefix.cl"
#include "cpu/field_memory.cl"

#define FIELDS (STATE_BYTES / VALUE_BYTES)

typedef struct {
    field_t field[FIELDS];
} vector_t;

typedef union {
    state_t state;
    VALUE_TYPE field[FIELDS];
} fields_t;

FUNCTION vector_t splat(state_t state)
{
    fields_t fields = {state};
    vector_t v;
    FOR_EACH (f, FIELDS)
        v.field[f] = fields.field[f];
    return v;
}

FUNCTION state_t last_of(vector_t v)
{
    fields_t fields;
    FOR_EACH (f, FIELDS)
        fields.field[f] = v.field[f].sf;
    return fields.state;
}

// The first field of an element's state is the element.
FUNCTION vector_t load_vector(inputs_t in, ulong place, ulong bytes_ahead)
{
    vector_t v = splat(lift(0, 0));
    v.field[0] = load_field(in.values, place, bytes_ahead);
    return v;
}

#if OP_LOGADDEXP // as its own combine and finish
FUNCTION field_t exp_of_field(field_t x)
{
    lanes_t lanes = {x};
    FOR_16_LANES (i)
        lanes.each[i] = EXP(lanes.each[i]);
    return lanes.field;
}

FUNCTION field_t scan_sum(field_t terms)
{
    FOR_EACH (level, LEVELS)
        terms += lower_totals(terms, 0, level);
    return terms;
}

FUNCTION vector_t combine_vectors(vector_t earlier, vector_t later)
{
    field_t a = earlier.field[0], b = later.field[0];
    field_t scale = exp_of_field(a == b ? 0 : a > b ? b - a : a - b);
    vector_t both = {{b > a ? b : a, (b > a ? earlier.field[1] : later.field[1]) * scale +
                                         (b > a ? later.field[1] : earlier.field[1])}};
    return both;
}

FUNCTION field_t finish_vector(vector_t states)
{
    lanes_t lanes = {states.field[1]};
    FOR_16_LANES (i)
        lanes.each[i] = LOG(lanes.each[i]);
    return states.field[0] + lanes.field;
}
#else
FUNCTION vector_t combine_vectors(vector_t earlier, vector_t later)
{
    vector_t both = {{COMBINE(earlier.field[0], later.field[0])}};
    return both;
}

#define finish_vector(states) (states).field[0]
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

FUNCTION state_t vector_total(vector_t v)
{
#if OP_LOGADDEXP // with the top found first, each state costs one exponential in place of four
    field_t tops = v.field[0];
    FOR_EACH (level, LEVELS) {
        field_t lower = lower_totals(tops, -INFINITY, level);
        tops = lower > tops ? lower : tops;
    }
    field_t terms = v.field[1] * exp_of_field(v.field[0] == tops.sf ? 0 : v.field[0] - tops.sf);
    state_t total = {tops.sf, scan_sum(terms).sf};
    return total;
#else
    return last_of(scan_vector(v, 0));
#endif
}

FUNCTION vector_t add_carry_to_vector(carry_t carry, vector_t own)
{
    vector_t sum = combine_vectors(splat(carry.in), own);
    sum.field[0] = HELD(sum.field[0], own.field[0], carry);
    return sum;
}
