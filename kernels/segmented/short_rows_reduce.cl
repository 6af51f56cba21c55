// Reduces rows of under 16 bytes, for tiles_reduce.cl. A work-item takes whole rows, so nothing is exchanged
// and no row crosses a tile. Neighbours take neighbouring rows: the loads of their first elements bring in
// all that they need, and the cache serves the rest. Traffic: n. The host defines ROWS_AT_ONCE.
#include "core/item.cl"
#include "segmented/bounds.cl"

KERNEL reduce_short_rows(INPUT_ARRAYS, ARRAY(out_t, out), ulong rows, ulong length)
{
    ulong first = GROUP_ID * (WG_SIZE * ROWS_AT_ONCE);
    uint count = (uint)min(rows - first, (ulong)(WG_SIZE * ROWS_AT_ONCE));
    inputs_t inputs = inputs_from(SOUGHT_INPUTS, first * length);
    out = SEEK(out) + first;

    state_t totals[ROWS_AT_ONCE];
    UNROLL
    for (uint i = 0; i < ROWS_AT_ONCE; i++)
        totals[i] = identity();
    NO_UNROLL
    for (uint step = 0; step < (uint)length; step++) {
        uint index = MIRROR(step, (uint)length);
        item_t items[ROWS_AT_ONCE];
        UNROLL
        for (uint i = 0; i < ROWS_AT_ONCE; i++) // past the end, the last row is read again
            items[i] = item_at(inputs, min(i * WG_SIZE + LOCAL_ID, count - 1) * (uint)length + index);
        UNROLL
        for (uint i = 0; i < ROWS_AT_ONCE; i++)
            totals[i] = append_item(totals[i], items[i], index);
    }
    UNROLL
    for (uint i = 0; i < ROWS_AT_ONCE; i++)
        if (i * WG_SIZE + LOCAL_ID < count)
            out[i * WG_SIZE + LOCAL_ID] = finish(totals[i]);
}
