// Lists in local memory where some consecutive runs of keys end, and copies their keys. The directory
// (segmented/bounds_by_keys.cl) numbers each word's tails, so the work-items need not wait for each other.
#include "segmented/bounds.cl"

#if KEYED
// Of the `runs`, which all end among the `places`. An end is counted from the start of those.
FUNCTION void list_runs(LOCAL ushort *ends, bounds_t bounds, range_t runs, range_t places)
{
    const int count = (int)(runs.end - runs.begin), length = (int)(places.end - places.begin);
    NO_UNROLL
    for (int place = 32 * (int)LOCAL_ID; place < length; place += 32 * WG_SIZE) {
        uint tails = (uint)tails_from(bounds, places.begin + place, 32);
        int i = (int)(run_holding(bounds, places.begin + place) - runs.begin);
        NO_UNROLL
        for (tails = i > -32 ? tails : 0; tails && i < count; tails &= tails - 1, i++)
            if (i >= 0)
                ends[i] = (ushort)(place + LOWEST_BIT(tails) + 1);
    }
}

// A copy would wait for its key, so a work-item loads several before it stores any.
FUNCTION void write_keys(LOCAL const ushort *ends, bounds_t bounds, ulong first, uint count, ulong top)
{
    enum { AT_ONCE = 4 };
    NO_UNROLL
    for (uint own = LOCAL_ID; own < count; own += AT_ONCE * WG_SIZE) {
        index_t keys[AT_ONCE];
        UNROLL_ALL
        for (uint i = 0; i < AT_ONCE; i++)
            keys[i] = key_at(bounds, top + ends[min(own + i * WG_SIZE, count - 1)] - 1);
        UNROLL_ALL
        for (uint i = 0; i < AT_ONCE; i++)
            if (own + i * WG_SIZE < count)
                bounds.run_keys[output_of(bounds, first + own + i * WG_SIZE)] = keys[i];
    }
}
#else
#define write_keys(ends, bounds, first, count, top) ((void)0)
#endif
