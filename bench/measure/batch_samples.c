#include "batch_samples.h"

#include "base/base.h"
#include "device/instruments.h"
#include "rounds.h"
#include <stdlib.h>

// A wrong sample is not this case's fault if another has changed the input. It is taken again, on the mended
// one.
static status_t take_fair_sample(batch_run_t *run, size_t which, sample_t *sample, fault_t *fault)
{
    const sample_t fresh = *sample;
    for (int turn = 0; turn < 2; turn++) {
        *sample = fresh;
        status_t status = take_sample(&run->cases[which].prepared, &run->workload, sample, fault);
        status_t damage = status == STATUS_WRONG
                              ? check_input_intact(&run->measurer->dc, &run->workload, fault)
                              : STATUS_OK;
        if (damage != STATUS_WRONG)
            return damage == STATUS_OK ? status : damage;
        run->damage_unexplained = turn == 0;
    }
    return STATUS_WRONG;
}

static bool sample_case(batch_run_t *run, size_t which, sample_t *sample)
{
    prepared_t *prepared = &run->cases[which].prepared;
    if (!begin_step(run, which))
        return false;
    fault_t fault;
    begin_case_range(prepared);
    status_t status = take_fair_sample(run, which, sample, &fault);
    range_end();
    run->outcomes[which].comparison = sample->inspection.comparison;
    status = status == STATUS_OK ? hold_to_promises(run, which, &fault) : status;
    if (!is_nudged(prepared, &run->workload))
        note_rerun(run, which, &sample->inspection.comparison);
    return end_step(run, which, status, &fault);
}

static bool take_timed_sample(void *context, size_t which, unsigned padding, double *microseconds,
                              double *cost)
{
    batch_run_t *run = context;
    sample_t sample = {&run->measurer->stopwatch, run->batch->cache, padding,
                       .inspection.digester = run->digester};
    bool taken = sample_case(run, which, &sample);
    *microseconds = sample.microseconds;
    *cost = seconds_now() - run->measurer->activity->since;
    // The first cost decides how a case is sampled, which must not depend on whether its floats repeat.
    if (run->cases[which].samples++ == 0)
        *cost -= sample.inspection.host_seconds;
    run->cases[which].sampled = true;
    return taken;
}

static void note_throttling(void *context)
{
    batch_run_t *run = context;
    uint64_t reasons = throttle_reasons(run->measurer->throttle);
    for (running_case_t *each = run->cases; each < run->cases + run->count; each++) {
        each->throttle_reasons |= each->sampled ? reasons : 0;
        each->sampled = false;
    }
}

void time_all(batch_run_t *run)
{
    const settings_t *settings = run->measurer->settings;
    rounds_t rounds = {
        run,           take_timed_sample, note_throttling, settings->precision, settings->sample_seconds,
        settings->seed};
    estimate_t *estimates = allocate_zeroed(run->count, sizeof *estimates);
    sample_in_rounds(&rounds, run->count, estimates);
    for (size_t i = 0; i < run->count; i++) {
        outcome_t *outcome = &run->outcomes[i];
        const running_case_t *running = &run->cases[i];
        outcome->time = estimates[i];
        outcome->timer = running->prepared.pacing.timer;
        if (run->measurer->throttle && outcome->timer != TIMER_HOST)
            throttle_describe(running->throttle_reasons, outcome->throttling, sizeof outcome->throttling);
    }
    free(estimates);
}

void nudge_all(batch_run_t *run)
{
    enum { FOR_USERS = 24, FOR_OURS = 4 }; // which sums check too, with the same code
    for (size_t i = 0; i < run->count && picks_a_winner(run->batch->problem.op); i++) {
        if (run->outcomes[i].settled || run->device_lost ||
            !is_nudged(&run->cases[i].prepared, &run->workload))
            continue;
        uint64_t runs =
            min_u64(run->batch->problem.n, run->outcomes[i].c.algorithm->user ? FOR_USERS : FOR_OURS);
        while (runs-- > 0 && sample_case(run, i, &(sample_t){0}))
            continue;
    }
}
