// Totals and scans of one pack, which may be partly outside the array.
#include "core/bytes.cl"

// Whether element `i` of pack number `index` may go to the operator.
FUNCTION bool counts(extent_t extent, ulong index, uint i)
{
#ifdef NEUTRAL_INPUT
    return true;
#else
    return is_inside(extent, index * PACK + i);
#endif
}

FUNCTION long first_index(extent_t extent, ulong index)
{
    return (long)(index * PACK - extent.first);
}

// An operator that FOLDS_RUNS totals neighbours more cheaply than by lifting each.
FUNCTION state_t whole_pack_total(pack_t pack, long first)
{
#if FOLDS_BYTES
    return fold_bytes(pack, ~0u);
#elif FOLDS_RUNS
    seen_t values[PACK];
    UNROLL
    for (uint i = 0; i < PACK; i++)
        values[i] = SEEN(input_at(pack, i));
    return fold_runs(values, PACK, all_taken(), first, PACK, 0);
#else
    state_t total = lift_item(item_in(pack, 0), first);
    UNROLL
    for (uint i = 1; i < PACK; i++)
        total = append_item(total, item_in(pack, i), first + i);
    return total;
#endif
}

FUNCTION state_t append_pack(state_t run, pack_t pack, extent_t extent, ulong index)
{
    UNROLL
    for (uint i = 0; i < PACK; i++)
        if (counts(extent, index, i))
            run = append_item(run, item_in(pack, i), first_index(extent, index) + i);
    return run;
}

FUNCTION state_t pack_total(pack_t pack, extent_t extent, ulong index)
{
#ifndef NEUTRAL_INPUT // then one test serves the whole pack
    if (!covers(extent, index, 1))
        return append_pack(identity(), pack, extent, index);
#endif
    return whole_pack_total(pack, first_index(extent, index));
}

#if FLOAT_SUM
FUNCTION state_t least_with_pack(state_t least, pack_t pack)
{
    UNROLL
    for (uint i = 0; i < PACK; i++)
        least = least_with(least, item_in(pack, i));
    return least;
}
#endif

FUNCTION pack_t scan_elements(pack_t pack, extent_t extent, ulong index, prefix_t *prefix, bool inclusive,
                              bool is_inner)
{
    pack_t scanned = blank_pack();
    UNROLL
    for (uint i = 0; i < PACK; i++) {
        prefix_t before = *prefix;
        if (is_inner || counts(extent, index, i))
            prefix->running = append_item(before.running, item_in(pack, i), first_index(extent, index) + i);
        set_output(&scanned, i, finish(prefix_so_far(inclusive ? *prefix : before)));
    }
    return scanned;
}

// Turns a pack of inputs into a pack of outputs.
FUNCTION pack_t scan_pack(pack_t pack, extent_t extent, ulong index, prefix_t *prefix, bool inclusive)
{
#ifndef NEUTRAL_INPUT
    if (covers(extent, index, 1))
        return scan_elements(pack, extent, index, prefix, inclusive, true);
#endif
    return scan_elements(pack, extent, index, prefix, inclusive, false);
}
