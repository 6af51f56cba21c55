// Finds a small size at which a case still goes wrong.
#include "diagnose.h"
#include "measure/worker.h"
#include "user/user_header.h"

#include "base/base.h"

typedef struct {
    const settings_t *settings;
    failure_t *failure;
    worker_t worker;
    input_t input;
} shrinker_t;

// Keeps the failure at this size, if there is one.
static status_t probe(shrinker_t *shrinker, uint64_t n, bool *fails, fault_t *fault)
{
    const device_facts_t *device = shrinker->failure->replay.device;
    worksheet_t *sheet = shrinker->worker.sheet;
    case_t c = shrinker->failure->replay.c;
    resize_problem(&c.problem, n);
    sheet->batch = (batch_t){&shrinker->input, c.problem, c.offset, .edge_kernel = c.algorithm->user};
    sheet->count = 1;
    admit_case(sheet->outcomes, &c, &sheet->batch, device, shrinker->settings);
    TRY(worker_run(&shrinker->worker, NULL, NULL, fault));
    failure_t found = failure_of(sheet->outcomes, &sheet->batch, device);
    *fails = went_wrong(sheet->outcomes) && found.kind == FAILURE_RESULT;
    if (*fails) {
        found.warning = shrinker->failure->warning;
        found.replay.input = shrinker->failure->replay.input;
        *shrinker->failure = found;
    }
    return STATUS_OK;
}

// Doubling finds a small failing size even where most sizes pass. Halving the gap then finds an edge.
static status_t search(shrinker_t *shrinker, fault_t *fault)
{
    const uint64_t *failing = &shrinker->failure->replay.c.problem.n;
    sizes_t sizes = sizes_for(&shrinker->failure->replay.c);
    // Sizes are counted in their multiple.
    uint64_t passing = max_u64(1, sizes.least / sizes.multiple) - 1;
    for (bool doubling = true, is_first = true; passing + 1 < *failing / sizes.multiple; is_first = false) {
        uint64_t gap = *failing / sizes.multiple - passing;
        doubling &= is_first || passing < gap;
        uint64_t count = passing + (is_first ? 1 : doubling ? passing : gap / 2);
        bool fails = false;
        TRY(probe(shrinker, count * sizes.multiple, &fails, fault));
        passing = fails ? passing : count;
    }
    return STATUS_OK;
}

bool can_shrink(const failure_t *failure)
{
    uint64_t n = 0;
    const input_t *gates = gates_of(&failure->replay);
    return failure->replay.generator && !(gates && file_of(gates)) && failure->kind == FAILURE_RESULT &&
           !spec_sets_size(failure->replay.c.problem.layout.spec, &n);
}

status_t shrink_failure(const settings_t *settings, failure_t *failure, fault_t *fault)
{
    const generator_t *generator = failure->replay.generator;
    if (!can_shrink(failure))
        return STATUS_OK;
    settings_t probing = *settings;
    probing.timed = false;
    probing.values = NULL;
    probing.tries_edges &= failure->warning == NO_WARNING;
    probing.seed = failure->replay.seed;
    shrinker_t shrinker = {
        &probing, failure,
        .input = {generator->name, .generator = generator, .gates = gates_of(&failure->replay)}};
    TRY(worker_open(&shrinker.worker, failure->replay.device, &probing, 1, fault));
    status_t status = search(&shrinker, fault);
    worker_close(&shrinker.worker);
    return status;
}
