#include "batch_run.h"

#include "base/base.h"
#include "device/instruments.h"
#include <errno.h>
#include <inttypes.h>
#include <math.h>

bool begin_step(batch_run_t *run, size_t which)
{
    activity_t *activity = run->measurer->activity;
    outcome_t *outcome = &run->outcomes[which];
    if (run->device_lost || outcome->settled || run->cases[which].sits_out)
        return false;
    outcome->trying = run->trying;
    run->fatal_before = activity->fatal[run->trying];
    activity->fatal[run->trying] = outcome->c.algorithm; // unless the step ends
    enter_stage(&run->measurer->dc, STAGE_LAUNCH);
    activity->outcome = outcome;
    return true;
}

static void add_context(const batch_run_t *run, fault_t *fault)
{
    const generator_t *generator = run->workload.generator;
    describe_nudge(&run->workload, fault);
    if (generator && generator->words)
        fault_describe(fault, "%s, on %s", fault->message, generator->words);
    if (run->context[0])
        fault_describe(fault, "%s, %s", fault->message, run->context);
}

bool end_step(batch_run_t *run, size_t which, status_t status, fault_t *fault)
{
    outcome_t *outcome = &run->outcomes[which];
    if (status == STATUS_WRONG)
        add_context(run, fault);
    run->device_lost |= status == STATUS_DEVICE;
    if (status == STATUS_DEVICE || (status != STATUS_OK && run->trying == NO_WARNING))
        settle(outcome, status, fault);
    else if (status != STATUS_OK && status != STATUS_LIMIT)
        add_warning(outcome, run->trying, status, fault->message);
    run->cases[which].sits_out = status != STATUS_OK;
    outcome->trying = NO_WARNING;
    if (!run->device_lost)
        run->measurer->activity->fatal[run->trying] = run->fatal_before;
    run->measurer->activity->outcome = NULL;
    return status == STATUS_OK;
}

status_t load_input(batch_run_t *run, const generator_t *generator, uint64_t seed, fault_t *fault)
{
    const batch_t *batch = run->batch;
    workload_t *workload = &run->workload;
    replay_t replay = {.c.problem = batch->problem,
                       .c.offset = batch->offset,
                       .input = batch->input,
                       .generator = generator,
                       .seed = seed};
    TRY(fill_workload(workload, &replay, fault));
    workload->is_for_falls =
        generator == &generators[GENERATOR_PROBABILITIES] && generator != batch->input->generator;
    for (outcome_t *outcome = run->outcomes; outcome < run->outcomes + run->count; outcome++) {
        if (!outcome->settled) {
            outcome->generator = generator;
            outcome->seed = seed;
        }
    }
    return upload_workload(workload, &run->measurer->dc, &replay.c, fault);
}

status_t hold_to_promises(batch_run_t *run, size_t which, fault_t *fault)
{
    outcome_t *outcome = &run->outcomes[which];
    const algorithm_t *algorithm = outcome->c.algorithm;
    const comparison_t *comparison = &outcome->comparison;
    bool is_own = run->workload.generator == run->batch->input->generator;
    outcome->was_tried_for_falls |= run->workload.generator == &generators[GENERATOR_PROBABILITIES] &&
                                    outcome->c.problem.primitive != REDUCE && run->workload.must_rise &&
                                    !(algorithm->traits & IGNORES_OP);
    outcome->fell |= comparison->fall > 0;
    if (comparison->fall && promises_all(algorithm) && !run->measurer->settings->timed)
        return FAIL(fault, STATUS_WRONG,
                    "out[%" PRIu64 "] is below the sum before it, though no value is below 0",
                    comparison->fall - 1);
    if (!loses_only_range(comparison) || run->workload.nudge)
        return STATUS_OK;
    comparison_verdict(comparison, outcome->c.problem.out, fault);
    if (promises_all(algorithm))
        return STATUS_WRONG;
    if (!algorithm->user)
        return is_own ? FAIL(fault, STATUS_LIMIT, "it multiplies plainly, which this input defeats: %s",
                             fault->message)
                      : STATUS_OK;
    add_context(run, fault);
    if (outcome->warnings[WARNING_RANGE].status == STATUS_OK)
        add_warning(outcome, WARNING_RANGE, STATUS_WRONG, fault->message);
    return STATUS_OK;
}

static void inspect(batch_run_t *run, size_t which, FILE *values, bool with_input)
{
    running_case_t *running = &run->cases[which];
    outcome_t *outcome = &run->outcomes[which];
    fault_t *fault = &running->complaint;
    sample_t sample = {
        .inspection = {run->digester, values, .values_path = run->measurer->settings->values_path}};
    inspection_t *inspection = &sample.inspection;
    if (values)
        values_write_header(values, inspection->values_path, outcome->c.problem.out,
                            output_shape(&outcome->c.problem));
    begin_case_range(&running->prepared);
    status_t status = outcome->c.algorithm->traits & RUNS_ON_HOST
                          ? take_host_sample(&running->prepared, &run->workload, &sample, fault)
                          : inspect_case(&running->prepared, &run->workload, inspection, fault);
    range_end();
    fflush(stdout); // a kernel's printf may have gone there
    if (values && (fflush(values) != 0 || ferror(values)))
        status = FAIL(fault, STATUS_USAGE, "cannot write %s: %s", inspection->values_path, strerror(errno));
    if (with_input && (status == STATUS_OK || status == STATUS_WRONG)) {
        status_t damage = check_input_intact(&run->measurer->dc, &run->workload, fault);
        status = damage == STATUS_OK ? status : damage;
        run->damage_unexplained &= damage == STATUS_OK;
    }
    outcome->comparison = inspection->comparison;
    running->verdict = status = status == STATUS_OK ? hold_to_promises(run, which, fault) : status;
    outcome->launches = running->prepared.launches;
    if (running->prepared.program && !running->prepared.program->is_set_up && run->trying == NO_WARNING)
        outcome->built = false;
    end_step(run, which, status == STATUS_WRONG ? STATUS_OK : status, fault);
}

// Reading the input back costs as much as reading a scan's output, so that is done once for all. Only if it
// has changed is each case run again and followed by a look of its own, which finds the one to blame and
// clears the others.
status_t inspect_all(batch_run_t *run, unsigned excluded, FILE *values, fault_t *fault)
{
    for (int one_by_one = 0; one_by_one < 2; one_by_one++) {
        for (size_t i = 0; i < run->count; i++) {
            if (!(run->outcomes[i].c.algorithm->traits & excluded) && begin_step(run, i)) {
                inspect(run, i, values, one_by_one);
                values = NULL;
            }
        }
        if (run->device_lost)
            return STATUS_OK;
        status_t damage = check_input_intact(&run->measurer->dc, &run->workload, fault);
        if (damage != STATUS_OK && damage != STATUS_WRONG)
            return damage;
        run->damage_unexplained |= damage == STATUS_WRONG;
        if (!run->damage_unexplained)
            break;
    }
    // The culprit did it only once, or while it was timed. It could be any of them, so none is verified.
    if (run->damage_unexplained)
        return FAIL(fault, STATUS_WRONG,
                    "this case or another of its size changed the input, and did not do so again; run them "
                    "one at a time");
    for (size_t i = 0; i < run->count; i++) {
        running_case_t *running = &run->cases[i];
        if (!begin_step(run, i))
            continue;
        if (run->trying == NO_WARNING)
            run->outcomes[i].max_error =
                fmax(run->outcomes[i].max_error, run->outcomes[i].comparison.max_error);
        end_step(run, i, running->verdict, &running->complaint);
        running->verdict = STATUS_OK;
    }
    return STATUS_OK;
}

void note_rerun(batch_run_t *run, size_t which)
{
    outcome_t *outcome = &run->outcomes[which];
    uint64_t *digests = run->cases[which].first_digests;
    unsigned nudge = run->workload.nudge;
    if (nudge == 1 && digests[1] == 0)
        digests[1] = outcome->comparison.digest;
    outcome->repeatable &= nudge > 1 || outcome->comparison.digest == digests[nudge];
    if (nudge == 0)
        outcome->max_error = fmax(outcome->max_error, outcome->comparison.max_error);
}
