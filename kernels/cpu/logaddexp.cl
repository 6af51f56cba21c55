// logaddexp for a vector of states, whose fields are the tops and the scaled sums (operators/logaddexp.cl).
#include "cpu/vector_of_states.cl"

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

// With the top found first, each state costs one exponential in place of four. swap_halves is slower here.
FUNCTION state_t vector_total(vector_t v)
{
    field_t tops = v.field[0];
    FOR_EACH (level, LEVELS) {
        field_t lower = lower_totals(tops, -INFINITY, level);
        tops = lower > tops ? lower : tops;
    }
    field_t terms = v.field[1] * exp_of_field(v.field[0] == tops.sf ? 0 : v.field[0] - tops.sf);
    state_t total = {tops.sf, scan_sum(terms).sf};
    return total;
}

// A runtime's own all() may test lane by lane.
FUNCTION bool are_at_most(field_t values, real_t most)
{
    lanes_t lanes = {values};
    uint count = 0;
    FOR_16_LANES (i)
        count += lanes.each[i] <= most;
    return count == 16;
}

// A new top is rare. Until one comes, a scan is a plain sum of exp(x - top), at one exponential for each
// element in place of seven.
//
// Scans whole vectors of one segment from `place` towards `end`, and returns where it stopped. The total so
// far is `carry` and then `before`, which takes in the new elements.
FUNCTION ulong scan_near_top(inputs_t in, GLOBAL out_t *out, ulong place, ulong end, ulong bytes_ahead,
                             state_t carry, vector_t *before)
{
    const real_t margin = 4; // by which an element may pass the top, at the cost of a rounding or two
    state_t own = last_of(*before), added = {own.top > carry.top ? own.top : carry.top, 0};
    if (place + 32 > end || !isfinite(added.top) ||
        !are_at_most(load_field(in.values, place, bytes_ahead) - added.top, margin))
        return place;
    real_t start = combine(carry, own).scaled;
    for (; place + 16 <= end; place += 16) {
        field_t sums = load_field(in.values, place, bytes_ahead) - added.top;
        if (!are_at_most(sums, margin))
            break;
        sums = scan_sum(exp_of_field(sums));
        vector_t states = {{added.top, start + (added.scaled + (INCLUSIVE ? sums : shift_field(sums, 0)))}};
        store_field(out, place, finish_vector(states), in.values);
        added.scaled += sums.sf;
    }
    if (added.scaled > 0)
        *before = splat(combine(own, added));
    return place;
}
