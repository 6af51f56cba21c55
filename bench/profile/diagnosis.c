// Puts a profile into words. Every comparison with NaN is false, so a missing figure claims nothing.
#include "figures.h"

#include <math.h>

static bool tell_if_launch_bound(const case_profile_t *profile, text_t *out)
{
    const timeline_t *timeline = &profile->timeline;
    double floor = profile->floor ? profile->floor->median_us : NAN, time = profile->row->median_us;
    if (floor >= 0.5 * time) {
        text_printf(out, "launch-bound: an empty kernel takes %.1f us, against its %.1f us\n", floor, time);
        return true;
    }
    double overhead = timeline->has_gaps ? all_gaps(profile) : 0, whole = overhead;
    for (const span_t *span = timeline->spans; span < timeline->spans + timeline->count; span++) {
        overhead += span->microseconds < 2 * floor ? span->microseconds : 0;
        whole += span->microseconds;
    }
    if (timeline->count < 2 || overhead < 0.5 * whole)
        return false;
    text_printf(out,
                "launch-bound: of its %u launches, the gaps and those shorter than two empty kernels take "
                "%.0f%% of the time\n",
                timeline->count, 100 * overhead / whole);
    return true;
}

// Counters are believed over the plan, which does not know what the caches keep.
static bool tell_if_bandwidth_bound(const case_profile_t *profile, text_t *out)
{
    double least = (double)least_traffic(&profile->replay.c.problem);
    bool is_counted = dram_bytes(profile) > least;
    double bytes = is_counted               ? dram_bytes(profile)
                   : profile->counter_count ? least
                                            : fmax(least, planned_bytes(profile));
    double share = profile->row->pct_of_ceiling * traffic_ratio(profile, bytes);
    if (!(share >= 80))
        return false;
    text_printf(out, "bandwidth-bound: %s at %.0f%% of the rate of a plain %s\n",
                is_counted      ? "its DRAM traffic moves"
                : bytes > least ? "its planned traffic moves"
                                : "the data moves",
                share, ceiling_name(profile->row));
    return true;
}

static void tell_traffic(const case_profile_t *profile, text_t *out)
{
    double planned = traffic_ratio(profile, planned_bytes(profile)),
           in_dram = traffic_ratio(profile, dram_bytes(profile));
    if (planned >= 1.2 && !isnan(in_dram))
        text_printf(out, "moves %.1fx the bytes it must by its plan, and %.1fx in DRAM by the counters\n",
                    planned, in_dram);
    else if (planned >= 1.2)
        text_printf(out, "moves %.1fx the bytes it must, by its plan\n", planned);
    else if (in_dram >= 1.2 && dram_bytes(profile) > 1e6) // the card moves a little of its own accord
        text_printf(out, "moves %.1fx the bytes it must in DRAM, by the counters\n", in_dram);
    double spread =
        simulated(profile, SIMULATED_TRANSACTIONS) / simulated(profile, SIMULATED_LEAST_TRANSACTIONS);
    if (spread >= 1.5)
        text_printf(out,
                    "uncoalesced: its warps' accesses take %.1fx the transactions that their bytes need "
                    "(simulated)\n",
                    spread);
}

static void tell_conflicts(const case_profile_t *profile, text_t *out)
{
    double on_card =
        conflict_ways(counted(profile, COUNTER_LOCAL_PASSES), counted(profile, COUNTER_BANK_CONFLICTS));
    double in_model = conflict_ways(simulated(profile, SIMULATED_LOCAL_PASSES),
                                    simulated(profile, SIMULATED_BANK_CONFLICTS));
    if (on_card >= 1.5)
        text_printf(out, "%.1f-way bank conflicts on average, by the counters\n", on_card);
    if (in_model >= 1.5)
        text_printf(out, "%.1f-way bank conflicts on average, and %.0f-way at worst (simulated)\n", in_model,
                    simulated(profile, SIMULATED_WORST_CONFLICT));
}

static void tell_atomics(const case_profile_t *profile, text_t *out)
{
    double load = counted(profile, COUNTER_ATOMIC_LOAD),
           hottest = simulated(profile, SIMULATED_HOTTEST_ATOMIC);
    if (load >= 30)
        text_printf(out, "contended atomics: one of L2's atomic units is busy %.0f%% of the time\n", load);
    if (hottest >= 256)
        text_printf(out, "contended atomics: %.0f of its %.0f go to one address (simulated)\n", hottest,
                    simulated(profile, SIMULATED_ATOMICS));
}

static void tell_occupancy(const case_profile_t *profile, text_t *out)
{
    double achieved = counted(profile, COUNTER_OCCUPANCY), limit = main_resources(profile).occupancy;
    if (limit >= 0 && limit <= 50)
        text_printf(out, "low occupancy: its group size, registers and local memory allow %.0f%%\n", limit);
    else if (achieved < 35)
        text_printf(out, "low occupancy: %.0f%% of the warps that fit were resident\n", achieved);
}

void diagnose(const case_profile_t *profile, text_t *sentences)
{
    size_t before = sentences->length;
    bool is_bound = tell_if_launch_bound(profile, sentences) || tell_if_bandwidth_bound(profile, sentences);
    tell_traffic(profile, sentences);
    tell_conflicts(profile, sentences);
    tell_atomics(profile, sentences);
    if (!is_bound) // else more resident warps would change nothing
        tell_occupancy(profile, sentences);
    if (sentences->length == before)
        text_printf(sentences, "none of the figures shows a cause\n");
}
