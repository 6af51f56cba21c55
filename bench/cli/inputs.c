// What --input does to a grid, and the types that a file gets where the user names none.
#include "cli.h"

#include "base/base.h"
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

static status_t read_file(input_t *input, const grid_t *grid, fault_t *fault)
{
    if (access(input->name, F_OK) != 0) {
        fault_describe(fault, "--input: '%.500s' is neither a file nor one of", input->name);
        for (size_t i = 0; i < GENERATOR_COUNT; i++)
            append_text(fault->message, sizeof fault->message, "%s %s", i ? "," : "", generators[i].name);
        return STATUS_USAGE;
    }
    if (grid->chosen[AXIS_SIZE])
        return FAIL(fault, STATUS_USAGE, "--size cannot go with --input %s: a file sets the size",
                    input->name);
    const axis_t *chosen = &grid->axes[AXIS_TYPE], *chosen_ops = &grid->axes[AXIS_OP];
    fault_t note = {""};
    for (size_t i = 0; i < chosen->count; i++)
        TRY(read_file_as(input, &types[chosen->values[i]], &note, fault));
    const op_t *only_op = chosen_ops->count == 1 ? ops[chosen_ops->values[0]] : NULL;
    if (chosen->count == 0)
        TRY(read_file_as(input, only_op ? only_op->only_type : NULL, &note, fault));
    // As whole numbers in text are, for an operator that needs floats.
    const type_t *own = file_of(input)->type;
    if (chosen->count == 0 && only_op && !op_takes(only_op, own)) {
        dataset_free(&input->files[own->id]);
        TRY(read_file_as(input, op_takes(only_op, &types[TYPE_F64]) ? &types[TYPE_F64] : only_op->usual_type,
                         &note, fault));
    }
    // Or for a kernel that is written for other types.
    const listed_t *listed = &grid->kernels->header.types;
    own = file_of(input)->type;
    if (chosen->count == 0 && grid->kernel_count == 1 && !listed_allows(listed, own->id)) {
        dataset_free(&input->files[own->id]);
        TRY(read_file_as(input, &types[listed->values[0]], &note, fault));
    }
    tell(note.message);
    return STATUS_OK;
}

static status_t add_input(grid_t *grid, const char *name, fault_t *fault)
{
    for (size_t i = 0; i < grid->input_count; i++)
        if (strcmp(grid->inputs[i].name, name) == 0)
            return STATUS_OK;
    if (grid->input_count == MAX_INPUTS)
        return FAIL(fault, STATUS_USAGE, "--input: the limit is %d inputs", MAX_INPUTS);
    input_t *input = &grid->inputs[grid->input_count++];
    input->name = name;
    input->generator = find_generator(name);
    return input->generator ? STATUS_OK : read_file(input, grid, fault);
}

status_t read_inputs(options_t *options, fault_t *fault)
{
    for (size_t i = 0; i < options->inputs.count; i++)
        TRY(add_input(&options->grid, options->inputs.words[i], fault));
    return options->inputs.count ? STATUS_OK
                                 : add_input(&options->grid, generators[GENERATOR_RANDOM].name, fault);
}

// Of the true results.
typedef struct {
    long double least, most;
} range_t;

static void extend_range(range_t *range, long double value)
{
    range->least = value < range->least ? value : range->least;
    range->most = value > range->most ? value : range->most;
}

// An integer that wraps on the way still ends on the right total.
static void add_results(const dataset_t *file, const problem_t *problem, segment_t segment, range_t *range)
{
    bool needs_all = problem->primitive != REDUCE || file->type->kind == KIND_FLOAT;
    long double total = problem->op->id == OP_PRODUCT;
    for (uint64_t i = 0; i < segment.count; i++) {
        uint64_t index = segment.first + (problem->reverse ? segment.count - 1 - i : i) * segment.stride;
        long double value = value_of_bits(file->type, element_at(file->type, file->values, index));
        if (!isfinite(value))
            return;
        total = problem->op->id == OP_SUM ? total + value : total * value;
        if (needs_all || i + 1 == segment.count)
            extend_range(range, total);
    }
}

static range_t find_range(const grid_t *grid, const input_t *input, const op_t *op)
{
    const dataset_t *file = file_of(input);
    const axis_t *primitives = &grid->axes[AXIS_PRIMITIVE];
    bool only_reduces = primitives->count == 1 && axis_has(primitives, REDUCE);
    problem_t problem = {only_reduces ? REDUCE : SCAN_INCLUSIVE, op, .reverse = grid->reverse};
    range_t range = {0, 0};
    for (size_t i = 0; i < max_u64(1, grid->layout_count); i++) {
        const layout_spec_t *spec = grid->layout_count ? &grid->layouts[i].spec : NULL;
        uint64_t n = file->n;
        if (n == 0 || (spec_sets_size(spec, &n) && n != file->n))
            continue;
        layout_t layout = make_layout(spec, n);
        void *offsets = NULL;
        fault_t unused;
        if (generate_offsets(&(problem_t){.n = n, .layout = layout}, &offsets, &unused) != STATUS_OK)
            continue; // and its cases will be skipped
        for (uint64_t segment = 0; segment < count_segments(&layout); segment++)
            add_results(file, &problem, segment_at(&layout, n, offsets, segment), &range);
        free(offsets);
    }
    return range;
}

static bool holds_range(const type_t *type, range_t range)
{
    if (type->kind == KIND_FLOAT)
        return -range.least <= type->largest && range.most <= type->largest;
    return range.least >= value_of_bits(type, lowest_of(type)) &&
           range.most <= value_of_bits(type, highest_of(type));
}

static bool kernels_take(const grid_t *grid, const type_t *type)
{
    bool takes = true;
    for (size_t i = 0; i < grid->kernel_count; i++)
        takes &= listed_allows(&grid->kernels[i].header.types, type->id);
    return takes;
}

// NULL if the kernels take none that is wide enough.
static const type_t *wider_type(const grid_t *grid, const type_t *own, range_t range)
{
    const type_t *candidates[] = {type_of(own->kind, 4), type_of(own->kind, 8), &types[TYPE_I64],
                                  &types[TYPE_U64]};
    for (size_t i = 0; i < COUNT_OF(candidates); i++)
        if ((own->kind != KIND_FLOAT || candidates[i]->kind == KIND_FLOAT) &&
            holds_range(candidates[i], range) && kernels_take(grid, candidates[i]))
            return candidates[i];
    return kernels_take(grid, &types[TYPE_F64]) ? &types[TYPE_F64] : NULL;
}

static status_t widen_output(grid_t *grid, input_t *input, const op_t *op, fault_t *fault)
{
    const type_t *own = file_of(input)->type;
    if (own->id == TYPE_F64 || (grid->kernel_count > 0 && grid->kernels->header.out_type))
        return STATUS_OK;
    range_t range = find_range(grid, input, op);
    if (holds_range(own, range))
        return STATUS_OK;
    const type_t *wider = wider_type(grid, own, range);
    fault_t note = {""};
    fault_describe(fault, "%s: its %ss do not fit %s", input->name, op->name, own->name);
    if (!wider) {
        tell(intern("%s, and the kernel's header lists no type that they fit", fault->message));
        return STATUS_OK;
    }
    tell(intern("%s, so the output is %s%s; --type %s keeps them in that type", fault->message, wider->name,
                wider->kind == KIND_FLOAT && own->kind != KIND_FLOAT ? ", which rounds" : "", own->name));
    if (grid->kernel_count == 0 && !grid->in_place) {
        grid->wider_outputs[input - grid->inputs][op->id] = wider;
        return STATUS_OK;
    }
    // These have one type for both arrays.
    dataset_free(&input->files[own->id]);
    return read_file_as(input, wider, &note, fault);
}

status_t widen_outputs(grid_t *grid, fault_t *fault)
{
    static const op_id_t growing[] = {OP_PRODUCT, OP_SUM};
    if (grid->chosen[AXIS_TYPE] || grid->chosen[AXIS_OUT_TYPE])
        return STATUS_OK;
    for (input_t *input = grid->inputs; input < grid->inputs + grid->input_count; input++)
        for (size_t i = 0; i < COUNT_OF(growing) && !input->generator; i++)
            if (axis_has(&grid->axes[AXIS_OP], growing[i]))
                TRY(widen_output(grid, input, ops[growing[i]], fault));
    return STATUS_OK;
}
