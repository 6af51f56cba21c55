// Single-launch reduce for GPUs.
//
// Work-groups stream the input with 16-byte loads, several in flight in each lane, and post their totals in
// the tile status. One group, the collector, combines those in a fixed order. Nothing needs resetting.
//
// On NVIDIA's GPUs the collector is an extra group that does nothing else, so it is one read behind the last
// total. It cannot hang: it holds one place on the card, and the others wait for nobody. Other devices may
// never switch away from a group that spins. There each group takes a ticket, and the last one collects.
// The host says which with EXTRA_COLLECTOR, and sets ONE_GROUP when there is nothing to collect.
// Traffic: n. The ticket is that of the threadFenceReduction sample in NVIDIA's CUDA toolkit.
#include "lib/tile_status.cl"
#include "lib/strip.cl"

// The total of this warp's strips, such that the warps' totals combine in order.
FUNCTION state_t reduce_strips(GLOBAL const in_t *in, extent_t extent, uint group, uint groups)
{
    ulong warp = (ulong)group * WARPS + WARP_ID, warps = (ulong)groups * WARPS, strips = count_strips(extent);
#if COMMUTATIVE
    ulong begin = warp, end = strips, stride = warps; // the warps move through memory together
#else
    ulong share = divide_up(strips, warps);
    ulong begin = warp * share, end = min(strips, begin + share), stride = 1;
#endif
    state_t total = identity();
    NO_UNROLL
    for (ulong strip = begin; strip < end; strip += stride) {
        pack_t packs[PACKS];
        load_strip(in, extent, strip, packs);
        total = combine(total, start_total(packs, extent, strip));
    }
    return finish_total(total);
}

// This warp's run of the groups' totals.
FUNCTION state_t collect(status_t group_totals, uint groups)
{
    uint share = (groups + WARPS - 1) / WARPS, end = min(groups, (WARP_ID + 1) * share);
    state_t total = identity();
    NO_UNROLL
    for (uint first = WARP_ID * share; first < end; first += WINDOW)
        total = combine(total, fold_window(status_from(group_totals, first), min(end - first, (uint)WINDOW)));
    return total;
}

// Warp 0 gets the total of one value from each warp.
FUNCTION state_t reduce_warps(LOCAL state_t *warp_totals, state_t mine)
{
    share_warp_totals(warp_totals, mine);
    return WARP_ID == 0 ? fold_warps(warp_totals, WARPS) : identity();
}

KERNEL reduce(ARRAY(const in_t, in), ARRAY(out_t, out), ARRAY(ulong, status), ARRAY(uint, counter),
              ulong n, ulong epoch)
{
    extent_t extent = EXTENT_OF(in, n);
    SEEK_PACKS(in);
    SEEK(out);
    SEEK(status);
    SEEK(counter);
    SHARED state_t warp_totals[WARPS];
    status_t group_totals = {status, (uint)epoch};

#if EXTRA_COLLECTOR
    uint groups = (uint)GROUP_COUNT - 1, group = (uint)GROUP_ID - 1;
    bool collects = GROUP_ID == 0;
    state_t total = reduce_warps(warp_totals, collects ? collect(group_totals, groups)
                                                       : reduce_strips(in, extent, group, groups));
    if (!collects && LOCAL_ID == 0)
        post(group_totals, group, total);
#else
    SHARED uint drew_last;
    uint groups = (uint)GROUP_COUNT, group = (uint)GROUP_ID;
    state_t total = reduce_warps(warp_totals, reduce_strips(in, extent, group, groups));
    bool collects = ONE_GROUP;
    if (!ONE_GROUP) {
        if (LOCAL_ID == 0) {
            post(group_totals, group, total);
            drew_last = take_ticket(counter, groups) == groups - 1;
        }
        GROUP_BARRIER();
        collects = drew_last;
        total = reduce_warps(warp_totals, collects ? collect(group_totals, groups) : identity());
    }
#endif
    if (collects && LOCAL_ID == 0)
        *out = finish(total);
}
