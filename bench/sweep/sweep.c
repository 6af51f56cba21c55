// Walks the grid: plans each batch, has a worker run what can run, and turns the outcomes into rows.
#include "sweep.h"
#include "base/base.h"
#include "diagnose/diagnose.h"
#include "edge_walk.h"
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

    edge_walk_t edges;
    settings_t settings; // the worker's, whose timeout a large case may raise

    // The cases of all listed batches, so that the worker can build many programs at once.
    const batch_t *batches;
    size_t batch_count;
    case_t *listed;
    size_t *listed_starts, built_until; // by the batches' numbers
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
        if (is_spared(walk->sweep->grid, walk->device, walk->batch))
            skip_case(&outcomes[count], "this preset leaves such a size to GPUs; give --size to run it here");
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
        // The fault is the run's, not the case's.
        if (outcome->status == STATUS_USAGE ||
            (outcome->status == STATUS_UNAVAILABLE && (outcome->c.algorithm->traits & IS_PYTHON)))
            return FAIL(fault, outcome->status, "%s", outcome->reason.message);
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

// Before the worker starts, so that it has them too.
static void list_cases(walk_t *walk, const batch_t *batches, size_t count)
{
    size_t total = 0, capacity = 0;
    walk->listed_starts = allocate_zeroed(count + 1, sizeof *walk->listed_starts);
    for (size_t i = 0; i < count; walk->listed_starts[++i] = total) {
        size_t more = 0;
        case_t *cases = batches[i].is_listed && !batches[i].edge_kernel &&
                                !is_spared(walk->sweep->grid, walk->device, &batches[i])
                            ? grid_cases(walk->sweep->grid, &batches[i], walk->device, &more)
                            : NULL;
        for (size_t each = 0; each < more; each++) {
            walk->listed = grow(walk->listed, total, &capacity, sizeof *cases);
            walk->listed[total++] = cases[each];
        }
        free(cases);
    }
    walk->batches = batches;
    walk->batch_count = count;
}

// A listed problem often has a program of its own, and compilers take one core each.
static void build_later_programs(walk_t *walk, batch_t *batch)
{
    size_t number = (size_t)(walk->batch - walk->batches), *starts = walk->listed_starts;
    // With many, the wait for the last program counts for little. But the first rows should come soon, even
    // from NVIDIA's OpenCL, which builds one program at a time.
    size_t batches_ahead = min_u64(usable_threads() + 3 * number, 16 * usable_threads());
    if (number < walk->built_until || starts[number] == starts[number + 1])
        return;
    walk->built_until = min_u64(walk->batch_count, number + batches_ahead);
    batch->later = walk->listed + starts[number + 1];
    batch->later_count = starts[walk->built_until] - starts[number + 1];
}

static status_t run_sheet(walk_t *walk, worker_t *worker, fault_t *fault)
{
    const sweep_t *sweep = walk->sweep;
    const observer_t *observer = &sweep->observer;
    worksheet_t *sheet = worker->sheet;
    if (sweep->settings.bare)
        return run_batch_bare(walk, sheet->outcomes, sheet->count, fault);
    for (outcome_t *outcome = sheet->outcomes; outcome < sheet->outcomes + sheet->count; outcome++) {
        if (observer->vet && !outcome->settled && outcome->c.algorithm->user)
            TRY(observer->vet(observer->context, walk->device, outcome, fault));
        if (!outcome->settled)
            build_later_programs(walk, &sheet->batch);
    }
    bool is_edge_case = walk->batch->edge_kernel && sheet->count > 0;
    walk->settings.timeout_seconds = is_edge_case
                                         ? begin_edge_case(&walk->edges, sweep, walk->batch, sheet->outcomes)
                                         : sweep->settings.timeout_seconds;
    double started = seconds_now();
    TRY(worker_run(worker, report_progress, walk, fault));
    double seconds = seconds_now() - started;
    TRY(sanitize_batch(&sweep->settings, (unchecked_t){observer->context, observer->unchecked}, walk->device,
                       walk->batch, sheet->outcomes, sheet->count, fault));
    if (is_edge_case)
        end_edge_case(&walk->edges, sweep, walk->batch, sheet->outcomes, seconds);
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
        TRY(worker_open(&worker, walk->device, &walk->settings, grid_max_cases(sweep->grid), fault));
        batch_t *batches = grid_batches(sweep->grid, walk->device, &count);
        if (!only_costs)
            list_cases(walk, batches, count);
        for (size_t i = 0; i < count && status == STATUS_OK; i++) {
            walk->batch = &batches[i];
            status = walk_batch(walk, &worker, only_costs, fault);
        }
        worker_close(&worker);
        device_context_close(&walk->bare_device);
        walk->bare_device = (device_context_t){0};
        walk->edges = (edge_walk_t){0};
        free(walk->listed);
        free(walk->listed_starts);
        walk->listed = NULL;
        walk->listed_starts = NULL;
        walk->built_until = 0;
        free(batches);
    }
    return status;
}

status_t run_sweep(const sweep_t *sweep, table_t *table, fault_t *fault)
{
    walk_t walk = {.sweep = sweep, .table = table, .settings = sweep->settings};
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
