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
#include "core/initial_and_total.cl"
#include "flat/exchange.cl"
#include "grid/tile_status.cl"

#define WINDOW (LANES * SLOTS_PER_LANE)

// An operator that appends is costly to combine, so each lane takes consecutive packs. Their loads do not
// coalesce, but between them they use all that the cache brings in.
FUNCTION state_t own_run_total(GLOBAL const in_t *in, extent_t extent, ulong strip)
{
    ulong first = strip * STRIP_PACKS + LANE * PACKS;
    state_t total = identity();
    if (!covers(extent, first, PACKS)) {
        NO_UNROLL
        for (uint turn = 0; turn < PACKS; turn++)
            total = append_pack(total, load_pack(in, extent, first + turn), extent, first + turn);
        return total;
    }
    pack_t packs[PACKS];
    UNROLL
    for (uint turn = 0; turn < PACKS; turn++)
        packs[turn] = with_gates(load_whole_pack(in, first + turn), extent, first + turn);
    FOLD_ITEMS(total, PACKS * PACK, true, item_in(packs[i / PACK], i % PACK), first_index(extent, first) + i);
    return total;
}

// The total of the strips that fall to these lanes, such that the totals of all combine in order.
FUNCTION state_t reduce_strips(LOCAL exchange_t *exchange, GLOBAL const in_t *in, extent_t extent, uint group,
                               uint groups)
{
    ulong me = (ulong)group * STRIPS + STRIP_ID, all = (ulong)groups * STRIPS, strips = count_strips(extent);
#if COMMUTATIVE
    ulong begin = me, end = strips, stride = all; // the groups move through memory together
#else
    ulong share = divide_up(strips, all);
    ulong begin = me * share, end = min(strips, begin + share), stride = 1;
#endif
    state_t total = identity();
    NO_UNROLL
    for (ulong strip = begin; strip < end; strip += stride) {
#if APPENDS
        total = combine(total, lanes_total(exchange, own_run_total(in, extent, strip)));
#elif COMMUTATIVE
        pack_t packs[PACKS];
        load_strip(in, extent, strip, packs);
        total = combine(total, own_packs_total(packs, extent, strip));
#else
        pack_t packs[PACKS];
        state_t totals[PACKS];
        load_strip(in, extent, strip, packs);
        total_packs(packs, extent, strip, totals);
        total = combine(total, strip_total(exchange, totals));
#endif
    }
    return COMMUTATIVE ? lanes_total(exchange, total) : total;
}

// Waits for these lanes' share of the groups' totals, and combines it.
FUNCTION state_t collect(LOCAL exchange_t *exchange, status_t group_totals, uint groups)
{
    uint share = (groups + STRIPS - 1) / STRIPS, end = min(groups, (STRIP_ID + 1) * share);
    state_t total = identity();
    NO_UNROLL
    for (uint first = STRIP_ID * share; first < end; first += WINDOW) {
        state_t mine;
        await_window(status_from(group_totals, first), min(end - first, (uint)WINDOW), LANE, LANES, &mine);
        total = combine(total, lanes_total(exchange, mine));
    }
    return total;
}

KERNEL reduce(INPUT_ARRAYS, ARRAY(out_t, out), ARRAY(status_word_t, status), ARRAY(uint, counter), ulong n,
              ulong epoch INITIAL_AND_TOTAL_PARAMETERS)
{
    extent_t extent = EXTENT_OF(in, n);
    SEEK_PACKS(in);
    SEEK(out);
    SEEK(status);
    SEEK(counter);
    SHARED exchange_t exchange;
    status_t group_totals = {status, (uint)epoch};

#if EXTRA_COLLECTOR
    uint groups = (uint)GROUP_COUNT - 1, group = (uint)GROUP_ID - 1;
    bool collects = GROUP_ID == 0;
    state_t total = group_total(&exchange, collects ? collect(&exchange, group_totals, groups)
                                                    : reduce_strips(&exchange, in, extent, group, groups));
    if (!collects && LOCAL_ID == 0)
        post(group_totals, group, total);
#elif ONE_GROUP
    bool collects = true;
    state_t total =
        group_total(&exchange, reduce_strips(&exchange, in, extent, (uint)GROUP_ID, (uint)GROUP_COUNT));
#else
    SHARED uint drew_last;
    uint groups = (uint)GROUP_COUNT, group = (uint)GROUP_ID;
    state_t total = group_total(&exchange, reduce_strips(&exchange, in, extent, group, groups));
    if (LOCAL_ID == 0) {
        post(group_totals, group, total);
        drew_last = take_ticket(counter, groups) == groups - 1;
    }
    GROUP_BARRIER();
    bool collects = drew_last;
    total = group_total(&exchange, collect(&exchange, group_totals, collects ? groups : 0));
#endif
    if (collects && LOCAL_ID == 0)
        finish_reduction(INITIAL_AND_TOTAL, out, total);
}
