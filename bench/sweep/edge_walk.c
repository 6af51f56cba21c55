#include "edge_walk.h"

#include "base/base.h"
#include "measure/child.h"
#include <inttypes.h>
#include <math.h>

bool is_to_blame(const outcome_t *outcome)
{
    return went_wrong(outcome) && !was_killed_from_outside(outcome->reason.message);
}

void skip_case(outcome_t *outcome, const char *why)
{
    fault_t reason;
    fault_describe(&reason, "%s", why);
    settle(outcome, STATUS_LIMIT, &reason);
}

static bool is_same_variant(const batch_t *a, const batch_t *b)
{
    return a->edge_kernel == b->edge_kernel && a->problem.in == b->problem.in &&
           a->problem.op == b->problem.op && a->wg.x == b->wg.x && a->items == b->items;
}

// Faults that are known need not be found again at every size, at a timeout or a crash each.
static const char *reason_to_spare(const edge_walk_t *walk, const grid_t *grid, const batch_t *batch)
{
    enum { ENOUGH_VARIANTS = 4 };
    if (walk->last_failed.edge_kernel != batch->edge_kernel)
        return NULL;
    bool same_variant = is_same_variant(&walk->last_failed, batch), sizes_are_ours = !grid->chosen[AXIS_SIZE];
    if (walk->timed_out && (sizes_are_ours || !same_variant))
        return "an earlier case of this kernel timed out";
    if (batch->is_brief || grid->briefly_checked)
        return "a smaller case of this kernel has failed";
    if (same_variant && sizes_are_ours && !batch->is_for_sanitizer)
        return "another size of the same type, operator and shape has failed";
    if (!same_variant && sizes_are_ours && walk->failed_variants >= ENOUGH_VARIANTS)
        return "the search ends once four variants have failed";
    return NULL;
}

static void leave_unchecked(const sweep_t *sweep, outcome_t *outcome, const char *why)
{
    fault_t note;
    fault_describe(&note, "%s: n=%" PRIu64 " went unchecked: %s", outcome->c.algorithm->name,
                   outcome->c.problem.n, why);
    if (sweep->observer.unchecked)
        sweep->observer.unchecked(sweep->observer.context, note.message);
    skip_case(outcome, why);
}

// Then its time is known well enough for a timeout to mean that it never ends.
static bool follows_half_its_size(const edge_walk_t *walk, const batch_t *batch)
{
    return batch->problem.n < 3 * walk->large_n;
}

double begin_edge_case(edge_walk_t *walk, const sweep_t *sweep, const batch_t *batch, outcome_t *outcome)
{
    double timeout = sweep->settings.timeout_seconds;
    const char *why = outcome->settled ? NULL : reason_to_spare(walk, sweep->grid, batch);
    if (why)
        skip_case(outcome, why);
    if (!batch->is_brief)
        walk->large_n = 0;
    if (outcome->settled || walk->large_n == 0)
        return timeout;
    double expected = walk->large_seconds * (double)batch->problem.n / (double)walk->large_n;
    if (expected > 4 * timeout)
        leave_unchecked(sweep, outcome, "by a smaller case's time, it would far outlast the --timeout");
    return follows_half_its_size(walk, batch) ? fmax(timeout, 3 * expected) : timeout;
}

void end_edge_case(edge_walk_t *walk, const sweep_t *sweep, const batch_t *batch, outcome_t *outcome,
                   double seconds)
{
    // A kernel that is only slow is not wrong, and a host that lacks room may kill the worker.
    bool is_too_much = outcome->status == STATUS_TIMEOUT ? !follows_half_its_size(walk, batch)
                                                         : went_wrong(outcome) && !is_to_blame(outcome);
    if (batch->is_brief && outcome->status != STATUS_LIMIT) {
        walk->large_seconds = is_too_much ? INFINITY : seconds;
        walk->large_n = batch->problem.n;
    }
    if (batch->is_brief && is_too_much)
        leave_unchecked(sweep, outcome, outcome->reason.message);
    if (!is_to_blame(outcome))
        return;
    if (walk->last_failed.edge_kernel != batch->edge_kernel)
        walk->failed_variants = 0;
    walk->failed_variants += !is_same_variant(&walk->last_failed, batch);
    walk->last_failed = *batch;
    walk->timed_out = outcome->status == STATUS_TIMEOUT;
}
