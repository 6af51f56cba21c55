#include "batch_samples.h"

#include "base/base.h"
#include "device/instruments.h"
#include "rounds.h"
#include <math.h>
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
    if (!follows_nudges_alone(prepared, &run->workload))
        note_rerun(run, which);
    return end_step(run, which, status, &fault);
}

// A row has the fastest of its algorithm's ways, and a library's slowest may take a hundred times as long.
static bool is_hopeless(const batch_run_t *run, size_t which)
{
    const case_t *c = &run->outcomes[which].c;
    const running_case_t *running = &run->cases[which];
    if (running->samples < 2 || running->fastest_us < 500 || c->way > which)
        return false;
    for (size_t i = which - c->way; i < which - c->way + c->algorithm->ways && i < run->count; i++)
        if (run->cases[i].samples > 0 && !run->outcomes[i].settled &&
            3 * run->cases[i].fastest_us < running->fastest_us)
            return true;
    return false;
}

static bool take_timed_sample(void *context, size_t which, unsigned padding, double *microseconds,
                              double *cost)
{
    batch_run_t *run = context;
    sample_t sample = {&run->measurer->stopwatch, run->batch->cache, padding,
                       .inspection.digester = run->digester};
    running_case_t *running = &run->cases[which];
    if (is_hopeless(run, which) && !run->outcomes[which].settled)
        settle(&run->outcomes[which], STATUS_LIMIT, &(fault_t){"another way is far faster"});
    double start = seconds_now();
    // A run whose time is dropped is judged too, since it may be the only one that goes wrong or differs.
    bool taken = false;
    do
        taken = sample_case(run, which, &sample);
    while (taken && sample.microseconds == 0);
    *microseconds = sample.microseconds;
    // How a case is sampled must not depend on whether its floats repeat, or on what is done only once.
    *cost = seconds_now() - start - sample.pacing_seconds -
            (sample.meets_new_nudge ? sample.inspection.host_seconds : 0);
    running->fastest_us = running->samples ? fmin(running->fastest_us, *microseconds) : *microseconds;
    running->host_us[running->samples++ % HOST_SAMPLES] = running->prepared.pacing.host_us;
    running->sampled = true;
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
    // A program's first sample costs several milliseconds, or tens with a large array. On a GPU it must still
    // get bursts, if the time allows.
    double cheap_seconds =
        run->measurer->dc.executor.facts.is_gpu ? fmax(0.02, settings->sample_seconds / 4) : 0.001;
    rounds_t rounds = {run,
                       take_timed_sample,
                       note_throttling,
                       settings->precision,
                       settings->sample_seconds,
                       settings->seed,
                       cheap_seconds};
    estimate_t *estimates = allocate_zeroed(run->count, sizeof *estimates);
    sample_in_rounds(&rounds, run->count, estimates);
    for (size_t i = 0; i < run->count; i++) {
        outcome_t *outcome = &run->outcomes[i];
        running_case_t *running = &run->cases[i];
        outcome->host_us =
            running->samples ? sort_for_median(running->host_us, min_u64(running->samples, HOST_SAMPLES)) : 0;
        outcome->time = estimates[i];
        outcome->timer = running->prepared.pacing.timer;
        if (run->measurer->throttle && outcome->timer != TIMER_HOST)
            throttle_describe(running->throttle_reasons, outcome->throttling, sizeof outcome->throttling);
    }
    free(estimates);
}

void nudge_all(batch_run_t *run)
{
    enum { FOR_WINNERS = 24, FOR_OUR_WINNERS = 4, FOR_USERS = 2 }; // sums check ours too, with the same code
    for (size_t i = 0; i < run->count; i++) {
        if (run->outcomes[i].settled || run->device_lost)
            continue;
        bool is_users = run->outcomes[i].c.algorithm->user;
        uint64_t runs = is_users ? FOR_USERS : 0;
        if (picks_a_winner(run->batch->problem.op) &&
            follows_nudges_alone(&run->cases[i].prepared, &run->workload))
            runs = is_users ? FOR_WINNERS : FOR_OUR_WINNERS;
        for (runs = min_u64(runs, run->batch->problem.n); runs > 0 && sample_case(run, i, &(sample_t){0});)
            runs--;
    }
}
