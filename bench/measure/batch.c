// What the cases of a batch meet, and in which order.
#include "batch_samples.h"

#include "base/base.h"
#include "peers/peers.h"
#include <inttypes.h>
#include <stdlib.h>

static status_t check_with(batch_run_t *run, const generator_t *generator, uint64_t seed, unsigned excluded,
                           fault_t *fault)
{
    if (run->device_lost)
        return STATUS_OK;
    TRY(load_input(run, generator, seed, fault));
    run->context[0] = '\0';
    if (generator && run->trying == NO_WARNING)
        snprintf(run->context, sizeof run->context, "with --input %s --seed %" PRIu64, generator->name, seed);
    return inspect_all(run, IS_BASELINE | excluded, NULL, fault);
}

// The size of an input has little to do with what its values show, so the built-in algorithms are spared the
// large ones.
static bool tries_edges(const batch_run_t *run)
{
    enum { LARGE = 1 << 17 };
    return run->measurer->settings->tries_edges && !run->batch->is_brief &&
           (run->batch->edge_kernel || run->batch->problem.n < LARGE);
}

static status_t look_for_falls(batch_run_t *run, fault_t *fault)
{
    const generator_t *generator = &generators[GENERATOR_PROBABILITIES];
    const problem_t *problem = &run->batch->problem;
    if (problem->op != ops[OP_SUM] || problem->out->kind != KIND_FLOAT ||
        run->batch->input->generator == generator)
        return STATUS_OK;
    size_t scans = 0;
    for (size_t i = 0; i < run->count; i++) {
        const outcome_t *outcome = &run->outcomes[i];
        run->cases[i].sits_out =
            outcome->c.problem.primitive == REDUCE || outcome->c.algorithm->traits & IS_BASELINE;
        scans += !run->cases[i].sits_out && !outcome->settled;
    }
    status_t status = scans ? check_with(run, generator, run->measurer->settings->seed, 0, fault) : STATUS_OK;
    for (size_t i = 0; i < run->count; i++)
        run->cases[i].sits_out = false;
    return status;
}

// Inputs that show faults which the batch's own may hide. Each also follows other data through the same
// scratch, which shows any value left over from an earlier run.
static status_t check_other_inputs(batch_run_t *run, fault_t *fault)
{
    const batch_t *batch = run->batch;
    const settings_t *settings = run->measurer->settings;
    if (batch->is_brief)
        return STATUS_OK;
    bool has_floats = batch->problem.in->kind == KIND_FLOAT || batch->problem.out->kind == KIND_FLOAT;
    test_inputs_t inputs = has_floats ? batch->problem.op->float_inputs : batch->problem.op->integer_inputs;
    inputs.always |= batch->problem.layout.kind == LAYOUT_FLAT ? 0 : inputs.in_segments;
    for (size_t i = 0; i < GENERATOR_COUNT; i++) {
        if (&generators[i] == batch->input->generator)
            continue;
        if (inputs.always >> i & 1)
            TRY(check_with(run, &generators[i], settings->seed, 0, fault));
        else if (inputs.edges >> i & 1 && tries_edges(run))
            TRY(check_with(run, &generators[i], settings->seed, IS_REFERENCE, fault));
    }
    for (unsigned repeat = 1; repeat <= settings->repeats; repeat++)
        TRY(check_with(run, &generators[GENERATOR_RANDOM], settings->seed + repeat, 0, fault));
    return look_for_falls(run, fault);
}

static void skip_references_that_differ(batch_run_t *run)
{
    const batch_t *batch = run->batch;
    if ((batch->input->generator && batch->input->generator != &generators[GENERATOR_NAN]) ||
        !picks_a_winner(batch->problem.op) || !reference_input_has_nan(run->workload.reference))
        return;
    for (size_t i = 0; i < run->count; i++) {
        const peer_t *peer = run->cases[i].prepared.execution.plan.peer;
        fault_t fault;
        if (peer && !peer->passes_over_nan && begin_step(run, i))
            end_step(run, i,
                     FAIL(&fault, STATUS_LIMIT,
                          "the input has NaN, which this library's %s treats in a way of its own",
                          batch->problem.op->name),
                     &fault);
    }
}

static status_t check_own_input(batch_run_t *run, fault_t *fault)
{
    const settings_t *settings = run->measurer->settings;
    if (run->device_lost)
        return STATUS_OK;
    TRY(load_input(run, run->batch->input->generator, settings->seed, fault));
    skip_references_that_differ(run);
    run->context[0] = '\0';
    TRY(inspect_all(run, 0, settings->values, fault));
    for (size_t i = 0; i < run->count; i++) {
        run->cases[i].first_digests[0] = run->outcomes[i].comparison.digest;
        run->outcomes[i].repeatable = true;
    }
    copy_text(run->context, sizeof run->context, "though an earlier run was right");
    if (run->batch->is_brief && !settings->timed)
        return STATUS_OK;
    (settings->timed ? time_all : nudge_all)(run);
    if (run->device_lost)
        return STATUS_OK;
    TRY(nudge_workload(&run->workload, &run->measurer->dc, 0, fault));

    // Two runs of a small float sum may well agree by luck, and few samples of a user's code are alike.
    bool has_few_runs = !settings->timed;
    for (size_t i = 0; i < run->count; i++)
        has_few_runs |= run->outcomes[i].c.algorithm->user != NULL;
    bool needs_more = has_few_runs && is_inexact(run->batch->problem.out, run->batch->problem.op) &&
                      run->batch->problem.n <= 1 << 20;
    for (unsigned rerun = 0; rerun < (needs_more ? 4 : 1); rerun++) {
        TRY(inspect_all(run, rerun ? IS_BASELINE : 0, NULL, fault));
        for (size_t i = 0; i < run->count; i++)
            note_rerun(run, i);
    }
    return STATUS_OK;
}

static void start_trying(batch_run_t *run, warning_id_t warning)
{
    run->trying = warning;
    for (size_t i = 0; i < run->count; i++) {
        const case_t *c = &run->outcomes[i].c;
        run->cases[i].sits_out = (c->algorithm->traits & (IS_BASELINE | IS_REFERENCE)) ||
                                 c->algorithm == run->measurer->activity->fatal[warning] ||
                                 (warning == WARNING_IN_PLACE &&
                                  (c->in_place || c->out_offset || in_place_answer(c->algorithm) == SAID_NO));
    }
}

// A user's teardown may crash or hang too, and its case is then to blame.
static void tear_down_programs(batch_run_t *run)
{
    activity_t *activity = run->measurer->activity;
    for (size_t i = 0; i < run->count && !run->device_lost; i++) {
        enter_stage(&run->measurer->dc, STAGE_TEARDOWN);
        activity->outcome = &run->outcomes[i];
        close_program_case(run->cases[i].prepared.program);
        run->cases[i].prepared.program = NULL;
        activity->outcome = NULL;
    }
}

// What was not asked of the cases, but their users may come to rely on.
static status_t look_for_warnings(batch_run_t *run, fault_t *fault)
{
    uint64_t seed = run->measurer->settings->seed;
    if (run->batch->problem.in->kind == KIND_FLOAT) {
        start_trying(run, WARNING_NAN);
        TRY(check_with(run, &generators[GENERATOR_NAN], seed, 0, fault));
    }
    const problem_t *problem = &run->batch->problem;
    if (problem->in->kind == KIND_FLOAT && picks_a_winner(problem->op) &&
        !run->measurer->dc.executor.facts.flushes_subnormals) {
        start_trying(run, WARNING_SUBNORMAL);
        TRY(check_with(run, &generators[GENERATOR_SUBNORMAL], seed, 0, fault));
    }
    tear_down_programs(run);
    start_trying(run, WARNING_IN_PLACE);
    for (size_t i = 0; i < run->count; i++) {
        if (!begin_step(run, i))
            continue;
        case_t in_place = run->outcomes[i].c;
        in_place.in_place = true;
        close_case(&run->cases[i].prepared);
        end_step(run, i, open_case(&run->cases[i].prepared, &run->measurer->dc, &in_place, fault), fault);
    }
    return check_with(run, run->batch->input->generator, seed, 0, fault);
}

// Many at a time, so that few cores idle behind the last. A user's kernel is left to its own case.
static void build_ahead(batch_run_t *run)
{
    enum { MOST_PLANS = 1024 };
    activity_t *activity = run->measurer->activity;
    executor_t *executor = &run->measurer->dc.executor;
    size_t all = run->count + run->batch->later_count, threads = usable_threads();
    const plan_t *plans[MOST_PLANS];
    plan_t *room = allocate_zeroed(min_u64(all, MOST_PLANS), sizeof *room);
    for (size_t next = 0; next < all && threads > 1 && !activity->building.settled;) {
        size_t count = 0;
        for (fault_t unused; next < all && count < MOST_PLANS; next++) {
            bool is_later = next >= run->count;
            const case_t *c = is_later ? &run->batch->later[next - run->count] : &run->outcomes[next].c;
            plans[count] = &room[count];
            count += (is_later || !run->outcomes[next].settled) && !c->algorithm->user &&
                     make_plan(c, &executor->facts, &room[count], &unused) == STATUS_OK;
        }
        // The timeout is for one program, and each thread has several in turn.
        enter_stage(&run->measurer->dc, STAGE_BUILD);
        size_t further_turns = count / (2 * threads);
        activity->clock.since =
            seconds_now() + (double)further_turns * run->measurer->settings->timeout_seconds;
        activity->outcome = &activity->building;
        executor_build_ahead(executor, plans, count);
        activity->outcome = NULL;
    }
    free(room);
}

static status_t run_cases(batch_run_t *run, fault_t *fault)
{
    build_ahead(run);
    for (size_t i = 0; i < run->count; i++) {
        outcome_t *outcome = &run->outcomes[i];
        if (begin_step(run, i))
            outcome->built = end_step(
                run, i, open_case(&run->cases[i].prepared, &run->measurer->dc, &outcome->c, fault), fault);
    }
    // Timing must come after every check. Without it the user's own input leads, so that its fault is the one
    // reported and its values are written.
    bool timed = run->measurer->settings->timed;
    TRY(timed ? check_other_inputs(run, fault) : check_own_input(run, fault));
    TRY(timed ? check_own_input(run, fault) : check_other_inputs(run, fault));
    return tries_edges(run) ? look_for_warnings(run, fault) : STATUS_OK;
}

bool run_batch(measurer_t *measurer, const batch_t *batch, outcome_t *outcomes, size_t count)
{
    batch_run_t run = {measurer, batch,
                       outcomes, allocate_zeroed(count, sizeof(running_case_t)),
                       count,    .device_lost = false};
    run.digester = measurer->settings->timed ? &measurer->digester : NULL;
    fault_t fault;
    status_t status = run_cases(&run, &fault);
    tear_down_programs(&run);
    if (!run.device_lost)
        settle_rest(outcomes, count, status, &fault);

    for (size_t i = 0; i < count; i++)
        close_case(&run.cases[i].prepared);
    free(run.cases);
    workload_free(&run.workload);
    release_arenas(&measurer->dc);
    return !run.device_lost && status != STATUS_DEVICE;
}
