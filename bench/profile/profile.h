// Says where a verified case's time goes, and why. Nothing here changes a time that a sweep reports.
#ifndef SCANBENCH_PROFILE_H
#define SCANBENCH_PROFILE_H

#include "device/instruments.h"
#include "measure/outcome.h"
#include "results/results.h"
#include "simulated.h"

typedef enum {
    COUNTER_DRAM_READ,
    COUNTER_DRAM_WRITTEN,
    COUNTER_L2_HIT_RATE,
    COUNTER_BANK_CONFLICTS,
    COUNTER_LOCAL_PASSES,
    COUNTER_ATOMICS,
    COUNTER_REDUCTIONS, // atomics whose result is not used
    COUNTER_ATOMIC_LOAD,
    COUNTER_OCCUPANCY,
    COUNTER_LOADS, // warps' requests to global memory, as is the next
    COUNTER_STORES,
    COUNTER_LOAD_SECTORS,
    COUNTER_STORE_SECTORS,
    COUNTER_INSTRUCTIONS,      // of warps
    COUNTER_LANE_INSTRUCTIONS, // of single work-items
    COUNTER_BARRIER_STALLS,
    COUNTER_ADU_INSTRUCTIONS, // barriers, and these loads of constants:
    COUNTER_CONSTANT_LOADS,
    USUAL_COUNTERS,
    MAX_COUNTERS = USUAL_COUNTERS + 64
} counter_id_t;
extern const char *const usual_counters[USUAL_COUNTERS];

typedef struct {
    char *const *metrics; // counters beside the usual ones
    size_t metric_count;
    bool always_simulates; // else only where there are no counters
    unsigned banks, warp;
} profile_settings_t;

// Plain data, since a child process fills it in.
typedef struct {
    replay_t replay;
    cache_mode_t cache;
    const row_t *row;   // its verified time
    const row_t *floor; // an empty kernel's; may be NULL

    timeline_t timeline;    // the medians of several runs
    uint64_t planned_bytes; // 0 when unknown

    counter_t counters[MAX_COUNTERS];
    size_t counter_count; // 0 when there are none
    fault_t why_no_counters;

    uint64_t simulated_n; // 0 when there is no simulation
    unsigned banks, warp;
    double simulated[SIMULATED_COUNT];
    char places[SIMULATED_COUNT][128]; // the line with most of each count, as "mine.cl:12"; may be empty
    uint64_t simulated_bytes;          // the least traffic at that size
    bool is_optimised;
    fault_t why_no_simulation;
} case_profile_t;

// Makes one span of those that overlap, since the later one's time is mostly its wait for the earlier.
void join_overlaps(timeline_t *timeline);

// Both complete a profile that has its replay and cache mode. What cannot be had leaves a reason in it.
status_t measure_profile(case_profile_t *profile, const settings_t *settings,
                         const profile_settings_t *wanted, fault_t *fault);
status_t simulate_profile(case_profile_t *profile, const settings_t *settings,
                          const profile_settings_t *wanted, fault_t *fault);

typedef struct {
    const char *metric, *unit;
    const char *source; // measured, planned, runtime, counters, simulated or derived
    double value;       // NaN where the profile lacks it
} figure_t;

enum { MAX_FIGURES = MAX_COUNTERS + 40 };

// These give the same metrics in the same order for every profile of one run, and return how many.
size_t list_figures(const case_profile_t *profile, const profile_settings_t *wanted,
                    figure_t figures[MAX_FIGURES]);
size_t list_launch_figures(const case_profile_t *profile, unsigned launch, figure_t figures[MAX_FIGURES]);

// Appends a line for each cause that the figures show, the costliest first.
void diagnose(const case_profile_t *profile, text_t *sentences);

typedef struct {
    const case_profile_t *profiles;
    size_t count;
    const profile_settings_t *wanted;
} profile_set_t;

void write_profile_table(const profile_set_t *set, text_t *out);
void write_profile_csv(const profile_set_t *set, text_t *out);
// In the Trace Event format, which Perfetto opens.
void write_profile_trace(const profile_set_t *set, text_t *out);

#endif
