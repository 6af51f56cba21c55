// Totals and scans by vectors, for an operator whose state is one value.
#include "cpu/quick_combine.cl"
#include "cpu/vector_run.cl"

FUNCTION field_t load_vector(inputs_t in, ulong place)
{
    return load_field(in.values, place, PREFETCH_BYTES);
}

FUNCTION field_t without_nans(field_t values)
{
    return SKIPS_NANS ? QUICK_COMBINE((field_t)identity(), values) : values;
}

// What leaves `own` as it is. For a minimum or a maximum that is `own` itself, which saves a blend.
FUNCTION field_t neutral_to(field_t own)
{
    return OP_MIN || OP_MAX || OP_MINIMUM || OP_MAXIMUM ? own : (field_t)identity();
}

FUNCTION field_t scan_field(field_t own, uint heads)
{
    FOR_EACH (level, LEVELS) {
        field_t lower = lower_totals(own, neutral_to(own), level, heads);
        own = QUICK_COMBINE(lower, own);
    }
    return own;
}

// The totals combine in any order. With the swapped half first, a test for a NaN compiles to a swap of masks.
FUNCTION state_t total_of_field(field_t own)
{
    FOR_EACH (level, LEVELS)
        own = QUICK_COMBINE(own, swap_halves(own, level));
    return own.s0;
}

// The up to 16 places [place, end), in the vector that ends with them.
FUNCTION field_t load_last(inputs_t in, ulong place, ulong end)
{
    return FROM_LANE(place + 16 - end) ? load_vector(in, end - 16) : (field_t)identity();
}

// Of a span that ends at place 16 or later.
FUNCTION state_t total_of_vectors(inputs_t in, ulong place, ulong end)
{
    if (end - place <= 16)
        return total_of_field(without_nans(load_last(in, place, end)));
    field_t even = identity(), odd = even; // so that one addition need not wait for the last
    for (; place + 32 < end; place += 32) {
        field_t first = load_vector(in, place), second = load_vector(in, place + 16);
        even = QUICK_COMBINE(even, first), odd = QUICK_COMBINE(odd, second);
    }
    if (place + 16 < end) {
        field_t first = load_vector(in, place);
        even = QUICK_COMBINE(even, first), place += 16;
    }
    field_t last = load_last(in, place, end);
    odd = QUICK_COMBINE(odd, last);
    return total_of_field(QUICK_COMBINE(even, odd));
}

// A float sum adds the chunk's carry last, and only up to the first head. Any other goes on from it.
FUNCTION bool scan_vectors(chain_t *chain, vector_run_t run)
{
    field_t before = FLOAT_SUM ? chain->runs : chain->scanned;
    run.last_output = chain_so_far(chain);
#if FLOAT_SUM
    bool carries = chain->carry.in != 0 || !isnan(chain->carry.out);
#endif
    for (uint i = 0; i < run.count; i++) {
        uint heads = heads_of(&run, i);
        field_t own = scan_field(without_nans(load_next(&run, i).values), heads), last = own.sf;
        field_t outputs = before_heads(heads, before, neutral_to(own));
        outputs = QUICK_COMBINE(outputs, own);
        before = before_heads(heads != 0, before, neutral_to(last));
        before = QUICK_COMBINE(before, last);
#if FLOAT_SUM
        if (carries) {
            field_t sums = chain->carry.in + outputs;
            outputs = before_heads(heads, HELD(sums, outputs, chain->carry), outputs);
            carries = !heads;
        }
#endif
        store_next(&run, i, outputs, identity());
    }
#if FLOAT_SUM
    *chain = start_chain(carries ? chain->carry : last_carry(0), before.s0);
#else
    *chain = chain_from(before.s0);
#endif
    return true;
}
