#include "variants.h"

#include "plan/planning.h"
#include "segment_shapes.h"
#include "segments.h"
#include "tuned_shapes.h"
#include <assert.h>
#include <stdlib.h>

#define POWER(exponent) (UINT64_C(1) << (exponent))
#define UNBOUNDED MAX_ELEMENTS

static const algorithm_t tuned = {"tuned", plan_tuned, plan_tuned,
                                  .traits = TAKES_PARAMS | TAKES_SEGMENTS | TAKES_GATES};

// Each program costs a compilation, so there are only as many sizes as have shapes worth telling apart. A
// variant takes the sizes up to one of these, and is shaped for that one.
static const uint64_t flat_sizes[] = {POWER(10), POWER(12), POWER(14), POWER(16), POWER(18),
                                      POWER(20), POWER(21), POWER(22), POWER(23), POWER(24),
                                      POWER(25), POWER(26), POWER(27), POWER(28), UNBOUNDED};
static const uint64_t segment_sizes[] = {POWER(16), POWER(20), POWER(22), UNBOUNDED};
static const uint64_t skewed_sizes[] = {POWER(18), UNBOUNDED};

// Matrices that want about the same shape of tile. Where `columns` is 0, the sample has as many as fit.
static const struct {
    bounds_t lines, inner;
    uint64_t columns;
} matrices[] = {
    {{1, UNBOUNDED}, {2, 4}, 4},
    {{1, UNBOUNDED}, {5, 16}, 16},
    {{1, 8}, {17, UNBOUNDED}, 0},
    {{9, FEW_LINES}, {17, UNBOUNDED}, 0},
    {{FEW_LINES + 1, UNBOUNDED}, {17, 255}, 64},
    {{FEW_LINES + 1, UNBOUNDED}, {256, UNBOUNDED}, 256},
};

// The problem as a matrix. Where its segments are not columns, they have about this length.
static problem_t as_matrix(problem_t problem, uint64_t lines, uint64_t inner, uint64_t length)
{
    layout_t *layout = &problem.layout;
    problem.n = lines * inner;
    length = inner > 1 ? lines : min_u64(length, max_u64(lines, 1));
    if (layout->kind != LAYOUT_FLAT)
        *layout = (layout_t){layout->kind, groups_for(lines, length) * inner, length, .inner = inner};
    return problem;
}

static void add_variant(variants_t *variants, case_t sample, reach_t reach)
{
    if (reach.n.most < variants->least_n)
        return;
    assert(variants->count < MAX_VARIANTS);
    variant_t *variant = allocate_zeroed(1, sizeof *variant);
    variants->list[variants->count++] = variant;
    variant->reach = reach;
    variant->reach.sample = &variant->sample.problem;
    variant->sample = sample;
    variant->sample.algorithm = &tuned;
    variant->sample.reach = &variant->reach;
}

static void add_sizes(variants_t *variants, const problem_t *largest, const uint64_t *sizes, bool is_skewed)
{
    enum { USUAL_LENGTH = 1000 };
    for (bounds_t n = {is_walked(largest), 0}; n.least <= largest->n; n.least = n.most + 1) {
        n.most = min_u64(*sizes++, largest->n);
        add_variant(variants,
                    (case_t){.problem = as_matrix(*largest, n.most, 1, USUAL_LENGTH), .is_skewed = is_skewed},
                    (reach_t){n, n, .inner = {1, 1}});
    }
}

static void add_matrices(variants_t *variants, const problem_t *largest)
{
    uint64_t n = largest->n, fixed = largest->layout.inner;
    for (size_t i = 0; i < COUNT_OF(matrices); i++) {
        bounds_t lines = matrices[i].lines, inner = matrices[i].inner;
        if (fixed)
            inner = (bounds_t){max_u64(inner.least, fixed), min_u64(inner.most, fixed)};
        lines.most = min_u64(lines.most, n / inner.least);
        if (lines.most == 0 || inner.least > inner.most || lines.least > lines.most)
            continue;
        uint64_t columns = fixed ? fixed : matrices[i].columns;
        columns = columns ? columns : round_up(n / lines.most, 256);
        uint64_t sample_lines = matrices[i].columns ? max_u64(lines.least, n / columns) : lines.most;
        // Columns are moved element by element, so any program of theirs takes skewed arrays.
        add_variant(variants,
                    (case_t){.problem = as_matrix(*largest, sample_lines, columns, 0), .is_skewed = true},
                    (reach_t){{1, n}, lines, .inner = inner});
    }
}

void list_variants(variants_t *variants, const problem_t *largest)
{
    problem_t empty = as_matrix(*largest, 0, 1, 1);
    empty.reverse = false;
    if (is_walked(largest) && (largest->primitive == REDUCE || may_have_extras(largest)))
        add_variant(variants, (case_t){.problem = empty, .is_skewed = true},
                    (reach_t){.inner = {1, UNBOUNDED}});
    if (!has_columns(largest)) {
        add_sizes(variants, largest, is_walked(largest) ? segment_sizes : flat_sizes, false);
        if (largest->primitive != REDUCE || largest->op->takes_gates)
            add_sizes(variants, largest, skewed_sizes, true);
    }
    if (largest->layout.kind == LAYOUT_AXIS)
        add_matrices(variants, largest);
}

void variants_free(variants_t *variants)
{
    while (variants->count > 0)
        free(variants->list[--variants->count]);
}

// A tuning may be another device's, with limits that this one lacks.
static status_t shape_variant(variant_t *variant, const tuning_table_t *table, fault_t *fault)
{
    const device_facts_t *device = &variant->facts;
    case_t c = variant->sample;
    plan_t *plan = &variant->execution.plan;
    c.params = tuning_find(table, &c, device);
    if (!c.params || make_plan(&c, device, plan, fault) != STATUS_OK) {
        c.params = NULL;
        TRY(make_plan(&c, device, plan, fault));
    }
    return choose_tuning(&c, device, &variant->tuning, fault);
}

static status_t schedule(variant_t *variant, const executor_t *executor, const case_t *c, fault_t *fault)
{
    execution_t *execution = &variant->execution;
    execution->c = *c;
    execution->c.reach = &variant->reach;
    execution->c.is_skewed = variant->sample.is_skewed;
    clear_schedule(&execution->plan);
    TRY(plan_job(&(job_t){&execution->c, &variant->facts, variant->tuning, &execution->plan}, fault));
    TRY(check_arguments(&execution->plan, fault));
    return find_kernels(executor, execution, fault);
}

// What a schedule reserves grows with the lines and with the columns. So for each short range of lines, the
// most of those with the most columns that the fewest allow needs as much as any case does.
static status_t find_room(variants_t *variants, variant_t *variant, const executor_t *executor,
                          fault_t *fault)
{
    const reach_t *reach = &variant->reach;
    const plan_t *plan = &variant->execution.plan;
    case_t c = variant->sample;
    c.offset = pack_length(&c.problem) - 1;
    for (bounds_t lines = reach->lines; lines.least <= reach->lines.most; lines.least = lines.most + 1) {
        lines.most = min_u64(lines.least + lines.least / 8, reach->lines.most);
        uint64_t inner = min_u64(reach->inner.most, max_u64(1, reach->n.most / max_u64(1, lines.least)));
        c.problem = as_matrix(c.problem, lines.most, inner, UNBOUNDED);
        TRY(schedule(variant, executor, &c, fault));
        variants->scratch_bytes = max_u64(variants->scratch_bytes, plan->scratch_bytes);
        variants->state_bytes = max_u64(variants->state_bytes, plan->state_bytes);
    }
    return STATUS_OK;
}

// Finding the room also finds every kernel that a call may launch.
static status_t build_variant(variants_t *variants, variant_t *variant, executor_t *executor,
                              const tuning_table_t *table, fault_t *fault)
{
    for (;;) {
        TRY(executor_build(executor, &variant->execution, fault));
        TRY(find_room(variants, variant, executor, fault));
        if (!lower_to_kernel_limit(&variant->execution, &variant->facts))
            return STATUS_OK;
        TRY(shape_variant(variant, table, fault));
    }
}

status_t build_variants(variants_t *variants, executor_t *executor, const tuning_table_t *table,
                        fault_t *fault)
{
    const plan_t *plans[MAX_VARIANTS];
    for (size_t i = 0; i < variants->count; i++) {
        variants->list[i]->facts = executor->facts;
        TRY(shape_variant(variants->list[i], table, fault));
        plans[i] = &variants->list[i]->execution.plan;
    }
    executor_build_ahead(executor, plans, variants->count);
    variants->scratch_bytes = variants->state_bytes = 0;
    for (size_t i = 0; i < variants->count; i++)
        TRY(build_variant(variants, variants->list[i], executor, table, fault));
    return STATUS_OK;
}

bool are_skewed(const problem_t *problem, uint64_t in_offset, uint64_t other_offset)
{
    return (other_offset - in_offset) % pack_length(problem) != 0;
}

static bool is_within(bounds_t bounds, uint64_t value)
{
    return value >= bounds.least && value <= bounds.most;
}

status_t schedule_call(variants_t *variants, const executor_t *executor, const case_t *c,
                       execution_t **execution, fault_t *fault)
{
    uint64_t n = c->problem.n, inner = has_columns(&c->problem) ? c->problem.layout.inner : 1,
             lines = n / inner;
    for (size_t i = 0; i < variants->count; i++) {
        variant_t *variant = variants->list[i];
        if (!is_within(variant->reach.n, n) || !is_within(variant->reach.lines, lines) ||
            !is_within(variant->reach.inner, inner) || (c->is_skewed && !variant->sample.is_skewed))
            continue;
        *execution = &variant->execution;
        const plan_t *plan = &variant->execution.plan;
        TRY(schedule(variant, executor, c, fault));
        if ((c->has_initial || c->has_total) && !plan->takes_extras)
            return FAIL(fault, STATUS_LIMIT,
                        "the %s design, which this device runs, takes no initial value or total",
                        design_names[variant->tuning.design]);
        if (plan->scratch_bytes > variants->scratch_bytes || plan->state_bytes > variants->state_bytes)
            return FAIL(fault, STATUS_FAILED, "the plan has too little scratch memory for this shape");
        return STATUS_OK;
    }
    return FAIL(fault, STATUS_USAGE, "the plan was not made for these arrays");
}
