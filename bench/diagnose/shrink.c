// Finds a small array on which a case still goes wrong, one dimension at a time.
#include "diagnose.h"
#include "measure/worker.h"
#include "user/user_kernel.h"

#include "base/base.h"
#include <stdlib.h>

enum { LARGE = 1 << 22 }; // a larger probe meets only the input that failed

typedef struct {
    const settings_t *settings;
    failure_t *failure;
    worker_t worker;
    input_t input;
    layout_spec_t *shared; // with the worker
} shrinker_t;

// A shape has its lengths as dimensions, runs have their counts and lengths, and all else has its lines.
// Ragged segments of several columns have those too, as their last.
static unsigned count_dimensions(const layout_spec_t *spec)
{
    return !spec ? 1
                 : (spec->run_count ? 2 * spec->run_count : (unsigned)max_u64(1, spec->shape.count)) +
                       (spec->form.inner > 0);
}

static bool is_inner(const layout_spec_t *spec, unsigned which)
{
    return spec && spec->form.inner && which + 1 == count_dimensions(spec);
}

// In elements, for a spec that sets no n.
static uint64_t size_step(const case_t *c)
{
    return sizes_for(c).multiple * line_length(c->problem.layout.spec);
}

static uint64_t get_dimension(const case_t *c, unsigned which)
{
    const layout_spec_t *spec = c->problem.layout.spec;
    if (is_inner(spec, which))
        return spec->form.inner;
    if (spec && spec->run_count)
        return which % 2 ? spec->runs[which / 2].most : spec->runs[which / 2].count;
    return spec && spec->shape.count ? spec->shape.lengths[which] : c->problem.n / size_step(c);
}

// `n` counts only where the spec sets none.
static case_t with_layout(case_t c, const layout_spec_t *spec, uint64_t n)
{
    bool has_offsets = c.problem.layout.has_offsets;
    spec_sets_size(spec, &n);
    c.problem.n = n;
    c.problem.layout = make_layout(spec, n);
    c.problem.layout.has_offsets = has_offsets;
    return c;
}

static case_t with_dimension(case_t c, unsigned which, uint64_t value)
{
    const layout_spec_t *spec = c.problem.layout.spec;
    if (!spec || (!is_inner(spec, which) && !spec_sets_size(spec, &(uint64_t){0})))
        return with_layout(c, spec, value * size_step(&c));
    layout_spec_t changed = *spec;
    if (is_inner(spec, which)) {
        changed.form.inner = value > 1 ? value : 0;
        return with_layout(c, keep_in_form(spec, changed.form), c.problem.n / spec->form.inner * value);
    }
    if (changed.run_count == 0) {
        changed.shape.lengths[which] = value;
        return with_layout(c, keep_in_form(keep_shape(changed.shape, changed.axis), spec->form), 0);
    }
    segment_run_t *run = &changed.runs[which / 2];
    *run = which % 2 ? (segment_run_t){run->count, min_u64(run->least, value), value}
                     : (segment_run_t){value, run->least, run->most};
    return with_layout(c, keep_in_form(keep_runs(changed.runs, changed.run_count), spec->form), 0);
}

// Keeps this case's failure, if it has one.
static status_t probe(shrinker_t *shrinker, case_t c, bool *fails, fault_t *fault)
{
    failure_t *failure = shrinker->failure;
    worksheet_t *sheet = shrinker->worker.sheet;
    const layout_spec_t *spec = c.problem.layout.spec;
    *fails = false;
    if (c.problem.n > MAX_SHRUNK_SIZE || (c.problem.n == 0 && failure->replay.c.problem.n > 0))
        return STATUS_OK;
    if (spec) {
        *shrinker->shared = *spec;
        c.problem.layout.spec = shrinker->shared;
    }
    sheet->batch = (batch_t){&shrinker->input, c.problem, c.offset, .edge_kernel = c.algorithm->user,
                             .is_brief = c.problem.n > LARGE};
    sheet->count = 1;
    admit_case(sheet->outcomes, &c, &sheet->batch, failure->replay.device, shrinker->settings);
    TRY(worker_run(&shrinker->worker, NULL, NULL, fault));
    failure_t found = failure_of(sheet->outcomes, &sheet->batch, failure->replay.device);
    *fails = went_wrong(sheet->outcomes) && found.kind == FAILURE_RESULT;
    if (*fails) {
        found.warning = failure->warning;
        found.replay.input = failure->replay.input;
        found.replay.c.problem.layout.spec = spec;
        *failure = found;
    }
    return STATUS_OK;
}

// Doubling finds a small failing value even where most values pass. Halving the gap then finds an edge.
static status_t search(shrinker_t *shrinker, unsigned which, fault_t *fault)
{
    uint64_t passing = 0, failing = get_dimension(&shrinker->failure->replay.c, which);
    for (bool doubling = true; passing + 1 < failing;) {
        doubling &= passing < failing - passing;
        uint64_t value = passing + (doubling ? max_u64(1, passing) : (failing - passing) / 2);
        bool fails = false;
        TRY(probe(shrinker, with_dimension(shrinker->failure->replay.c, which, value), &fails, fault));
        *(fails ? &failing : &passing) = value;
    }
    return STATUS_OK;
}

// A rule has only n to shrink, after which the last segment is the likely cause. Runs can say as much, and
// shrink further.
static status_t try_as_runs(shrinker_t *shrinker, fault_t *fault)
{
    const case_t *c = &shrinker->failure->replay.c;
    const layout_t *layout = &c->problem.layout;
    uint64_t slabs = count_slabs(layout), lines = c->problem.n / count_columns(layout);
    void *offsets = NULL;
    if (slabs < 2 || slabs > 1 << 24 || generate_offsets(&c->problem, &offsets, fault) != STATUS_OK)
        return STATUS_OK;
    uint64_t last = offset_at(layout, offsets, slabs) - offset_at(layout, offsets, slabs - 1);
    free(offsets);
    segment_run_t runs[] = {{min_u64(slabs - 1, lines - last), 1, 1}, {1, last, last}};
    const layout_spec_t *spec = keep_in_form(keep_runs(runs, COUNT_OF(runs)), layout->spec->form);
    return probe(shrinker, with_layout(*c, spec, 0), &(bool){false}, fault);
}

// A dimension may shrink further once another has. A run that plays no part goes altogether.
static status_t search_all(shrinker_t *shrinker, fault_t *fault)
{
    const problem_t *problem = &shrinker->failure->replay.c.problem;
    for (const layout_spec_t *before = NULL; !before || before != problem->layout.spec;) {
        before = problem->layout.spec;
        for (unsigned run = before ? before->run_count : 0; run-- > 0 && problem->layout.spec->run_count > 1;)
            TRY(probe(shrinker, with_dimension(shrinker->failure->replay.c, 2 * run, 0), &(bool){false},
                      fault));
        for (unsigned which = 0; which < count_dimensions(problem->layout.spec); which++)
            TRY(search(shrinker, which, fault));
        if (!before)
            break;
        if (before->length_of && before->run_count == 0)
            TRY(try_as_runs(shrinker, fault));
    }
    return STATUS_OK;
}

bool can_shrink(const failure_t *failure)
{
    const layout_spec_t *spec = failure->replay.c.problem.layout.spec;
    const input_t *gates = gates_of(&failure->replay);
    const user_kernel_t *kernel = failure->replay.c.algorithm->user;
    return !(kernel && kernel->has_fixed_shapes) && failure->replay.generator && !(gates && file_of(gates)) &&
           failure->kind == FAILURE_RESULT && !(spec && spec->offsets);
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
    void *shared = NULL;
    TRY(map_shared(sizeof(layout_spec_t), &shared, fault));
    shrinker_t shrinker = {
        &probing, failure,
        .input = {generator->name, .generator = generator, .gates = gates_of(&failure->replay)},
        .shared = shared};
    status_t status = worker_open(&shrinker.worker, failure->replay.device, &probing, 1, fault);
    if (status == STATUS_OK) {
        status = search_all(&shrinker, fault);
        worker_close(&shrinker.worker);
    }
    unmap_shared(shared, sizeof(layout_spec_t));
    return status;
}
