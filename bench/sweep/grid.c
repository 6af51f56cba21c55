#include "batch_list.h"

#include "base/base.h"
#include "tuned/traits.h"
#include "tuned/tuned.h"
#include <stdlib.h>

void grid_free(grid_t *grid)
{
    tuning_free(&grid->tuning);
    for (size_t kernel = 0; kernel < grid->kernel_count; kernel++)
        user_kernel_free(&grid->kernels[kernel]);
    for (size_t i = 0; i < grid->operator_count; i++)
        user_operator_free(&grid->operators[i]);
    free(grid->operators);
    free(grid->draw.sizes);
    free(grid->index_types.values);
    free(grid->listed.batches);
    for (size_t layout = 0; layout < grid->layout_count; layout++)
        layout_spec_free(&grid->layouts[layout].spec);
    for (size_t axis = 0; axis < AXIS_COUNT; axis++)
        free(grid->axes[axis].values);
    for (size_t type = 0; type < TYPE_COUNT; type++) {
        dataset_free(&grid->gates.files[type]);
        for (size_t input = 0; input < grid->input_count; input++)
            dataset_free(&grid->inputs[input].files[type]);
    }
}

status_t read_file_as(input_t *input, const type_t *type, fault_t *note, fault_t *fault)
{
    dataset_t dataset = {.type = type};
    TRY(dataset_read(&dataset, input->name, note, fault));
    input->files[dataset.type->id] = dataset;
    return STATUS_OK;
}

// The layouts that an array of one size has.
typedef struct {
    layout_t layouts[MAX_LAYOUTS];
    uint64_t sizes[MAX_LAYOUTS]; // which are rounded down to whole lines
    size_t count;
} layouts_t;

static const type_t *output_for(const grid_t *grid, const input_t *input, const problem_t *problem)
{
    const op_t *op = problem->op;
    const type_t *wider = op->id < OP_COUNT ? grid->wider_outputs[input - grid->inputs][op->id] : NULL;
    return wider ? wider : usual_output(op, problem->in);
}

static void add_batches_of_layout(const grid_t *grid, batch_t batch, bool type_is_listed, batch_list_t *list)
{
    const axis_t *listed_ops = &grid->axes[AXIS_OP], *outputs = &grid->axes[AXIS_OUT_TYPE];
    problem_t *problem = &batch.problem;
    bool type_is_fixed = grid->chosen[AXIS_TYPE] || !batch.input->generator;
    for (size_t i = 0; i < listed_ops->count * max_u64(1, outputs->count); i++) {
        problem->op = ops[listed_ops->values[i % listed_ops->count]];
        problem->out = outputs->count ? &types[outputs->values[i / listed_ops->count]]
                                      : output_for(grid, batch.input, problem);
        fault_t unused;
        bool valid = check_types(problem, &unused) == STATUS_OK;
        bool wanted = type_is_fixed
                          ? type_is_listed && (valid || grid->chosen[AXIS_OP] || grid->chosen[AXIS_OUT_TYPE])
                          : valid && (type_is_listed || brings_type(grid, problem->op, problem->in));
        if (!wanted)
            continue;
        add_batch(list, &batch);
        if (grid->widens_sums && problem->op->id == OP_SUM && problem->in->bytes < 4) {
            problem->out = type_of(problem->in->kind, 4);
            add_batch(list, &batch);
        }
    }
}

static void add_batches_of_type(const grid_t *grid, batch_t batch, const layouts_t *layouts,
                                bool type_is_listed, batch_list_t *list)
{
    const axis_t *axes = grid->axes;
    for (uint64_t setting = 0; setting < axes[AXIS_OFFSET].count * axes[AXIS_CACHE].count; setting++) {
        uint64_t digits = setting;
        batch.cache = (cache_mode_t)take_digit(&axes[AXIS_CACHE], &digits);
        batch.offset = take_digit(&axes[AXIS_OFFSET], &digits);
        for (size_t i = 0; i < layouts->count; i++) {
            batch.problem.layout = layouts->layouts[i];
            batch.problem.n = layouts->sizes[i];
            add_batches_of_layout(grid, batch, type_is_listed, list);
        }
    }
}

// `is_listed` says whether the size is one of --size or a file's, and not only a shape's.
static void add_batches_of_size(const grid_t *grid, const device_facts_t *device, const input_t *input,
                                uint64_t n, bool is_listed, batch_list_t *list)
{
    layouts_t layouts = {.sizes = {n}, .count = grid->layout_count == 0};
    for (const grid_layout_t *layout = grid->layouts; layout < grid->layouts + grid->layout_count; layout++) {
        uint64_t own = 0;
        if ((layout->only_for && layout->only_for != input) ||
            !(spec_sets_size(&layout->spec, &own) ? own == n : is_listed && spec_fits(&layout->spec, n)))
            continue;
        layouts.sizes[layouts.count] = whole_lines(&layout->spec, n);
        layouts.layouts[layouts.count++] =
            layout_on(grid, device, &layout->spec, whole_lines(&layout->spec, n));
    }
    for (const type_t *type = types; type < types + TYPE_COUNT; type++) {
        batch_t batch = {input, flat_problem(REDUCE, type, NULL, n), .has_baselines = grid->with_baselines,
                         .in_place = grid->in_place, .out_offset = grid->out_offset};
        batch.problem.reverse = grid->reverse;
        bool has_type = input->generator ? axis_has(&grid->axes[AXIS_TYPE], type->id)
                                         : input->files[type->id].values != NULL;
        add_batches_of_type(grid, batch, &layouts, has_type, list);
    }
}

static void add_batches_by_size(const grid_t *grid, const device_facts_t *device, batch_list_t *list)
{
    const axis_t *listed = &grid->axes[AXIS_SIZE];
    axis_t sizes = {0};
    for (size_t i = 0; i < listed->count; i++)
        if (!is_too_large(grid, device, listed->values[i]))
            axis_add(&sizes, listed->values[i]);
    size_t listed_count = sizes.count;
    for (uint64_t i = 0, own = 0; i < grid->layout_count; i++)
        if (spec_sets_size(&grid->layouts[i].spec, &own) &&
            (grid->layouts_chosen || !is_too_large(grid, device, own)))
            axis_add(&sizes, own);
    for (const input_t *input = grid->inputs; input < grid->inputs + grid->input_count; input++) {
        if (!input->generator)
            add_batches_of_size(grid, device, input, file_of(input)->n, true, list);
        for (size_t i = 0; i < sizes.count && input->generator; i++)
            add_batches_of_size(grid, device, input, sizes.values[i], i < listed_count, list);
    }
    free(sizes.values);
}

static bool takes_offsets(const algorithm_t *algorithm)
{
    return algorithm->user && algorithm->user->header.segments == SAID_YES &&
           !missing_key(&algorithm->user->header, (layout_form_t){0});
}

batch_t *grid_batches(const grid_t *grid, const device_facts_t *device, size_t *count)
{
    batch_list_t list = {0};
    if (!grid->has_edge_cases || grid->axes[AXIS_ALGORITHM].count > 0) {
        if (!grid->is_listed)
            add_batches_by_size(grid, device, &list);
        add_drawn_batches(grid, device, &list);
    }
    for (size_t i = 0; i < grid->listed.count; i++)
        if (is_new_problem(&list, &grid->listed.batches[i]))
            add_listed_batch(grid, device, grid->listed.batches[i], &list);
    for (size_t i = 0; grid->has_edge_cases && i < (grid->briefly_checked ? 1 : grid->kernel_count); i++)
        add_edge_cases(grid, grid->briefly_checked ? grid->briefly_checked : &grid->kernels[i], device,
                       &list);
    for (size_t i = 0; i < list.count * grid->kernel_count; i++) {
        layout_t *layout = &list.batches[i / grid->kernel_count].problem.layout;
        layout->has_offsets |= layout->kind == LAYOUT_AXIS && layout->inner == 1 &&
                               takes_offsets(&grid->kernels[i % grid->kernel_count].algorithm);
    }
    if (grid->shards)
        keep_batches_of_shard(grid, &list);
    share_ceilings(grid, &list);
    text_map_free(&list.problems);
    *count = list.count;
    return list.batches;
}

static uint64_t count_variants(const grid_t *grid, const algorithm_t *algorithm)
{
    const axis_t *axes = grid->axes;
    unsigned traits = algorithm->traits;
    return (traits & TAKES_SHAPE ? axes[AXIS_WG].count * axes[AXIS_ITEMS].count : 1) *
           (traits & TAKES_BANKS ? axes[AXIS_BANKS].count : 1) *
           (traits & TAKES_SUB_GROUP ? axes[AXIS_SUB_GROUP].count : 1) *
           (traits & TAKES_PARAMS ? grid->params_count : 1) * max_u64(1, algorithm->ways);
}

// The swaps were measured with states of 4 bytes.
static void swap_shape(case_t *c)
{
    const swap_t *swaps = c->algorithm->swaps;
    for (const swap_t *swap = swaps; swap < swaps + COUNT_OF(c->algorithm->swaps); swap++)
        if (c->wg.x == swap->usual_wg && (c->problem.primitive != REDUCE || swap->wg == 0) &&
            state_bytes_of(c->problem.op, c->problem.in, c->problem.out) <= 4)
            c->wg.x = swap->wg, c->items = swap->items;
}

static case_t variant_of(const grid_t *grid, case_t c, uint64_t variant)
{
    const axis_t *axes = grid->axes;
    unsigned traits = c.algorithm->traits;
    if (traits & TAKES_BANKS)
        c.banks = (unsigned)take_digit(&axes[AXIS_BANKS], &variant);
    if (traits & TAKES_SUB_GROUP)
        c.sub_group = (unsigned)take_digit(&axes[AXIS_SUB_GROUP], &variant);
    if (traits & TAKES_SHAPE) {
        c.items = (unsigned)take_digit(&axes[AXIS_ITEMS], &variant);
        uint64_t shape = take_digit(&axes[AXIS_WG], &variant);
        c.wg = (shape_t){(uint32_t)shape, (uint32_t)(shape >> 32)};
        if (grid->swaps_shapes)
            swap_shape(&c);
    }
    if (traits & TAKES_PARAMS)
        c.params = grid->params[variant];
    else
        c.way = (unsigned)variant;
    // The host cannot judge a total that is the state of a user's operator.
    c.problem.has_total = asks_for_initial(c.params) && may_have_initial(&c.problem) && !c.problem.op->path;
    c.problem.has_initial = c.problem.has_total && !c.problem.op->finds_index;
    return c;
}

// The built-in algorithms, then the users' kernels, then NULL.
static const algorithm_t *algorithm_at(const grid_t *grid, size_t index)
{
    if (index < algorithm_count)
        return &algorithms[index];
    index -= algorithm_count;
    return index < grid->kernel_count ? &grid->kernels[index].algorithm : NULL;
}

// What a kernel's header rules out is left out, unless the user asked for it.
static bool header_wants(const grid_t *grid, const case_t *c, const device_facts_t *device)
{
    const user_kernel_t *kernel = c->algorithm->user;
    const kernel_header_t *header = &kernel->header;
    const bool *chosen = grid->chosen;
    return !grid->has_edge_cases && kernel->backend == device->backend &&
           c->problem.primitive == header->primitive &&
           (chosen[AXIS_TYPE] || listed_allows(&header->types, c->problem.in->id)) &&
           (chosen[AXIS_OP] || listed_allows(&header->ops, c->problem.op->id)) &&
           (chosen[AXIS_OUT_TYPE] || c->problem.out == header_output(header, &c->problem)) &&
           (chosen[AXIS_WG] || listed_allows(&header->wg, c->wg.x)) &&
           (chosen[AXIS_ITEMS] || listed_allows(&header->items, c->items));
}

// Of the baselines, a listed problem has only its ceiling, unless the user has named others.
static bool wants_baseline(const grid_t *grid, const batch_t *batch, const algorithm_t *algorithm,
                           bool is_named, primitive_t primitive)
{
    const problem_t *problem = &batch->problem;
    if (!planner_for(algorithm, primitive) || primitive == SCAN_EXCLUSIVE)
        return false;
    if (batch->is_listed && ((primitive == REDUCE) != (problem->primitive == REDUCE) ||
                             !(is_named || (algorithm->traits & IS_CEILING))))
        return false;
    if (algorithm->traits & IGNORES_OP)
        return (is_named || grid->with_baselines) &&
               (algorithm->traits & IS_CEILING ? batch->times_ceiling[primitive] : batch->times_floor);
    return op_takes(problem->op, problem->in) && // one that was named is skipped, and says why
           (is_named || (grid->with_baselines && is_flat(problem) && has_one_type(problem)));
}

static bool is_wanted(const grid_t *grid, const batch_t *batch, const device_facts_t *device,
                      const algorithm_t *algorithm, primitive_t primitive)
{
    bool is_asked = batch->is_listed ? primitive == batch->problem.primitive
                                     : axis_has(&grid->axes[AXIS_PRIMITIVE], primitive);
    if (algorithm->user)
        return is_asked;
    bool is_named = axis_has(&grid->axes[AXIS_ALGORITHM], (uint64_t)(algorithm - algorithms));
    if (algorithm->traits & IS_BASELINE)
        return wants_baseline(grid, batch, algorithm, is_named, primitive);
    if (!is_named || !is_asked)
        return false;
    if (!planner_for(algorithm, primitive))
        return grid->chosen[AXIS_ALGORITHM] && grid->chosen[AXIS_PRIMITIVE];
    bool suits = is_flat(&batch->problem) ? !(algorithm->traits & IS_FOR_SEGMENTS)
                                          : algorithm->traits & TAKES_SEGMENTS;
    suits &= !(batch->spares_python && algorithm->traits & IS_PYTHON);
    return grid->chosen[AXIS_ALGORITHM] || (suits && runs_by_default(algorithm, device));
}

uint64_t grid_max_cases(const grid_t *grid)
{
    uint64_t most = 0;
    for (size_t i = 0; algorithm_at(grid, i); i++)
        most += PRIMITIVE_COUNT * count_variants(grid, algorithm_at(grid, i));
    return most;
}

static case_t case_of(const grid_t *grid, const batch_t *batch, const algorithm_t *algorithm,
                      primitive_t primitive)
{
    problem_t problem = batch->problem;
    problem.primitive = primitive;
    problem.layout.has_offsets &= takes_offsets(algorithm);
    if (algorithm->traits & IS_CEILING)
        problem = ceiling_problem(grid, batch, primitive);
    else if (algorithm->traits & IGNORES_OP)
        problem = (problem_t){primitive, problem.op, problem.in, problem.out, .n = problem.n};
    bool is_baseline = algorithm->traits & IS_BASELINE;
    uint64_t out_offset = is_baseline ? 0 : batch->out_offset;
    return (case_t){algorithm,
                    problem,
                    batch->offset,
                    .in_place = batch->in_place && !is_baseline,
                    .out_offset = out_offset,
                    .is_skewed = primitive != REDUCE && out_offset % pack_length(&problem) != 0,
                    .wg = batch->wg,
                    .items = batch->items};
}

static void add_cases(const grid_t *grid, case_t c, const device_facts_t *device, case_t *cases,
                      size_t *count)
{
    if (c.algorithm->traits & TAKES_PARAMS)
        c.tuning = tuning_find(&grid->tuning, &c, device);
    for (uint64_t variant = 0; variant < count_variants(grid, c.algorithm); variant++) {
        cases[*count] = variant_of(grid, c, variant);
        *count += c.algorithm->user ? header_wants(grid, &cases[*count], device)
                                    : !(c.algorithm->traits & TAKES_SHAPE) || cases[*count].wg.x > 0;
    }
}

case_t *grid_cases(const grid_t *grid, const batch_t *batch, const device_facts_t *device, size_t *count)
{
    static const unsigned kinds_in_order[] = {IS_BASELINE, IS_REFERENCE, 0};
    case_t *cases = allocate_zeroed(batch->edge_kernel ? 1 : grid_max_cases(grid), sizeof *cases);
    *count = batch->edge_kernel != NULL;
    if (batch->edge_kernel) {
        const algorithm_t *algorithm = &batch->edge_kernel->algorithm;
        *cases = variant_of(grid, case_of(grid, batch, algorithm, batch->problem.primitive), 0);
        cases->wg = batch->wg;
        cases->items = batch->items;
        return cases;
    }
    for (size_t kind = 0; kind < COUNT_OF(kinds_in_order); kind++) {
        for (primitive_t primitive = REDUCE; primitive < BASELINE; primitive++) {
            const algorithm_t *algorithm = NULL;
            for (size_t i = 0; (algorithm = algorithm_at(grid, i)); i++)
                if ((algorithm->traits & (IS_BASELINE | IS_REFERENCE)) == kinds_in_order[kind] &&
                    is_wanted(grid, batch, device, algorithm, primitive))
                    add_cases(grid, case_of(grid, batch, algorithm, primitive), device, cases, count);
        }
    }
    if (batch->is_shared)
        *count = keep_cases_of_shard(grid, cases, *count);
    return cases;
}
