// What a profile says of figures that only a GPU would give.
#include "profile/profile.h"
#include "support.h"

#include <math.h>

static case_profile_t profile;
static device_facts_t device;
static row_t row;

// A reduction of 2^25 elements at this share of a ceiling of 3000 GB/s, on a card that has no counter yet.
static void start(type_id_t type, double share)
{
    device = invented_hopper(BACKEND_CUDA);
    profile = (case_profile_t){.row = &row, .counter_count = USUAL_COUNTERS};
    profile.replay = (replay_t){.c = make_case("tuned", REDUCE, type, OP_SUM, 1 << 25), .device = &device};
    profile.timeline = (timeline_t){.spans[0].resources = UNKNOWN_RESOURCES, .count = 1};
    row = empty_row();
    row.primitive = "reduce";
    row.status = "ok";
    row.pct_of_ceiling = 100 * share;
    row.median_us = (double)least_traffic(&profile.replay.c.problem) / 3e6 / share;
    for (size_t i = 0; i < USUAL_COUNTERS; i++)
        profile.counters[i].value = NAN;
}

// Full warps load each element once, `bytes` to a work-item.
static void load_once(double bytes)
{
    double all = (double)least_traffic(&profile.replay.c.problem), requests = all / bytes / 32;
    profile.counters[COUNTER_LOADS].value = requests;
    profile.counters[COUNTER_LOAD_SECTORS].value = all / 32;
    profile.counters[COUNTER_STORES].value = profile.counters[COUNTER_STORE_SECTORS].value = 0;
    profile.counters[COUNTER_INSTRUCTIONS].value = 6 * requests;
    profile.counters[COUNTER_LANE_INSTRUCTIONS].value = 32 * 6 * requests;
}

static void assert_opens_with(const char *words)
{
    text_t sentences = {0};
    diagnose(&profile, &sentences);
    if (strncmp(sentences.chars, words, strlen(words)) != 0)
        fail_msg("'%s' does not open with '%s'", sentences.chars, words);
    text_free(&sentences);
}

static void narrow_loads_come_before_low_occupancy(void **state)
{
    (void)state;
    start(TYPE_BF16, 0.59);
    profile.timeline.spans[0].resources.occupancy = 50;
    load_once(2);
    assert_opens_with("narrow loads and stores: a work-item moves 2.0 bytes at a time, by the counters. That "
                      "costs about 16 of its 37.9 us");
    load_once(16);
    assert_opens_with("low occupancy");
}

// What an H100 counted for 2^25 elements in the reductions of tests/kernels/slow.
static const struct {
    const char *cause;
    double percent, loads, sectors, instructions, busy, barriers, stalls, ways, conflicts, atomics, occupancy;
} counted_on_h100[] = {
    {"narrow loads", 55.1, 1.05e6, 1.05e6, 1.06e7, 99.1, 6.56e5, 6.76, 1, 7.7e3, 0, 100},
    {"arithmetic", 20.7, 1.05e6, 4.2e6, 1.47e8, 99.9, 6.72e5, 1.56, 1, 3.39e3, 0, 100},
    {"repeated loads", 25.1, 1.68e7, 6.71e7, 1.28e8, 100, 1.57e6, 1.86, 1, 8.42e3, 0, 100},
    {"bank conflicts", 14.1, 1.05e6, 4.2e6, 1.34e7, 98.6, 6.56e5, 7.81, 19.2, 6.94e7, 0, 78.1},
    {"barriers", 22.9, 1.05e6, 4.2e6, 8.85e7, 99.9, 1.47e7, 23.8, 1, 1.31e5, 0, 100},
    {"contended atomics", 5.57, 1.05e6, 4.19e6, 2.46e7, 100, 2.11e6, 0, 1, 0, 69.9, 100},
    {"idle work-items", 7.62, 3.36e7, 3.36e7, 4.75e8, 3.89, 6.72e5, 1.13, 1, 1.3e3, 0, 100},
    {"low occupancy", 27.5, 1.05e6, 4.21e6, 1.45e7, 94.7, 1.18e6, 4.79, 1.01, 2.17e4, 0, 7.81},
    {"uncoalesced", 29.5, 1.05e6, 3.36e7, 8.31e6, 99.4, 3.28e5, 6.6, 1, 3.75e3, 0, 100},
};

static void an_h100s_counters_name_each_planted_cause(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(counted_on_h100); i++) {
        __typeof__(&counted_on_h100[0]) seen = &counted_on_h100[i];
        start(i == 0 ? TYPE_U8 : TYPE_U32, seen->percent / 100);
        const double values[USUAL_COUNTERS] = {
            [COUNTER_LOADS] = seen->loads,
            [COUNTER_LOAD_SECTORS] = seen->sectors,
            [COUNTER_INSTRUCTIONS] = seen->instructions,
            [COUNTER_LANE_INSTRUCTIONS] = 0.32 * seen->busy * seen->instructions,
            [COUNTER_ADU_INSTRUCTIONS] = seen->barriers,
            [COUNTER_BARRIER_STALLS] = seen->stalls,
            [COUNTER_BANK_CONFLICTS] = seen->conflicts,
            [COUNTER_LOCAL_PASSES] = seen->ways > 1 ? seen->conflicts * seen->ways / (seen->ways - 1) : 0,
            [COUNTER_ATOMIC_LOAD] = seen->atomics,
            [COUNTER_OCCUPANCY] = seen->occupancy};
        for (size_t k = 0; k < USUAL_COUNTERS; k++)
            profile.counters[k].value = values[k];
        assert_opens_with(seen->cause);
    }
}

static void a_case_at_its_ceiling_has_no_cause(void **state)
{
    (void)state;
    start(TYPE_BF16, 0.98);
    profile.timeline.spans[0].resources.occupancy = 25;
    load_once(2);
    assert_opens_with("bandwidth-bound");
}

static void missing_counters_claim_nothing(void **state)
{
    (void)state;
    start(TYPE_U8, 0.2);
    assert_opens_with("none of the figures shows a cause");
    profile.counters[COUNTER_LOCAL_PASSES].value = 4e7;
    profile.counters[COUNTER_BANK_CONFLICTS].value = 3e7;
    assert_opens_with("bank conflicts: 4.0-way");
}

static void a_cpus_own_kernels_are_not_judged_as_a_gpus(void **state)
{
    (void)state;
    start(TYPE_F16, 0.1);
    device = invented_cpu();
    profile.counter_count = 0;
    profile.simulated_n = 1000;
    profile.is_optimised = true;
    profile.simulated[SIMULATED_INSTRUCTIONS] = 50000;
    profile.simulated[SIMULATED_IDLE_REQUESTS] = 1000;
    assert_opens_with("arithmetic: 50 instructions for each element");
}

static void launches_that_overlap_are_one(void **state)
{
    (void)state;
    static timeline_t timeline = {
        {{"locate", 0, 50, .groups = 1}, {"scan", 4, 100, .groups = 1}, {"mend", 106, 3, .groups = 1}},
        3,
        true};
    join_overlaps(&timeline);
    assert_int_equal(timeline.count, 2);
    assert_string_equal(timeline.spans[0].kernel, "locate + scan");
    assert_true(timeline.spans[0].microseconds == 104);
    assert_string_equal(timeline.spans[1].kernel, "mend");
    assert_true(timeline.spans[1].start_us == 106);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(narrow_loads_come_before_low_occupancy),
        cmocka_unit_test(an_h100s_counters_name_each_planted_cause),
        cmocka_unit_test(a_case_at_its_ceiling_has_no_cause),
        cmocka_unit_test(missing_counters_claim_nothing),
        cmocka_unit_test(a_cpus_own_kernels_are_not_judged_as_a_gpus),
        cmocka_unit_test(launches_that_overlap_are_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
