#include "batch.h"

#include "base/base.h"
#include "device/instruments.h"
#include "peers/peers.h"
#include "rounds.h"
#include "trial.h"
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

status_t station_open(station_t *station, const backend_t *backend, const device_facts_t *device,
                      const settings_t *settings, activity_t *activity, fault_t *fault)
{
    *station = (station_t){.settings = settings, .activity = activity, .stopwatch.rig = &station->rig};
    (void)backend;
    TRY(rig_open(&station->rig, device, fault));
    TRY(ON_DEVICE(&station->rig, pin, STAGING_BYTES, &station->rig.staging, fault));
    if (!settings->timed)
        return STATUS_OK;
    station->throttle = throttle_monitor_open(device);
    return stopwatch_open(&station->stopwatch, &station->rig, fault);
}

void station_close(station_t *station)
{
    throttle_monitor_close(station->throttle);
    stopwatch_close(&station->stopwatch);
    rig_close(&station->rig);
}

void settle(entry_t *entry, status_t status, const fault_t *reason)
{
    entry->status = status;
    if (status != STATUS_OK)
        entry->reason = *reason;
    entry->settled = true;
}

void settle_rest(entry_t *entries, size_t count, status_t status, const fault_t *reason)
{
    for (size_t i = 0; i < count; i++)
        if (!entries[i].settled)
            settle(&entries[i], status, reason);
}

typedef struct {
    trial_t trial;
    unsigned inspections;
    uint64_t first_digest; // of its first output from the batch's own input
    status_t verdict;      // of its latest inspection, until the input is known to have been intact
    fault_t complaint;
    uint64_t throttle_reasons;
    bool sampled; // in the present round
} contestant_t;

typedef struct {
    station_t *station;
    const batch_t *batch;
    entry_t *entries;
    contestant_t *contestants;
    size_t count;
    bool device_lost;
    bool damage_unexplained; // the input changed, and no case has yet been seen to change it

    dataset_t generated;
    reference_t *reference;
    workload_t workload;
    char context[96]; // what a reason must say of the present input or moment
} contest_t;

// Returns whether the case is still running, and if so shows the parent that it has the worker's attention.
static bool begin_step(contest_t *contest, size_t which)
{
    if (contest->device_lost || contest->entries[which].settled)
        return false;
    contest->station->activity->since = seconds_now();
    contest->station->activity->entry = &contest->entries[which];
    return true;
}

static bool end_step(contest_t *contest, size_t which, status_t status, fault_t *fault)
{
    if (status == STATUS_WRONG && contest->context[0])
        fault_describe(fault, "%s, %s", fault->message, contest->context);
    if (status != STATUS_OK)
        settle(&contest->entries[which], status, fault);
    contest->device_lost |= status == STATUS_DEVICE;
    contest->station->activity->entry = NULL;
    return status == STATUS_OK;
}

static status_t load_input(contest_t *contest, const generator_t *generator, uint64_t seed, fault_t *fault)
{
    const batch_t *batch = contest->batch;
    workload_t *workload = &contest->workload;
    specimen_t specimen = {.c.problem = flat_problem(REDUCE, batch->type, batch->op, batch->n),
                           .c.offset = batch->offset,
                           .input = batch->input,
                           .generator = generator,
                           .seed = seed};
    TRY(choose_dataset(workload, &specimen, &contest->generated, fault));
    for (entry_t *entry = contest->entries; entry < contest->entries + contest->count; entry++) {
        if (!entry->settled) {
            entry->generator = generator;
            entry->seed = seed;
        }
    }
    reference_free(contest->reference);
    workload->reference = contest->reference = reference_create(workload->dataset, batch->op);
    return upload_workload(&contest->station->rig, &specimen.c, workload, fault);
}

static void inspect(contest_t *contest, size_t which, FILE *values, bool with_input)
{
    contestant_t *contestant = &contest->contestants[which];
    entry_t *entry = &contest->entries[which];
    fault_t *fault = &contestant->complaint;
    inspection_t inspection = {
        contestant->inspections++, values, contest->station->settings->values_path, {0}};
    if (values)
        values_write_header(values, inspection.values_path, entry->c.problem.in,
                            operand_of(&entry->c.problem, ROLE_OUTPUT).count);
    trial_begin_range(&contestant->trial);
    status_t status = trial_inspect(&contestant->trial, &contest->workload, &inspection, fault);
    range_end();
    fflush(stdout); // a kernel's printf may have gone there
    if (values && (fflush(values) != 0 || ferror(values)))
        status = FAIL(fault, STATUS_USAGE, "cannot write %s: %s", inspection.values_path, strerror(errno));
    if (with_input && (status == STATUS_OK || status == STATUS_WRONG)) {
        status_t damage = check_input_intact(&contest->station->rig, &contest->workload, fault);
        status = damage == STATUS_OK ? status : damage;
        contest->damage_unexplained &= damage == STATUS_OK;
    }
    contestant->verdict = status;
    entry->comparison = inspection.comparison;
    entry->launches = contestant->trial.launches;
    end_step(contest, which, status == STATUS_WRONG ? STATUS_OK : status, fault);
}

// Inspects each running case that has none of the `excluded` traits. Reading the input back costs as much as
// reading a scan's output, so that is done once for all. Only if it has changed is each case run again and
// followed by a look of its own, which finds the one to blame and clears the others.
static status_t inspect_all(contest_t *contest, unsigned excluded, FILE *values, fault_t *fault)
{
    for (int one_by_one = 0; one_by_one < 2; one_by_one++) {
        for (size_t i = 0; i < contest->count; i++)
            if (!(contest->entries[i].c.algorithm->traits & excluded) && begin_step(contest, i))
                inspect(contest, i, one_by_one ? NULL : values, one_by_one);
        if (contest->device_lost)
            return STATUS_OK;
        status_t damage = check_input_intact(&contest->station->rig, &contest->workload, fault);
        if (damage == STATUS_OK)
            break;
        if (damage != STATUS_WRONG)
            return damage;
        contest->damage_unexplained = true;
    }
    // The culprit did it only once, or while it was timed. It could be any of them, so none is verified.
    if (contest->damage_unexplained)
        return FAIL(fault, STATUS_WRONG,
                    "this case or another of its size changed the input, and did not do so again; run them "
                    "one at a time");
    for (size_t i = 0; i < contest->count; i++) {
        contestant_t *contestant = &contest->contestants[i];
        if (!begin_step(contest, i))
            continue;
        contest->entries[i].max_error =
            fmax(contest->entries[i].max_error, contest->entries[i].comparison.max_error);
        end_step(contest, i, contestant->verdict, &contestant->complaint);
    }
    return STATUS_OK;
}

static status_t check_with(contest_t *contest, const generator_t *generator, uint64_t seed, fault_t *fault)
{
    if (contest->device_lost)
        return STATUS_OK;
    TRY(load_input(contest, generator, seed, fault));
    snprintf(contest->context, sizeof contest->context, "with --input %s --seed %" PRIu64, generator->name,
             seed);
    return inspect_all(contest, IS_BASELINE, NULL, fault);
}

// Inputs that show faults which the batch's own may hide. Each also follows other data through the same
// scratch, which shows any value left over from an earlier run.
static status_t check_other_inputs(contest_t *contest, fault_t *fault)
{
    const batch_t *batch = contest->batch;
    const settings_t *settings = contest->station->settings;
    unsigned inputs = batch->type->kind == KIND_FLOAT ? batch->op->float_inputs : batch->op->integer_inputs;
    for (size_t i = 0; i < GENERATOR_COUNT; i++)
        if (inputs >> i & 1 && &generators[i] != batch->input->generator)
            TRY(check_with(contest, &generators[i], settings->seed, fault));
    for (size_t i = GENERATOR_NEGATIVE; batch->quarry && i <= GENERATOR_INFINITE; i++)
        TRY(check_with(contest, &generators[i], settings->seed, fault));
    for (unsigned repeat = 1; repeat <= settings->repeats; repeat++)
        TRY(check_with(contest, &generators[GENERATOR_RANDOM], settings->seed + repeat, fault));
    return STATUS_OK;
}

static void skip_references_that_differ(contest_t *contest)
{
    const batch_t *batch = contest->batch;
    if (batch->input->generator || !batch->op->selects || !reference_input_has_nan(contest->reference))
        return;
    for (size_t i = 0; i < contest->count; i++) {
        const peer_t *peer = contest->contestants[i].trial.execution.plan.peer;
        fault_t fault;
        if (peer && !peer->passes_over_nan && begin_step(contest, i))
            end_step(contest, i,
                     FAIL(&fault, STATUS_LIMIT,
                          "the input has NaN, which this library's %s does not pass over as fmin and fmax do",
                          batch->op->name),
                     &fault);
    }
}

static bool take_sample(void *context, size_t which, double *microseconds, double *cost)
{
    contest_t *contest = context;
    contestant_t *contestant = &contest->contestants[which];
    if (!begin_step(contest, which))
        return false;
    fault_t fault;
    trial_begin_range(&contestant->trial);
    status_t status = trial_sample(&contestant->trial, &contest->workload, &contest->station->stopwatch,
                                   contest->batch->cache, microseconds, &fault);
    range_end();
    *cost = seconds_now() - contest->station->activity->since;
    contestant->sampled = true;
    return end_step(contest, which, status, &fault);
}

static void note_throttling(void *context)
{
    contest_t *contest = context;
    uint64_t reasons = throttle_reasons(contest->station->throttle);
    for (contestant_t *each = contest->contestants; each < contest->contestants + contest->count; each++) {
        each->throttle_reasons |= each->sampled ? reasons : 0;
        each->sampled = false;
    }
}

static void time_all(contest_t *contest)
{
    const settings_t *settings = contest->station->settings;
    rounds_t rounds = {
        contest, take_sample, note_throttling, settings->precision, settings->sample_seconds, settings->seed};
    estimate_t *estimates = allocate_zeroed(contest->count, sizeof *estimates);
    sample_in_rounds(&rounds, contest->count, estimates);
    for (size_t i = 0; i < contest->count; i++) {
        entry_t *entry = &contest->entries[i];
        const contestant_t *contestant = &contest->contestants[i];
        entry->time = estimates[i];
        entry->timer = contestant->trial.pacing.timer;
        if (contest->station->throttle && entry->timer != TIMER_HOST)
            throttle_describe(contestant->throttle_reasons, entry->throttling, sizeof entry->throttling);
    }
    free(estimates);
}

static status_t check_own_input(contest_t *contest, fault_t *fault)
{
    const settings_t *settings = contest->station->settings;
    if (contest->device_lost)
        return STATUS_OK;
    TRY(load_input(contest, contest->batch->input->generator, settings->seed, fault));
    skip_references_that_differ(contest);
    contest->context[0] = '\0';
    TRY(inspect_all(contest, 0, settings->values, fault));
    for (size_t i = 0; i < contest->count; i++) {
        contest->contestants[i].first_digest = contest->entries[i].comparison.digest;
        contest->entries[i].repeatable = true;
    }
    if (settings->timed)
        time_all(contest);

    // Two runs of a small float sum may well agree by luck.
    const batch_t *batch = contest->batch;
    unsigned reruns = is_inexact(batch->type, batch->op) && batch->n <= 1 << 20 ? 4 : 1;
    copy_text(contest->context, sizeof contest->context, "though an earlier run was right");
    for (unsigned rerun = 0; rerun < reruns; rerun++) {
        TRY(inspect_all(contest, rerun ? IS_BASELINE : 0, NULL, fault));
        for (size_t i = 0; i < contest->count; i++)
            contest->entries[i].repeatable &=
                contest->entries[i].comparison.digest == contest->contestants[i].first_digest;
    }
    return STATUS_OK;
}

static status_t run_contest(contest_t *contest, fault_t *fault)
{
    for (size_t i = 0; i < contest->count; i++) {
        entry_t *entry = &contest->entries[i];
        if (begin_step(contest, i))
            entry->built = end_step(
                contest, i,
                trial_open(&contest->contestants[i].trial, &contest->station->rig, &entry->c, fault), fault);
    }
    // Timing must come after every check. Without it the user's own input leads, so that its fault is the one
    // reported and its values are written.
    bool timed = contest->station->settings->timed;
    TRY(timed ? check_other_inputs(contest, fault) : check_own_input(contest, fault));
    return timed ? check_own_input(contest, fault) : check_other_inputs(contest, fault);
}

bool run_batch(station_t *station, const batch_t *batch, entry_t *entries, size_t count)
{
    contest_t contest = {
        station, batch, entries, allocate_zeroed(count, sizeof(contestant_t)), count, .device_lost = false};
    fault_t fault;
    status_t status = run_contest(&contest, &fault);
    if (!contest.device_lost)
        settle_rest(entries, count, status, &fault);

    for (size_t i = 0; i < count; i++)
        trial_close(&contest.contestants[i].trial);
    free(contest.contestants);
    reference_free(contest.reference);
    dataset_free(&contest.generated);
    rig_release_arenas(&station->rig);
    return !contest.device_lost && status != STATUS_DEVICE;
}
