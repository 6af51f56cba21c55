// Walks the grid: plans each batch, has a worker run what can run, and turns the outcomes into rows.
#include "sweep.h"
#include "base/base.h"
#include "diagnose/diagnose.h"
#include "measure/bare.h"
#include "measure/worker.h"
#include "resume.h"
#include "rows.h"
#include <stdlib.h>

typedef struct {
    const sweep_t *sweep;
    table_t *table;
    resume_t resume;
    deriver_t deriver;

    const device_facts_t *device;
    const batch_t *batch;
    double cost_done, cost_in_all;
    uint64_t rows_in_all; // with those that the table came with
    device_context_t bare_device;

    // How the present kernel's edge cases have gone.
    batch_t last_failed;
    unsigned failed_variants;
    bool timed_out;
} walk_t;

static bool needs_running(walk_t *walk, const outcome_t *outcome)
{
    if (walk->resume.earlier_count == 0)
        return true;
    row_buffer_t buffer;
    fill_case_columns(&buffer, outcome, walk->batch, walk->device, &walk->sweep->settings);
    return resume_needs(&walk->resume, &buffer.row);
}

// Lists the batch's cases that need a row, and settles those that cannot run. Returns how many there are.
static size_t plan_batch(walk_t *walk, outcome_t *outcomes, bool only_costs)
{
    size_t case_count = 0, count = 0;
    bool only_counts = only_costs && !walk->sweep->observer.progress && walk->resume.earlier_count == 0;
    case_t *cases = grid_cases(walk->sweep->grid, walk->batch, walk->device, &case_count);
    for (const case_t *c = cases; c < cases + case_count; c++) {
        walk->rows_in_all += only_costs && c->way == 0;
        if (only_counts)
            continue;
        admit_case(&outcomes[count], c, walk->batch, walk->device, &walk->sweep->settings);
        count += needs_running(walk, &outcomes[count]);
    }
    free(cases);
    return count;
}

// Roughly in proportion to time: a fixed cost for each case, and one for the bytes that are checked.
static double cost_of(const walk_t *walk, const outcome_t *outcomes, size_t count)
{
    double fixed_bytes = (double)(walk->device->is_gpu ? 64 * MIB : 8 * MIB), cost = 0;
    for (const outcome_t *outcome = outcomes; outcome < outcomes + count; outcome++)
        if (!outcome->settled)
            cost += 1 + (double)operand_of(&outcome->c.problem, ROLE_INPUT).bytes / fixed_bytes;
    return cost;
}

static void report_progress(void *context)
{
    const walk_t *walk = context;
    const observer_t *observer = &walk->sweep->observer;
    if (observer->progress && walk->cost_in_all > 0)
        observer->progress(observer->context, walk->cost_done / walk->cost_in_all, walk->device, walk->batch);
}

static bool is_to_blame(const outcome_t *outcome)
{
    return went_wrong(outcome) && !was_killed_from_outside(outcome->reason.message);
}

static void report_failures(const walk_t *walk, const outcome_t *outcome)
{
    const observer_t *observer = &walk->sweep->observer;
    failure_t failure = failure_of(outcome, walk->batch, walk->device);
    if (is_to_blame(outcome))
        observer->failure(observer->context, &failure);
    for (warning_id_t id = 0; id < WARNING_COUNT && outcome->status == STATUS_OK; id++) {
        if (outcome->warnings[id].status == STATUS_OK)
            continue;
        failure = warning_of(outcome, id, walk->batch, walk->device);
        observer->failure(observer->context, &failure);
    }
}

static status_t hand_over_rows(walk_t *walk, size_t first_new, bool replaced, fault_t *fault)
{
    const observer_t *observer = &walk->sweep->observer;
    table_t *table = walk->table;
    if (replaced) { // the row may be a ceiling or a reference that others lacked
        deriver_free(&walk->deriver);
        walk->deriver = (deriver_t){0};
    }
    derive_columns(&walk->deriver, table, replaced ? 0 : first_new);
    if (replaced && observer->rows_replaced)
        return observer->rows_replaced(observer->context, table, fault);
    if (observer->rows && table->count > first_new)
        return observer->rows(observer->context, table->rows + first_new, table->count - first_new, fault);
    return STATUS_OK;
}

static status_t add_rows(walk_t *walk, const outcome_t *outcomes, size_t count, fault_t *fault)
{
    const sweep_t *sweep = walk->sweep;
    size_t first_new = walk->table->count;
    bool replaced = false;
    for (size_t i = 0; i < count;) {
        size_t ways = max_u64(1, outcomes[i].c.algorithm->ways);
        const outcome_t *outcome = pick_way(&outcomes[i], ways);
        if (outcome->status == STATUS_USAGE) // the fault is the run's, not the case's
            return FAIL(fault, STATUS_USAGE, "%s", outcome->reason.message);
        row_buffer_t buffer;
        fill_case_columns(&buffer, outcome, walk->batch, walk->device, &sweep->settings);
        fill_outcome_columns(&buffer, outcome, walk->device, &sweep->settings);
        if (sweep->grid->shards) {
            buffer.row.shard = sweep->grid->shard;
            buffer.row.shards = sweep->grid->shards;
            buffer.row.shard_cases = walk->rows_in_all;
        }
        size_t place = resume_put(&walk->resume, &buffer.row);
        replaced |= place < first_new;
        if (outcome->status == STATUS_OK && sweep->observer.success) {
            replay_t replay = replay_of(outcome, walk->batch, walk->device);
            sweep->observer.success(sweep->observer.context, &replay, place);
        }
        if (sweep->observer.failure)
            report_failures(walk, outcome);
        i += ways;
    }
    return hand_over_rows(walk, first_new, replaced, fault);
}

static bool is_same_variant(const batch_t *a, const batch_t *b)
{
    return a->edge_kernel == b->edge_kernel && a->problem.in == b->problem.in &&
           a->problem.op == b->problem.op && a->wg.x == b->wg.x && a->items == b->items;
}

// Faults that are known need not be found again at every size, at a timeout or a crash each.
static void spare_edge_case(walk_t *walk, outcome_t *outcome)
{
    enum { ENOUGH_VARIANTS = 4 };
    const batch_t *batch = walk->batch;
    if (walk->last_failed.edge_kernel != batch->edge_kernel || outcome->settled)
        return;
    bool same_variant = is_same_variant(&walk->last_failed, batch);
    bool sizes_are_ours = !walk->sweep->grid->chosen[AXIS_SIZE];
    const char *why = NULL;
    if (walk->timed_out && (sizes_are_ours || !same_variant))
        why = "an earlier case of this kernel timed out";
    else if (same_variant && sizes_are_ours && !batch->is_for_sanitizer)
        why = "a smaller size of the same type, operator and shape has failed";
    else if (!same_variant && sizes_are_ours && walk->failed_variants >= ENOUGH_VARIANTS)
        why = "the search ends once four variants have failed";
    if (why) {
        fault_describe(&outcome->reason, "%s", why);
        settle(outcome, STATUS_LIMIT, &outcome->reason);
    }
}

static void note_edge_case(walk_t *walk, const outcome_t *outcome)
{
    if (!is_to_blame(outcome))
        return;
    if (walk->last_failed.edge_kernel != walk->batch->edge_kernel)
        walk->failed_variants = 0;
    walk->failed_variants += !is_same_variant(&walk->last_failed, walk->batch);
    walk->last_failed = *walk->batch;
    walk->timed_out = outcome->status == STATUS_TIMEOUT;
}

static status_t run_batch_bare(walk_t *walk, outcome_t *outcomes, size_t count, fault_t *fault)
{
    for (outcome_t *outcome = outcomes; outcome < outcomes + count; outcome++) {
        if (outcome->settled)
            continue;
        if (!walk->bare_device.executor.device)
            TRY(device_context_open(&walk->bare_device, walk->device, fault));
        replay_t replay = replay_of(outcome, walk->batch, walk->device);
        settle(outcome, run_bare(&walk->bare_device, &replay, NULL, fault), fault);
    }
    return STATUS_OK;
}

static status_t run_sheet(walk_t *walk, worker_t *worker, fault_t *fault)
{
    worksheet_t *sheet = worker->sheet;
    if (walk->sweep->settings.bare)
        return run_batch_bare(walk, sheet->outcomes, sheet->count, fault);
    const observer_t *observer = &walk->sweep->observer;
    bool is_edge_case = walk->batch->edge_kernel && sheet->count > 0;
    if (is_edge_case)
        spare_edge_case(walk, sheet->outcomes);
    TRY(worker_run(worker, report_progress, walk, fault));
    TRY(sanitize_batch(&walk->sweep->settings, (unchecked_t){observer->context, observer->unchecked},
                       walk->device, walk->batch, sheet->outcomes, sheet->count, fault));
    if (is_edge_case)
        note_edge_case(walk, sheet->outcomes);
    return STATUS_OK;
}

static status_t walk_batch(walk_t *walk, worker_t *worker, bool only_costs, fault_t *fault)
{
    const volatile sig_atomic_t *interrupted = walk->sweep->settings.interrupted;
    if (interrupted && *interrupted) // a huge grid takes long to plan, with no worker to watch
        return FAIL(fault, STATUS_INTERRUPTED, "interrupted");
    worksheet_t *sheet = worker->sheet;
    sheet->batch = *walk->batch;
    sheet->count = plan_batch(walk, sheet->outcomes, only_costs);
    double cost = cost_of(walk, sheet->outcomes, sheet->count);
    if (only_costs) {
        walk->cost_in_all += cost;
        return STATUS_OK;
    }
    report_progress(walk);
    TRY(run_sheet(walk, worker, fault));
    walk->cost_done += cost;
    return add_rows(walk, sheet->outcomes, sheet->count, fault);
}

static status_t walk_devices(walk_t *walk, bool only_costs, fault_t *fault)
{
    const sweep_t *sweep = walk->sweep;
    status_t status = STATUS_OK;
    for (size_t device = 0; device < sweep->device_count && status == STATUS_OK; device++) {
        worker_t worker;
        size_t count = 0;
        walk->device = &sweep->devices[device];
        TRY(worker_open(&worker, walk->device, &sweep->settings, grid_max_cases(sweep->grid), fault));
        batch_t *batches = grid_batches(sweep->grid, walk->device, &count);
        for (size_t i = 0; i < count && status == STATUS_OK; i++) {
            walk->batch = &batches[i];
            status = walk_batch(walk, &worker, only_costs, fault);
        }
        worker_close(&worker);
        device_context_close(&walk->bare_device);
        walk->bare_device = (device_context_t){0};
        walk->last_failed.edge_kernel = NULL;
        free(batches);
    }
    return status;
}

status_t run_sweep(const sweep_t *sweep, table_t *table, fault_t *fault)
{
    walk_t walk = {.sweep = sweep, .table = table};
    resume_open(&walk.resume, table, sweep);
    bool looks_ahead = sweep->observer.progress || sweep->grid->shards || table->count > 0;
    status_t status = looks_ahead ? walk_devices(&walk, true, fault) : STATUS_OK;
    if (status == STATUS_OK && sweep->observer.note)
        resume_tell(&walk.resume, sweep->observer.note);
    if (status == STATUS_OK)
        status = walk_devices(&walk, false, fault);
    resume_close(&walk.resume);
    deriver_free(&walk.deriver);
    return status;
}
