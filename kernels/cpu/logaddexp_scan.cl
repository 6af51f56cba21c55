// A quick way for a scan with logaddexp. A new top is rare. Until one comes, the scan is a plain sum of
// exp(x - top), at one exponential for each element in place of seven.
#include "cpu/vector.cl"

// A runtime's own all() may test lane by lane.
FUNCTION bool are_at_most(field_t values, real_t most)
{
    lanes_t lanes = {values};
    uint count = 0;
    FOR_16_LANES (i)
        count += lanes.each[i] <= most;
    return count == 16;
}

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
