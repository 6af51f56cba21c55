#include "variants.h"

#include <stdlib.h>
#include <string.h>

static const algorithm_t tuned = {"tuned", plan_tuned, plan_tuned,
                                  .traits = TAKES_PARAMS | TAKES_SEGMENTS | TAKES_GATES};

void variants_free(variants_t *variants)
{
    while (variants->count > 0)
        free(variants->list[--variants->count]);
    free(variants->list);
    *variants = (variants_t){0};
}

// The problem as a matrix. Where its segments are not columns, they have about this length.
static problem_t as_matrix(problem_t problem, uint64_t lines, uint64_t inner, uint64_t length)
{
    layout_t *layout = &problem.layout;
    problem.n = lines * inner;
    length = inner > 1 ? lines : min_u64(length, max_u64(lines, 1));
    if (layout->kind != LAYOUT_FLAT)
        *layout = (layout_t){layout->kind,   groups_for(lines, length) * inner, length,
                             .inner = inner, .is_narrow = layout->is_narrow,    .pitch = layout->pitch};
    if (layout->pitch)
        layout->pitch = layout->row = inner > 1 ? inner : length;
    return problem;
}

static status_t try_shape(variant_t *variant, const char *tuning, fault_t *fault)
{
    job_t *job = &variant->job;
    variant->served.sample.tuning = tuning;
    *job = (job_t){variant->served, &variant->facts, .plan = &variant->execution.plan};
    TRY(begin_plan(&job->served.sample, job->device, job->plan, fault));
    TRY(build_program(job, fault));
    if (variant->call.algorithm) {
        TRY(schedule_case(job, &variant->call, fault));
        keep_chosen_kernel(job);
    }
    return check_plan(&job->served.sample, job->device, job->plan, fault);
}

// A tuning may be another device's, with limits that this one lacks.
static status_t shape_variant(variant_t *variant, const char *tuning, fault_t *fault)
{
    return tuning && try_shape(variant, tuning, fault) == STATUS_OK ? STATUS_OK
                                                                    : try_shape(variant, NULL, fault);
}

typedef struct {
    variants_t *variants;
    const device_facts_t *device;
    const tuning_table_t *table;
    const problem_t *largest;
    const case_t *call; // or NULL, for all
} listing_t;

static variant_t *append_variant(const listing_t *listing, const problem_class_t *served)
{
    variants_t *variants = listing->variants;
    variants->list = grow(variants->list, variants->count, &variants->capacity, sizeof(variant_t *));
    variant_t *variant = allocate_zeroed(1, sizeof *variant); // which may jump out, so it is counted later
    variants->list[variants->count++] = variant;
    variant->served = *served;
    variant->facts = *listing->device;
    if (listing->call) {
        variant->call = *listing->call;
        variant->call.algorithm = &tuned;
    }
    return variant;
}

// Adds the variants for the sample of a class, and narrows the class to the problems that they serve.
// With a program for each kernel, more cores can share the compiling. But a class's kernels must keep one
// shape, which is sure only of a default on CUDA.
static status_t add_variants(const listing_t *listing, problem_class_t *served, fault_t *fault)
{
    served->sample.algorithm = &tuned;
    served->sample.in_place = false;
    const char *tuning = tuning_for_class(listing->table, served, listing->device);
    bool may_split = !listing->call && !tuning && listing->device->dialect == DIALECT_CUDA;
    for (size_t kernel = 0;; kernel++) {
        variant_t *variant = append_variant(listing, served);
        job_t *job = &variant->job;
        TRY(shape_variant(variant, tuning, fault));
        variant->served = job->served;
        variant->served.sample.problem.n = job->served.n.most; // so that any later shape serves them all
        if (may_split && job->kernels)
            keep_kernel(job, job->kernels[kernel]);
        if (!may_split || !job->kernels || !job->kernels[kernel + 1]) {
            *served = job->served;
            return STATUS_OK;
        }
    }
}

// Goes through the measures, and for each through the sizes, one class at a time.
static status_t list_layout(const listing_t *listing, uint64_t inner, bool is_skewed, fault_t *fault)
{
    const problem_t *largest = listing->largest;
    case_t c = {.problem = as_matrix(*largest, 1, inner, 1), .is_skewed = is_skewed};
    tuned_layout_t layout = tuned_layout_of(&c);
    bool is_fixed =
        layout.kind == TUNED_FLAT || layout.kind == TUNED_KEYS || (inner > 1 && largest->layout.inner);
    for (uint64_t last = is_fixed ? layout.measure : largest->n, end; layout.measure <= last;
         layout.measure = end + 1) {
        end = last;
        uint64_t n =
            max_u64(listing->variants->least_n, layout.kind == TUNED_KEYS ? 1 : max_u64(layout.measure, 1));
        for (problem_class_t served; n <= largest->n; n = served.n.most + 1) {
            c.problem.n = n;
            served = (problem_class_t){c, layout, {n, largest->n}, {layout.measure, last}};
            TRY(add_variants(listing, &served, fault));
            end = min_u64(end, served.measure.most);
        }
    }
    return STATUS_OK;
}

static status_t list_all(const listing_t *listing, fault_t *fault)
{
    const problem_t *largest = listing->largest;
    problem_class_t empty = class_of(&(case_t){.problem = as_matrix(*largest, 0, 1, 1)});
    if (listing->variants->least_n == 0 && (largest->primitive == REDUCE || may_have_initial(largest)))
        TRY(add_variants(listing, &empty, fault));
    for (int is_skewed = 0; is_skewed <= (largest->primitive != REDUCE || largest->op->takes_gates);
         is_skewed++) {
        if (!has_columns(largest))
            TRY(list_layout(listing, 1, is_skewed, fault));
        if (has_columns(largest) || (largest->layout.kind == LAYOUT_AXIS && !largest->layout.inner))
            TRY(list_layout(listing, max_u64(2, largest->layout.inner), is_skewed, fault));
    }
    return STATUS_OK;
}

static status_t list_for_call(const listing_t *listing, fault_t *fault)
{
    const case_t *call = listing->call;
    problem_class_t served = class_of(call);
    served.n.most = min_u64(UINT64_C(1) << max_u64(ceil_log2(call->problem.n), 10), listing->largest->n);
    if (has_columns(listing->largest) && call->problem.n > 0)
        served.measure = (bounds_t){served.layout.measure, served.layout.measure};
    return add_variants(listing, &served, fault);
}

static status_t schedule(variant_t *variant, const executor_t *executor, const case_t *c, fault_t *fault)
{
    memcpy(&variant->execution.c, c, sizeof *c); // with its padding, for schedule_call
    TRY(schedule_case(&variant->job, c, fault));
    return has_chosen_kernel(&variant->job) ? find_kernels(executor, &variant->execution, fault) : STATUS_OK;
}

// What a schedule reserves grows with the lines and with the columns, but a call cannot have the most of
// both. So this goes through the lines in short ranges. For each, it schedules a matrix that has the range's
// most lines, and as many columns as its fewest lines leave room for. No call in the range needs more than
// that.
static status_t find_room(variants_t *variants, variant_t *variant, const executor_t *executor,
                          fault_t *fault)
{
    const problem_class_t *served = &variant->served;
    const plan_t *plan = &variant->execution.plan;
    case_t c = {&tuned, served->sample.problem, variant->job.pack - 1, .is_skewed = served->sample.is_skewed};
    bool has_inner = served->layout.kind == TUNED_COLUMNS && served->n.most > 0;
    bounds_t inners =
        has_inner ? (bounds_t){max_u64(served->measure.least, 2), served->measure.most} : (bounds_t){1, 1};
    uint64_t longest = served->layout.kind == TUNED_ROWS ? max_u64(served->measure.most, 1) : MAX_ELEMENTS;
    variants->state_bytes = max_u64(variants->state_bytes, variant->job.most_state_bytes);
    bounds_t lines = {.least = max_u64(has_inner, served->n.least / inners.most)};
    for (uint64_t last = served->n.most / inners.least; lines.least <= last; lines.least = lines.most + 1) {
        lines.most = min_u64(lines.least + lines.least / 8, last);
        uint64_t inner = min_u64(inners.most, max_u64(1, served->n.most / max_u64(1, lines.least)));
        c.problem = as_matrix(c.problem, lines.most, inner, longest);
        TRY(schedule(variant, executor, &c, fault));
        variants->scratch_bytes = max_u64(variants->scratch_bytes, plan->scratch_bytes);
        variants->state_bytes = max_u64(variants->state_bytes, plan->state_bytes);
    }
    if (c.problem.layout.kind == LAYOUT_OFFSETS) { // very many have a launch of their own
        c.problem.layout.segments = UINT32_MAX * c.problem.layout.inner;
        TRY(schedule(variant, executor, &c, fault));
    }
    for (const char *const *name = variant->job.kernels; name && *name; name++) {
        variant->execution.plan.steps[0].kernel = *name;
        if (has_chosen_kernel(&variant->job))
            TRY(find_kernels(executor, &variant->execution, fault));
    }
    return STATUS_OK;
}

// Finding the room also finds every kernel that a call may launch. A tuning whose shape does not build can
// only cost speed.
static status_t build_variant(variants_t *variants, variant_t *variant, executor_t *executor, fault_t *fault)
{
    for (const char *tuning = variant->served.sample.tuning;;) {
        status_t status = executor_build(executor, &variant->execution, fault);
        if (status != STATUS_OK && tuning) {
            tuning = NULL;
        } else {
            TRY(status);
            TRY(find_room(variants, variant, executor, fault));
            if (!lower_to_kernel_limit(&variant->execution, &variant->facts))
                return STATUS_OK;
        }
        TRY(shape_variant(variant, tuning, fault));
    }
}

static bool has_main_kernel(const job_t *job)
{
    return !job->only_kernel || job->only_kernel == job->kernels[0];
}

static status_t build_from(size_t first, variants_t *variants, executor_t *executor, fault_t *fault)
{
    enum { AT_ONCE = 64 };
    const plan_t *plans[AT_ONCE];
    size_t count = 0;
    // NVRTC parses one program at a time, so those that take longest go first: each design's main kernel,
    // from the largest tiles down.
    for (int wants_main = true; wants_main >= false; wants_main--) {
        for (size_t i = variants->count; i > first; i--) {
            const job_t *job = &variants->list[i - 1]->job;
            if (has_main_kernel(job) == wants_main)
                plans[count++] = job->plan;
            if (count == AT_ONCE) {
                executor_build_ahead(executor, plans, count);
                count = 0;
            }
        }
    }
    if (count > 0)
        executor_build_ahead(executor, plans, count);
    for (size_t i = first; i < variants->count; i++)
        TRY(build_variant(variants, variants->list[i], executor, fault));
    return STATUS_OK;
}

status_t build_variants(variants_t *variants, executor_t *executor, const tuning_table_t *table,
                        const problem_t *largest, const case_t *call, fault_t *fault)
{
    listing_t listing = {variants, &executor->facts, table, largest, call};
    while (variants->count > variants->built) // which an earlier failure has left
        free(variants->list[--variants->count]);
    TRY(call ? list_for_call(&listing, fault) : list_all(&listing, fault));
    TRY(build_from(variants->built, variants, executor, fault));
    variants->built = variants->count;
    return STATUS_OK;
}

bool are_skewed(const problem_t *problem, uint64_t in_offset, uint64_t other_offset)
{
    return (other_offset - in_offset) % pack_length(problem) != 0;
}

static bool is_in_class(const problem_class_t *served, uint64_t n, tuned_layout_t layout)
{
    return is_within(served->n, n) &&
           (n == 0 || (layout.kind == served->layout.kind && layout.is_shifted == served->layout.is_shifted &&
                       is_within(served->measure, layout.measure)));
}

status_t schedule_call(variants_t *variants, const executor_t *executor, const case_t *c,
                       execution_t **execution, fault_t *fault)
{
    *execution = variants->latest;
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): padding that differs only costs a schedule
    if (*execution && memcmp(&(*execution)->c, c, sizeof *c) == 0)
        return STATUS_OK;
    tuned_layout_t layout = tuned_layout_of(c);
    *execution = variants->latest = NULL;
    for (size_t i = 0; i < variants->built && !*execution; i++) {
        variant_t *variant = variants->list[i];
        const plan_t *plan = &variant->execution.plan;
        if (!is_in_class(&variant->served, c->problem.n, layout))
            continue;
        TRY(schedule(variant, executor, c, fault));
        if (plan->scratch_bytes > variants->scratch_bytes || plan->state_bytes > variants->state_bytes)
            return FAIL(fault, STATUS_FAILED, "the plan has too little scratch memory for this shape");
        if (has_chosen_kernel(&variant->job))
            *execution = variants->latest = &variant->execution;
    }
    return STATUS_OK;
}
