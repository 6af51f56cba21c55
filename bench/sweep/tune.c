// Searches for a device's fastest shapes. Every candidate is checked and timed as any case is.
#include "base/base.h"
#include "measure/worker.h"
#include "sweep.h"
#include <stdlib.h>

enum { FINALISTS = 4, KINDS = 2 }; // reduce and scan

typedef struct {
    const tune_t *tune;
    const device_facts_t *device;
    worker_t worker;
    candidates_t candidates[KINDS];
    double started, seconds;
    fault_t refusal; // of the latest case that could not run
} search_t;

static void tick(void *context)
{
    const search_t *search = context;
    const observer_t *observer = &search->tune->sweep.observer;
    double done = (seconds_now() - search->started) / search->seconds;
    if (observer->progress)
        observer->progress(observer->context, done < 1 ? done : 1, search->device,
                           &search->worker.sheet->batch);
}

static bool wants(const grid_t *grid, const batch_t *batch, primitive_t primitive)
{
    if (batch->is_listed)
        return (primitive == REDUCE) == (batch->problem.primitive == REDUCE);
    const axis_t *axis = &grid->axes[AXIS_PRIMITIVE];
    return axis_has(axis, primitive) || (primitive == SCAN_INCLUSIVE && axis_has(axis, SCAN_EXCLUSIVE));
}

static void enter_candidates(search_t *search)
{
    worksheet_t *sheet = search->worker.sheet;
    const batch_t *batch = &sheet->batch;
    device_facts_t unnamed = *search->device; // it lacks as much, but its params do not say so
    unnamed.without = 0;
    sheet->count = 0;
    for (primitive_t primitive = REDUCE; primitive <= SCAN_INCLUSIVE; primitive++) {
        case_t c = {find_algorithm("tuned"), batch->problem, batch->offset, .in_place = batch->in_place};
        c.problem.primitive = primitive;
        candidates_t *candidates = &search->candidates[primitive];
        candidates->count = 0;
        plan_t plan;
        if (wants(search->tune->sweep.grid, batch, primitive) &&
            make_plan(&c, &unnamed, &plan, &search->refusal) == STATUS_OK)
            list_candidates(&c, &unnamed, candidates);
        for (size_t i = 0; i < candidates->count; i++) {
            c.params = candidates->params[i];
            admit_case(&sheet->outcomes[sheet->count++], &c, batch, search->device,
                       &search->tune->sweep.settings);
        }
    }
}

static bool is_untuned(const search_t *search, const outcome_t *outcome)
{
    return outcome->c.params == search->candidates[outcome->c.problem.primitive].params[0];
}

static int compare_times(const void *first, const void *second)
{
    const outcome_t *a = first, *b = second;
    return (a->time.median > b->time.median) - (a->time.median < b->time.median);
}

static status_t blame_candidate(const outcome_t *outcome, fault_t *fault)
{
    const problem_t *problem = &outcome->c.problem;
    const layout_spec_t *spec = problem->layout.spec;
    return FAIL(fault, STATUS_WRONG,
                "tuned with --primitive %s --type %s --out-type %s --op %s --size %s --params '%s'%s%s%s: %s",
                primitive_names[problem->primitive], problem->in->name, problem->out->name,
                problem->op->path ? problem->op->path : problem->op->name, format_size(problem->n).chars,
                outcome->c.params, problem->reverse ? " --reverse" : "", spec ? ", on " : "",
                spec ? describe_spec(spec) : "", outcome->reason.message);
}

// A candidate that goes wrong is a fault in a kernel that users can run, so it ends the search.
static status_t run_candidates(search_t *search, fault_t *fault)
{
    worksheet_t *sheet = search->worker.sheet;
    TRY(worker_run(&search->worker, tick, search, fault));
    size_t kept = 0;
    for (const outcome_t *outcome = sheet->outcomes; outcome < sheet->outcomes + sheet->count; outcome++) {
        if (outcome->status == STATUS_OK)
            sheet->outcomes[kept++] = *outcome;
        else if (outcome->status != STATUS_LIMIT)
            return blame_candidate(outcome, fault);
        else
            search->refusal = outcome->reason;
    }
    sheet->count = kept;
    qsort(sheet->outcomes, sheet->count, sizeof(outcome_t), compare_times);
    return STATUS_OK;
}

// The fastest of many times is partly luck, so the leaders are timed afresh, beside the untuned shape.
static void enter_finalists(search_t *search)
{
    worksheet_t *sheet = search->worker.sheet;
    size_t kept = 0, ranks[KINDS] = {0};
    for (const outcome_t *outcome = sheet->outcomes; outcome < sheet->outcomes + sheet->count; outcome++) {
        outcome_t fresh = {.c = outcome->c};
        if (ranks[outcome->c.problem.primitive]++ < FINALISTS || is_untuned(search, outcome))
            sheet->outcomes[kept++] = fresh;
    }
    sheet->count = kept;
}

static void record_winner(const search_t *search, primitive_t primitive, tuning_table_t *table)
{
    const worksheet_t *sheet = search->worker.sheet;
    const outcome_t *winner = NULL, *untuned = NULL;
    for (const outcome_t *outcome = sheet->outcomes + sheet->count; outcome-- > sheet->outcomes;) {
        winner = outcome->c.problem.primitive == primitive ? outcome : winner;
        untuned =
            outcome->c.problem.primitive == primitive && is_untuned(search, outcome) ? outcome : untuned;
    }
    if (!winner)
        return;
    if (untuned && winner->time.high >= untuned->time.low) // no clear gain
        winner = untuned;

    // A size stands for the doubling that ends at it; one far beyond any cache, for all that are larger.
    uint64_t n = sheet->batch.problem.n;
    tuning_entry_t found = tuning_entry_for(&winner->c, search->device);
    found.first = n / 2 + 1;
    found.last = n >= UINT64_C(1) << 28 ? UINT64_MAX : n;
    copy_text(found.params, sizeof found.params, winner->c.params);
    tuning_set(table, &found);
    const tune_t *tune = search->tune;
    tune->found(tune->sweep.observer.context, &found, n, untuned ? untuned->time.median : 0,
                winner->time.median);
}

// Coarse sizes come first, so that a search which runs out of time has covered the whole range.
static unsigned pass_of(uint64_t n)
{
    unsigned power = ceil_log2(n);
    return power % 4 == 0 ? 0 : 1 + power % 2;
}

static status_t tune_device(search_t *search, double deadline, tuning_table_t *table, size_t *left_out,
                            fault_t *fault)
{
    size_t count = 0;
    batch_t *batches = grid_batches(search->tune->sweep.grid, search->device, &count);
    status_t status = STATUS_OK;
    for (size_t turn = 0; turn < 3 * count && status == STATUS_OK; turn++) {
        const batch_t *batch = &batches[turn % count];
        if (pass_of(batch->problem.n) != turn / count || batch->problem.n == 0 ||
            is_spared(search->tune->sweep.grid, search->device, batch))
            continue;
        if (seconds_now() > deadline) {
            ++*left_out;
            continue;
        }
        search->worker.sheet->batch = *batch;
        enter_candidates(search);
        status = run_candidates(search, fault);
        if (status != STATUS_OK)
            break;
        enter_finalists(search);
        status = run_candidates(search, fault);
        for (primitive_t primitive = REDUCE; primitive <= SCAN_INCLUSIVE && status == STATUS_OK; primitive++)
            record_winner(search, primitive, table);
    }
    free(batches);
    return status;
}

status_t run_tune(const tune_t *tune, tuning_table_t *table, size_t *left_out, fault_t *fault)
{
    // The worker reads each new batch's candidates, so they live in memory that it shares.
    void *shared = NULL;
    TRY(map_shared(sizeof(search_t), &shared, fault));
    search_t *search = shared;
    *search = (search_t){.tune = tune, .started = seconds_now(), .seconds = tune->budget_seconds};
    status_t status = STATUS_OK;
    *left_out = 0;
    for (size_t i = 0; i < tune->sweep.device_count && status == STATUS_OK; i++) {
        search->device = &tune->sweep.devices[i];
        status = worker_open(&search->worker, search->device, &tune->sweep.settings,
                             KINDS * (size_t)MAX_CANDIDATES, fault);
        if (status != STATUS_OK)
            break;
        double deadline =
            search->started + search->seconds * (double)(i + 1) / (double)tune->sweep.device_count;
        status = tune_device(search, deadline, table, left_out, fault);
        worker_close(&search->worker);
    }
    if (status == STATUS_OK)
        *fault = search->refusal;
    unmap_shared(shared, sizeof(search_t));
    return status;
}
