// Divides problems into classes, each of which gets a program.
#include "tuned.h"
#include "variants.h"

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

problem_t as_matrix(problem_t problem, uint64_t lines, uint64_t inner, uint64_t length)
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

// A layout of TUNED_FLAT stands for any.
static void add_variant(variants_t *variants, problem_class_t served, tuned_layout_t layout)
{
    if (served.n.most < variants->least_n)
        return;
    variants->list = grow(variants->list, variants->count, &variants->capacity, sizeof(variant_t *));
    variant_t *variant = variants->list[variants->count] = allocate_zeroed(1, sizeof *variant);
    variants->count++;
    served.sample.algorithm = &tuned;
    variant->job = (job_t){served, &variant->facts, .plan = &variant->execution.plan};
    variant->layout = layout;
}

// With no elements, the direction makes no difference.
static problem_class_t empty_class(const problem_t *largest)
{
    problem_t empty = as_matrix(*largest, 0, 1, 1);
    empty.reverse = false;
    return (problem_class_t){{.problem = empty, .is_skewed = true}, .inner = {1, UNBOUNDED}};
}

static problem_class_t lines_class(const problem_t *largest, bounds_t n, uint64_t length, bool is_skewed)
{
    return (problem_class_t){
        {.problem = as_matrix(*largest, n.most, 1, length), .is_skewed = is_skewed}, .n = n, n, {1, 1}};
}

// Its sample has so many `columns`.
static problem_class_t columns_class(const problem_t *largest, bounds_t n, bounds_t inner, uint64_t columns,
                                     bool is_skewed)
{
    return (problem_class_t){
        {.problem = as_matrix(*largest, max_u64(1, n.most / columns), columns, 0), .is_skewed = is_skewed},
        .n = n,
        // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a matrix has two columns or more
        {max_u64(1, n.least / inner.most), n.most / inner.least},
        inner};
}

// Only the flat designs take an array of no elements as they do any other.
static bool needs_elements(const problem_t *largest, bool is_skewed)
{
    case_t smallest = {.problem = as_matrix(*largest, 1, 1, 1), .is_skewed = is_skewed};
    return !is_flat(largest) || layout_class(&smallest) != FLAT;
}

static void add_sizes(variants_t *variants, const problem_t *largest, const uint64_t *sizes, bool is_skewed)
{
    enum { USUAL_LENGTH = 1000 };
    bool has_rows = largest->layout.kind == LAYOUT_AXIS;
    // Tiles of whole rows are cut at each call, so one program takes them all.
    if (has_rows && largest->n > 0) {
        problem_class_t served = lines_class(largest, (bounds_t){1, largest->n}, USUAL_LENGTH, is_skewed);
        served.longest = largest->primitive == REDUCE ? 0 : longest_short_row(largest);
        add_variant(variants, served, (tuned_layout_t){0});
        if (largest->primitive == REDUCE)
            return;
    }
    for (bounds_t n = {needs_elements(largest, is_skewed), 0}; n.least <= largest->n; n.least = n.most + 1) {
        // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): each list ends with UNBOUNDED
        n.most = min_u64(*sizes++, largest->n);
        add_variant(variants, lines_class(largest, n, has_rows ? n.most : USUAL_LENGTH, is_skewed),
                    (tuned_layout_t){0});
    }
}

static bool may_have_columns(const problem_t *largest)
{
    return largest->layout.kind == LAYOUT_AXIS || has_columns(largest);
}

// Narrows the numbers of columns to those that the plan's calls may have.
static bounds_t within_task(bounds_t inner, const problem_t *largest)
{
    uint64_t fixed = largest->layout.inner;
    return fixed ? (bounds_t){max_u64(inner.least, fixed), min_u64(inner.most, fixed)} : inner;
}

// A matrix's tiles are cut at each call, so one program takes them all.
static void add_matrices(variants_t *variants, const problem_t *largest, bool is_skewed)
{
    bounds_t inner = within_task((bounds_t){2, largest->n}, largest);
    uint64_t columns = min_u64(inner.most, max_u64(inner.least, FEW_COLUMNS));
    if (inner.least <= min_u64(inner.most, largest->n))
        add_variant(variants, columns_class(largest, (bounds_t){1, largest->n}, inner, columns, is_skewed),
                    (tuned_layout_t){0});
}

// The class of a tuning's line. Returns whether the plan's calls can fall in it.
static bool find_narrow_class(const problem_t *largest, bounds_t n, tuned_layout_t layout, bool is_skewed,
                              problem_class_t *served)
{
    n = (bounds_t){max_u64(n.least, 1), min_u64(n.most, largest->n)};
    if (n.least > n.most)
        return false;
    if (layout.kind != TUNED_COLUMNS) {
        *served = lines_class(largest, n, layout.measure, is_skewed);
        return !has_columns(largest) && tuned_layout_of(&served->sample.problem).kind == layout.kind;
    }
    uint64_t most = layout.measure, least = most < FEW_COLUMNS ? most : max_u64(FEW_COLUMNS, most / 2 + 1);
    bounds_t inner = within_task((bounds_t){max_u64(least, 2), most}, largest);
    if (!may_have_columns(largest) || inner.least > min_u64(inner.most, n.most))
        return false;
    *served = columns_class(largest, n, inner, inner.most, is_skewed);
    return true;
}

// The class that a plan on demand gives a call.
static bool find_class_of(const problem_t *largest, const case_t *c, problem_class_t *served)
{
    uint64_t most = max_u64(flat_sizes[0], POWER(ceil_log2(c->problem.n)));
    *served = empty_class(largest);
    return c->problem.n == 0 ||
           find_narrow_class(largest, (bounds_t){most > flat_sizes[0] ? most / 2 + 1 : 1, most},
                             tuned_layout_of(&c->problem), c->is_skewed, served);
}

void list_variants(variants_t *variants, const problem_t *largest, const tuning_table_t *table,
                   const device_facts_t *device)
{
    tuning_entry_t wanted = tuning_entry_for(&(case_t){.problem = as_matrix(*largest, 1, 1, 1)}, device);
    for (size_t i = 0; i < table->count; i++) {
        const tuning_entry_t *line = &table->entries[i];
        problem_class_t served;
        if (line->layout.kind != TUNED_FLAT && tuning_may_serve(line, &wanted) &&
            find_narrow_class(largest, (bounds_t){line->first, line->last}, line->layout, false, &served))
            add_variant(variants, served, line->layout);
    }
    if (needs_elements(largest, true) && (largest->primitive == REDUCE || may_have_initial(largest)))
        add_variant(variants, empty_class(largest), (tuned_layout_t){0});
    bool may_be_skewed = largest->primitive != REDUCE || largest->op->takes_gates;
    for (int is_skewed = 0; is_skewed <= may_be_skewed; is_skewed++) {
        const uint64_t *sizes = is_skewed                        ? skewed_sizes
                                : needs_elements(largest, false) ? segment_sizes
                                                                 : flat_sizes;
        if (!has_columns(largest))
            add_sizes(variants, largest, sizes, is_skewed);
        if (may_have_columns(largest))
            add_matrices(variants, largest, is_skewed);
    }
}

void list_variant_for(variants_t *variants, const problem_t *largest, const case_t *c)
{
    problem_class_t served;
    if (find_class_of(largest, c, &served))
        add_variant(variants, served, c->problem.n ? tuned_layout_of(&c->problem) : (tuned_layout_t){0});
}

// A sweep's case is a class of its own, unless it asks for the library's.
PLANNER(plan_tuned)
{
    job_t job = {{*c, .is_exact = true}, device, .plan = plan};
    case_t call = *c;
    if (asks_for_library(c->params)) {
        problem_t largest = c->problem;
        largest.n = MAX_ELEMENTS;
        largest.layout = (layout_t){
            c->problem.layout.kind, .inner = is_ragged(&c->problem.layout) ? c->problem.layout.inner : 0,
            .is_narrow = c->problem.layout.is_narrow, .pitch = c->problem.layout.pitch > 0};
        if (!find_class_of(&largest, c, &job.served))
            return FAIL(fault, STATUS_LIMIT, "the library takes no such layout");
        job.served.sample.params = c->params;
        call.problem.reverse &= c->problem.n > 0;
    }
    TRY(build_program(&job, fault));
    return schedule_case(&job, &call, fault);
}
