// Totals and scans by vectors for logaddexp (operators/logaddexp.cl). Both find the tops first, and then need
// only one exponential for each element.
#include "cpu/linear.cl"
#include "cpu/vector_run.cl"

// Passes over a NaN in `b`, which ends up in the sum.
#define HIGHER(a, b) ((b) > (a) ? (b) : (a))
#define NO_TOP ((real_t)-INFINITY)

FUNCTION field_t exp_of_distance(field_t x)
{
    lanes_t lanes = {x};
    FOR_LANES_BY_16 (i, 16)
        lanes.each[i] = EXP(-fabs(lanes.each[i]));
    return lanes.field;
}

FUNCTION field_t log_of_field(field_t x)
{
    lanes_t lanes = {x};
    FOR_LANES_BY_16 (i, 16)
        lanes.each[i] = LOG(lanes.each[i]);
    return lanes.field;
}

// Of a span that ends at place 16 or later. As fold_runs does, it treats an infinite top apart.
FUNCTION state_t total_of_vectors(inputs_t in, ulong place, ulong end)
{
    ulong whole = place + (max(end, place + 1) - 1 - place) / 16 * 16;
    field_t last =
        FROM_LANE(whole + 16 - end) ? load_field(in.values, end - 16, PREFETCH_BYTES) : (field_t)NO_TOP;
    field_t tops = HIGHER((field_t)NO_TOP, last);
    for (ulong next = place; next < whole; next += 16) {
        field_t values = load_field(in.values, next, PREFETCH_BYTES);
        tops = HIGHER(tops, values);
    }
    FOR_EACH (level, LEVELS)
        tops = HIGHER(tops, swap_halves(tops, level));
    real_t base = isinf(tops.s0) ? 0 : tops.s0;
    field_t sums = exp_of_distance(last - base);
    for (ulong next = place; next < whole; next += 16) // and meanwhile fetches the span that follows
        sums += exp_of_distance(load_field(in.values, next, (end - place) * IN_BYTES) - base);
    FOR_EACH (level, LEVELS)
        sums += swap_halves(sums, level);
    state_t total = {tops.s0, sums.s0 + (isinf(tops.s0) ? 1 : 0)};
    return total;
}

// An element either adds its term to the scaled sum, or is a new top, which scales the sum down and adds 1.
// That is a linear recurrence. In one loop, its steps would be too long a chain for a core to overlap.
FUNCTION bool scan_vectors(chain_t *chain, vector_run_t run)
{
    state_t start = chain->scanned;
    field_t tops[RUN_VECTORS], steps[RUN_VECTORS], top = start.top;
    for (uint i = 0; i < run.count; i++) {
        uint heads = heads_of(&run, i);
        field_t values = load_next(&run, i).values, own = HIGHER((field_t)NO_TOP, values);
        FOR_EACH (level, LEVELS)
            own = HIGHER(lower_totals(own, own, level, heads), own);
        tops[i] = HIGHER(before_heads(heads, top, NO_TOP), own);
        field_t earlier = shift_field(tops[i], top.s0, NO_TOP, heads);
        steps[i] = values == earlier ? 0 : values - earlier;
        top = tops[i].sf;
    }
    field_t scales[RUN_VECTORS], sums[RUN_VECTORS];
    for (uint i = 0; i < run.count; i++)
        scales[i] = exp_of_distance(steps[i]);
    linear_t before = {1, 0};
    uint met_head = 0;
    for (uint i = 0; i < run.count; i++) {
        uint heads = heads_of(&run, i);
        linear_t own = {steps[i] > 0 ? scales[i] : 1, steps[i] > 0 ? 1 : scales[i]};
        own = scan_linear(own, heads, &before);
        sums[i] = own.gains * before_heads(heads | met_head, start.scaled, 0) + own.values;
        met_head |= heads != 0;
    }
    run.last_output = start.top + LOG(start.scaled);
    for (uint i = 0; i < run.count; i++)
        store_next(&run, i, tops[i] + log_of_field(sums[i]), NO_TOP);
    // The start is scaled anew, in one step, or the errors of the gains would add up from run to run.
    state_t added = {top.s0, before.values.s0};
    *chain = chain_from(met_head ? added : combine(start, added));
    return true;
}
