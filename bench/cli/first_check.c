// The short check that a user's code gets before a sweep times it.
#include "cli.h"

#include "base/base.h"
#include <inttypes.h>
#include <stdlib.h>

enum { DRAWN = 34 }; // each dimension at each of its edges

typedef struct {
    first_check_t *check;
    findings_t *findings;
} checking_t;

// Code that does not build for some type says so in that type's own rows.
static void on_failure(void *context, const failure_t *failure)
{
    const checking_t *checking = context;
    first_check_t *check = checking->check;
    if (failure->warning || failure->kind == FAILURE_BUILD || check->status != STATUS_OK)
        return;
    check->status = failure->kind == FAILURE_TIMEOUT ? STATUS_TIMEOUT : STATUS_WRONG;
    check->reason =
        intern("not timed, since a short check failed at n=%" PRIu64 ": %.*s", failure->replay.c.problem.n,
               (int)strcspn(failure->reason.message, "\n"), failure->reason.message);
    failure_t kept = *failure;
    kept.replay.input = generated_input(GENERATOR_RANDOM);
    findings_add(checking->findings, &kept);
}

static void on_unchecked(void *context, const char *what_and_why)
{
    findings_add_unchecked(((checking_t *)context)->findings, what_and_why);
}

// The sweep's types, operators and work-groups, with sizes, layouts and inputs of the check's own.
static void narrow_grid(grid_t *grid, const user_kernel_t *kernel)
{
    static bounds_t sizes = {1 << 8, 1 << 16};
    grid->briefly_checked = kernel;
    grid->has_edge_cases = true;
    grid->has_all_edge_cases = grid->is_listed = grid->chosen[AXIS_SIZE] = false;
    grid->axes[AXIS_ALGORITHM].count = grid->listed.count = grid->layout_count = grid->shards = 0;
    grid->axes[AXIS_CACHE].count = 1;
    const input_t *file = file_of(grid->inputs) ? grid->inputs : NULL;
    static uint64_t own_type;
    if (file && !grid->chosen[AXIS_TYPE]) {
        own_type = file_of(file)->type->id;
        grid->axes[AXIS_TYPE] = (axis_t){&own_type, .count = 1};
    }
    grid->inputs[0] = *generated_input(GENERATOR_RANDOM);
    grid->input_count = 1;
    grid->draw = (draw_t){DRAWN, grid->draw.seed, .sizes = &sizes, .size_count = 1, .seeks_faults = true};
}

static status_t run_first_check(first_check_t *check, const sweep_t *sweep, findings_t *findings,
                                fault_t *fault)
{
    grid_t *grid = memcpy(allocate_zeroed(1, sizeof *grid), sweep->grid, sizeof *grid); // which owns nothing
    narrow_grid(grid, check->kernel);
    checking_t checking = {check, findings};
    sweep_t checks = {grid, check->device, 1, sweep->settings,
                      .observer = {&checking, .failure = on_failure, .unchecked = on_unchecked}};
    checks.settings.timed = false;
    checks.settings.tries_edges = true;
    checks.settings.sanitize = SANITIZE_KERNELS;
    table_t rows = {0};
    status_t status = run_sweep(&checks, &rows, fault);
    table_free(&rows);
    free(grid);
    return status;
}

status_t check_first(first_check_t checks[MAX_KERNELS], const sweep_t *sweep, const device_facts_t *device,
                     outcome_t *outcome, findings_t *findings, fault_t *fault)
{
    first_check_t *check = &checks[outcome->c.algorithm->user - sweep->grid->kernels];
    if (check->device != device && !outcome->c.algorithm->user->has_fixed_shapes) {
        *check = (first_check_t){outcome->c.algorithm->user, .device = device};
        TRY(run_first_check(check, sweep, findings, fault));
    }
    if (check->status != STATUS_OK)
        settle(outcome, FAIL(fault, check->status, "%s", check->reason), fault);
    return STATUS_OK;
}
