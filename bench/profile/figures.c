// A profile as a list of named numbers. docs/profiling.md describes each.
#include "figures.h"

#include "base/base.h"
#include <math.h>

double counted(const case_profile_t *profile, size_t counter)
{
    return counter < profile->counter_count ? profile->counters[counter].value : NAN;
}

double simulated(const case_profile_t *profile, simulated_id_t count)
{
    return profile->simulated_n ? profile->simulated[count] : NAN;
}

double counted_busy_lanes(const case_profile_t *profile)
{
    return counted(profile, COUNTER_LANE_INSTRUCTIONS) / counted(profile, COUNTER_INSTRUCTIONS) / 32;
}

double counted_barriers(const case_profile_t *profile)
{
    return counted(profile, COUNTER_ADU_INSTRUCTIONS) - counted(profile, COUNTER_CONSTANT_LOADS);
}

double gap_before(const case_profile_t *profile, unsigned launch)
{
    const span_t *span = &profile->timeline.spans[launch];
    if (!profile->timeline.has_gaps)
        return NAN;
    return launch == 0 ? 0 : span->start_us - span[-1].start_us - span[-1].microseconds;
}

double all_gaps(const case_profile_t *profile)
{
    double total = 0;
    for (unsigned launch = 0; launch < profile->timeline.count; launch++)
        total += gap_before(profile, launch);
    return total;
}

double planned_bytes(const case_profile_t *profile)
{
    return profile->planned_bytes ? (double)profile->planned_bytes : NAN;
}

double dram_bytes(const case_profile_t *profile)
{
    return counted(profile, COUNTER_DRAM_READ) + counted(profile, COUNTER_DRAM_WRITTEN);
}

double traffic_ratio(const case_profile_t *profile, double bytes)
{
    uint64_t least = least_traffic(&profile->replay.c.problem);
    return least ? bytes / (double)least : NAN;
}

double conflict_ways(double passes, double conflicts)
{
    return passes > conflicts ? passes / (passes - conflicts) : NAN;
}

resources_t main_resources(const case_profile_t *profile)
{
    const span_t *spans = profile->timeline.spans, *longest = spans;
    for (const span_t *span = spans; span < spans + profile->timeline.count; span++)
        longest = span->microseconds > longest->microseconds ? span : longest;
    return longest->resources;
}

static size_t add_figures(figure_t *figures, size_t count, const figure_t *more, size_t bytes)
{
    memcpy(figures + count, more, bytes);
    return count + bytes / sizeof *more;
}

static double if_told(double figure)
{
    return figure < 0 ? NAN : figure;
}

static size_t add_resources(figure_t *figures, size_t count, resources_t resources)
{
    figure_t more[] = {
        {"local_memory", "bytes", "runtime", if_told(resources.local_bytes)},
        {"private_memory", "bytes", "runtime", if_told(resources.private_bytes)},
        {"registers", "", "runtime", if_told(resources.registers)},
        {"spills", "bytes", "runtime", if_told(resources.spill_bytes)},
        {"occupancy_limit", "%", "runtime", if_told(resources.occupancy)},
    };
    return add_figures(figures, count, more, sizeof more);
}

size_t list_launch_figures(const case_profile_t *profile, unsigned launch, figure_t figures[MAX_FIGURES])
{
    const span_t *span = &profile->timeline.spans[launch];
    figure_t own[] = {
        {"groups", "", "runtime", span->groups ? (double)span->groups : NAN},
        {"gap_before", "us", "measured", gap_before(profile, launch)},
        {"time", "us", "measured", span->microseconds},
    };
    return add_resources(figures, add_figures(figures, 0, own, sizeof own), span->resources);
}

static size_t add_counters(figure_t *figures, size_t count, const case_profile_t *profile,
                           const profile_settings_t *wanted)
{
    double conflicts = counted(profile, COUNTER_BANK_CONFLICTS);
    figure_t more[] = {
        {"dram_read", "bytes", "counters", counted(profile, COUNTER_DRAM_READ)},
        {"dram_written", "bytes", "counters", counted(profile, COUNTER_DRAM_WRITTEN)},
        {"dram_over_least", "x", "counters", traffic_ratio(profile, dram_bytes(profile))},
        {"l2_hit_rate", "%", "counters", counted(profile, COUNTER_L2_HIT_RATE)},
        {"bank_conflicts", "", "counters", conflicts},
        {"conflict_ways", "x", "counters", conflict_ways(counted(profile, COUNTER_LOCAL_PASSES), conflicts)},
        {"atomic_sectors", "", "counters",
         counted(profile, COUNTER_ATOMICS) + counted(profile, COUNTER_REDUCTIONS)},
        {"busiest_atomic_unit", "%", "counters", counted(profile, COUNTER_ATOMIC_LOAD)},
        {"achieved_occupancy", "%", "counters", counted(profile, COUNTER_OCCUPANCY)},
        {"load_requests", "", "counters", counted(profile, COUNTER_LOADS)},
        {"load_sectors", "", "counters", counted(profile, COUNTER_LOAD_SECTORS)},
        {"store_requests", "", "counters", counted(profile, COUNTER_STORES)},
        {"store_sectors", "", "counters", counted(profile, COUNTER_STORE_SECTORS)},
        {"instructions", "", "counters", counted(profile, COUNTER_INSTRUCTIONS)},
        {"busy_lanes", "%", "counters", 100 * counted_busy_lanes(profile)},
        {"barriers", "", "counters", counted_barriers(profile)},
        {"barrier_stalls", "%", "counters", counted(profile, COUNTER_BARRIER_STALLS)},
    };
    count = add_figures(figures, count, more, sizeof more);
    for (size_t i = 0; i < wanted->metric_count; i++)
        figures[count++] =
            (figure_t){wanted->metrics[i], "", "counters", counted(profile, USUAL_COUNTERS + i)};
    return count;
}

static size_t add_simulation(figure_t *figures, size_t count, const case_profile_t *profile)
{
    double conflicts = simulated(profile, SIMULATED_BANK_CONFLICTS), one = profile->simulated_n ? 1 : NAN;
    figure_t more[] = {
        {"simulated_n", "", "simulated", one * (double)profile->simulated_n},
        {"simulated_banks", "", "simulated", one * profile->banks},
        {"simulated_warp", "", "simulated", one * profile->warp},
        {"simulated_bank_conflicts", "", "simulated", conflicts},
        {"simulated_conflict_ways", "x", "simulated",
         conflict_ways(simulated(profile, SIMULATED_LOCAL_PASSES), conflicts)},
        {"simulated_worst_conflict", "", "simulated", simulated(profile, SIMULATED_WORST_CONFLICT)},
        {"simulated_transactions", "", "simulated", simulated(profile, SIMULATED_TRANSACTIONS)},
        {"simulated_least_transactions", "", "simulated", simulated(profile, SIMULATED_LEAST_TRANSACTIONS)},
        {"simulated_atomics", "", "simulated", simulated(profile, SIMULATED_ATOMICS)},
        {"simulated_atomics_on_one_address", "", "simulated", simulated(profile, SIMULATED_HOTTEST_ATOMIC)},
        {"simulated_load_requests", "", "simulated", simulated(profile, SIMULATED_LOADS)},
        {"simulated_repeated_loads", "", "simulated", simulated(profile, SIMULATED_REPEATED_LOADS)},
        {"simulated_instructions", "", "simulated", simulated(profile, SIMULATED_INSTRUCTIONS)},
        {"simulated_barriers", "", "simulated", simulated(profile, SIMULATED_BARRIERS)},
    };
    return add_figures(figures, count, more, sizeof more);
}

size_t list_figures(const case_profile_t *profile, const profile_settings_t *wanted,
                    figure_t figures[MAX_FIGURES])
{
    figure_t first[] = {
        {"median_time", "us", "measured", profile->row->median_us},
        {"bandwidth", "GB/s", "derived", profile->row->gb_per_s},
        {"of_ceiling", "%", "derived", profile->row->pct_of_ceiling},
        {"launch_floor", "us", "measured", profile->floor ? profile->floor->median_us : NAN},
        {"launches", "", "measured",
         profile->row->launches == NO_COUNT ? NAN : (double)profile->row->launches},
        {"gaps", "us", "measured", all_gaps(profile)},
        {"least_traffic", "bytes", "planned", (double)least_traffic(&profile->replay.c.problem)},
        {"planned_traffic", "bytes", "planned", planned_bytes(profile)},
        {"planned_over_least", "x", "planned", traffic_ratio(profile, planned_bytes(profile))},
    };
    size_t count =
        add_resources(figures, add_figures(figures, 0, first, sizeof first), main_resources(profile));
    return add_simulation(figures, add_counters(figures, count, profile, wanted), profile);
}
