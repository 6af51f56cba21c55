// Puts a profile into words. Every comparison with NaN is false, so a missing figure claims nothing.
#include "causes.h"

#include "user/user_kernel.h"
#include <math.h>

static bool tell_if_launch_bound(const case_profile_t *profile, text_t *out)
{
    const timeline_t *timeline = &profile->timeline;
    double floor = profile->floor ? profile->floor->median_us : NAN, time = profile->row->median_us;
    if (floor >= 0.5 * time) {
        text_printf(out,
                    "launch-bound: an empty kernel takes %.1f us, against its %.1f us. Try a larger array, "
                    "or several at once as segments.\n",
                    floor, time);
        return true;
    }
    double overhead = timeline->has_gaps ? all_gaps(profile) : 0, whole = overhead;
    for (const span_t *span = timeline->spans; span < timeline->spans + timeline->count; span++) {
        overhead += span->microseconds < 2 * floor ? span->microseconds : 0;
        whole += span->microseconds;
    }
    if (timeline->count < 2 || !(overhead >= 0.5 * whole))
        return false;
    text_printf(out,
                "launch-bound: of its %u launches, the gaps and those shorter than two empty kernels take "
                "%.0f%% of the time. Try fewer launches.\n",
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

static const struct {
    const char *name;
    simulated_id_t place; // the count whose line is named; SIMULATED_COUNT for none
    const char *advice;
} words[CAUSE_COUNT] = {
    [CAUSE_TRAFFIC] = {"extra traffic", SIMULATED_COUNT,
                       "fewer passes over the data: one launch can keep each tile on the chip"},
    [CAUSE_UNCOALESCED] =
        {"uncoalesced accesses", SIMULATED_SPARE_TRANSACTIONS,
         "giving neighbouring work-items neighbouring elements, or loading 16 bytes at once"},
    [CAUSE_REPEATED] = {"repeated loads", SIMULATED_REPEATED_LOADS,
                        "loading each element once, and passing on totals through registers or local memory"},
    [CAUSE_NARROW] = {"narrow loads and stores", SIMULATED_NARROW_REQUESTS,
                      "moving 16 bytes at once, as a vector"},
    [CAUSE_IDLE] = {"idle work-items", SIMULATED_IDLE_REQUESTS,
                    "sharing the work among all of the group's work-items"},
    [CAUSE_CONFLICTS] = {"bank conflicts", SIMULATED_BANK_CONFLICTS,
                         "an odd stride, or a word of padding after every 32"},
    [CAUSE_ATOMICS] = {"contended atomics", SIMULATED_HOTTEST_ATOMIC,
                       "combining within the group first, so that each makes one"},
    [CAUSE_ARITHMETIC] = {"arithmetic", SIMULATED_INSTRUCTIONS,
                          "cheaper operations, 32-bit indices, and taking divisions out of loops"},
    [CAUSE_BARRIERS] = {"barriers", SIMULATED_BARRIERS,
                        "more elements for each work-item between them, or shuffles"},
    [CAUSE_OCCUPANCY] = {"low occupancy", SIMULATED_COUNT,
                         "less local memory or fewer registers, or more and larger groups"},
};

static cause_t find_traffic(const case_profile_t *profile, double pass_us)
{
    double planned = traffic_ratio(profile, planned_bytes(profile)),
           in_dram = traffic_ratio(profile, dram_bytes(profile));
    if (planned >= 1.2 && !isnan(in_dram))
        return (cause_t){
            pass_us * (planned - 1),
            intern("it moves %.1fx the bytes it must by its plan, and %.1fx in DRAM by the counters", planned,
                   in_dram)};
    if (planned >= 1.2)
        return (cause_t){pass_us * (planned - 1),
                         intern("it moves %.1fx the bytes it must, by its plan", planned)};
    bool is_counted =
        in_dram >= 1.2 && dram_bytes(profile) > 1e6; // the card moves a little of its own accord
    return (cause_t){is_counted ? pass_us * (in_dram - 1) : NAN,
                     intern("it moves %.1fx the bytes it must in DRAM, by the counters", in_dram)};
}

// The causes overlap, and their prices are rough, so together they get no more than the time that was lost.
static void share_out(cause_t causes[CAUSE_COUNT], double lost_us)
{
    double sum = 0;
    for (cause_id_t id = CAUSE_TRAFFIC + 1; id < CAUSE_COUNT; id++)
        sum += fmax(0, causes[id].microseconds);
    for (cause_id_t id = CAUSE_TRAFFIC + 1; id < CAUSE_COUNT && sum > lost_us; id++)
        causes[id].microseconds *= lost_us / sum;
}

static void find_causes(const case_profile_t *profile, cause_t causes[CAUSE_COUNT])
{
    const row_t *row = profile->row;
    bool is_gpu = profile->replay.device->is_gpu;
    double ceiling_us = row->pct_of_ceiling > 0 ? row->median_us * row->pct_of_ceiling / 100 : 0;
    double lost_us = fmax(0, row->median_us - ceiling_us),
           floor_us = profile->floor ? profile->floor->median_us : 0;
    causes[CAUSE_TRAFFIC] =
        find_traffic(profile, is_gpu ? fmax(ceiling_us - floor_us, 0) : model_time_us(profile));
    if (is_gpu && causes[CAUSE_TRAFFIC].microseconds > lost_us)
        causes[CAUSE_TRAFFIC].microseconds = lost_us;
    lost_us -= fmax(0, causes[CAUSE_TRAFFIC].microseconds);
    if (profile->counter_count > 0)
        causes_from_counters(profile, lost_us, causes);
    else if (profile->simulated_n > 0)
        causes_from_simulation(profile, causes);
    if (is_gpu)
        share_out(causes, lost_us);
}

static void tell_cause(const case_profile_t *profile, cause_id_t id, cause_t cause, text_t *out)
{
    const char *place = words[id].place < SIMULATED_COUNT ? profile->places[words[id].place] : "";
    text_printf(out, "%s%s", words[id].name, *place ? " at " : "");
    text_append_printable(out, place);
    text_printf(out, ": %s%s. ", cause.evidence,
                id == CAUSE_TRAFFIC      ? ""
                : profile->counter_count ? ", by the counters"
                                         : " (simulated)");
    if (profile->replay.device->is_gpu)
        text_printf(out, "That costs about %.*f of its %.1f us. ", cause.microseconds < 10,
                    cause.microseconds, profile->row->median_us);
    else
        text_printf(out, "On a GPU that would add about %.*f times a plain %s's time. ",
                    cause.microseconds < 10 * model_time_us(profile),
                    cause.microseconds / model_time_us(profile), ceiling_name(profile->row));
    const user_kernel_t *kernel = profile->replay.c.algorithm->user;
    if (id == CAUSE_TRAFFIC && kernel && kernel->header.schedule == SCHEDULE_PER_TILE &&
        traffic_ratio(profile, planned_bytes(profile)) >= 1.2)
        text_add(
            out,
            "The suite's per-tile schedule adds it, and not your kernel. Try schedule: single-launch.\n");
    else
        text_printf(out, "Try %s.\n", words[id].advice);
}

static void tell_causes(const case_profile_t *profile, text_t *out)
{
    cause_t causes[CAUSE_COUNT] = {{0}};
    find_causes(profile, causes);
    double least_us =
        profile->replay.device->is_gpu ? 0.05 * profile->row->median_us : 0.25 * model_time_us(profile);
    for (;;) {
        cause_id_t costliest = CAUSE_COUNT;
        for (cause_id_t id = 0; id < CAUSE_COUNT; id++)
            if (causes[id].microseconds >
                (costliest < CAUSE_COUNT ? causes[costliest].microseconds : least_us))
                costliest = id;
        if (costliest == CAUSE_COUNT)
            return;
        tell_cause(profile, costliest, causes[costliest], out);
        causes[costliest].microseconds = 0;
    }
}

// A CPU's own kernels have a work-item for each core, so of all the causes they can meet only this one.
static void tell_if_cpu_computes(const case_profile_t *profile, text_t *out)
{
    double each = simulated(profile, SIMULATED_INSTRUCTIONS) / (double)profile->simulated_n;
    if (each >= 8 && profile->is_optimised && profile->row->pct_of_ceiling < 80)
        text_printf(out,
                    "arithmetic: %.0f instructions for each element (simulated). That costs up to %.0f%% of "
                    "its time. Try a cheaper type or operator.\n",
                    each, 100 - profile->row->pct_of_ceiling);
}

// On a CPU the causes are those that a GPU would meet, except for `tuned`, which has other kernels there.
void diagnose(const case_profile_t *profile, text_t *sentences)
{
    size_t before = sentences->length;
    bool is_gpu = profile->replay.device->is_gpu,
         is_for_cpu = !is_gpu && profile->replay.c.algorithm->traits & TAKES_PARAMS;
    bool is_launch_bound = is_gpu && tell_if_launch_bound(profile, sentences);
    if (!is_for_cpu)
        tell_causes(profile, sentences);
    is_launch_bound |= !is_gpu && tell_if_launch_bound(profile, sentences);
    if (!is_launch_bound && !tell_if_bandwidth_bound(profile, sentences) && is_for_cpu)
        tell_if_cpu_computes(profile, sentences);
    if (sentences->length == before)
        text_printf(sentences, "none of the figures shows a cause\n");
    if (row_includes_host(profile->row))
        text_add(sentences, "its time includes the host's, since its launch waits or allocates, or the "
                            "device's timer was distrusted\n");
}
