// What --shape, --axis and --segments do to a grid.
#include "cli.h"

#include "base/base.h"
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

// Takes the spec over, whatever the outcome.
static status_t add_layout(grid_t *grid, layout_spec_t *spec, const input_t *only_for, fault_t *fault)
{
    bool is_new = true;
    for (size_t i = 0; i < grid->layout_count; i++) {
        const layout_spec_t *known = &grid->layouts[i].spec;
        is_new &= grid->layouts[i].only_for != only_for || known->axis != spec->axis ||
                  known->shape.count != spec->shape.count || strcmp(known->name.chars, spec->name.chars) != 0;
    }
    if (is_new && grid->layout_count < MAX_LAYOUTS) {
        grid->layouts[grid->layout_count++] = (grid_layout_t){*spec, only_for};
        return STATUS_OK;
    }
    layout_spec_free(spec);
    return is_new ? FAIL(fault, STATUS_USAGE, "the limit is %d shapes and kinds of segments", MAX_LAYOUTS)
                  : STATUS_OK;
}

status_t parse_axis(const char *word, const dimensions_t *shape, unsigned *axis, fault_t *fault)
{
    bool from_end = false;
    uint64_t number = 0;
    if (parse_whole(word, &from_end, &number) == WHOLE_OK &&
        number < (uint64_t)shape->count + (from_end && number > 0)) {
        *axis = (unsigned)(from_end && number > 0 ? shape->count - number : number);
        return STATUS_OK;
    }
    text_t name = {0};
    append_dimensions(&name, shape, "x");
    return FAIL(fault, STATUS_USAGE, "'%.100s' is not an axis of %s, which has 0 to %u", word,
                intern_text(&name), shape->count - 1);
}

// With each value of --axis.
static status_t add_shape(options_t *options, const dimensions_t *shape, const input_t *only_for,
                          fault_t *fault)
{
    for (size_t i = 0; i < max_u64(1, options->array_axes.count); i++) {
        layout_spec_t spec = {.shape = *shape};
        if (parse_axis(options->array_axes.count ? options->array_axes.words[i] : "-1", shape, &spec.axis,
                       fault) != STATUS_OK)
            return FAIL(fault, STATUS_USAGE, "--axis: %s", fault->message);
        append_dimensions(&spec.name, shape, "x");
        TRY(add_layout(&options->grid, &spec, only_for, fault));
    }
    return STATUS_OK;
}

static status_t check_offsets(const dataset_t *file, const char *path, fault_t *fault)
{
    const uint64_t *offsets = file->values;
    if (file->n == 0)
        return FAIL(fault, STATUS_USAGE, "%s holds no offsets; m segments need m + 1, from 0 to n", path);
    if (offsets[0] != 0)
        return FAIL(fault, STATUS_USAGE, "%s: entry 0 is %" PRIu64 ", but offsets start at 0", path,
                    offsets[0]);
    for (uint64_t i = 1; i < file->n; i++)
        if (offsets[i] < offsets[i - 1])
            return FAIL(fault, STATUS_USAGE,
                        "%s: entry %" PRIu64 " is %" PRIu64 ", below the %" PRIu64
                        " before it; offsets never fall (entries count from 0)",
                        path, i, offsets[i], offsets[i - 1]);
    return STATUS_OK;
}

static status_t read_offsets(const char *path, layout_spec_t *spec, fault_t *fault)
{
    if (access(path, F_OK) != 0)
        return FAIL(fault, STATUS_USAGE,
                    "'%.500s' is not a file, a length such as 100, a range such as 1..256, power-law, "
                    "half-empty, lopsided, or runs such as 3x0:100x1..9",
                    path);
    dataset_t file = {.type = &types[TYPE_U64]};
    fault_t note = {""};
    TRY(dataset_read(&file, path, &note, fault));
    tell(note.message);
    *spec = (layout_spec_t){.offsets = file.values, .segments = file.n - 1, .digest = file.digest};
    text_add(&spec->name, path);
    return check_offsets(&file, path, fault);
}

status_t read_segments(const char *word, layout_spec_t *spec, fault_t *fault)
{
    status_t status = STATUS_OK;
    if (!parse_segment_rule(word, spec, &status, fault))
        status = read_offsets(word, spec, fault);
    if (status != STATUS_OK)
        layout_spec_free(spec);
    return status;
}

static status_t add_segments(grid_t *grid, const char *word, fault_t *fault)
{
    layout_spec_t spec = {0};
    return read_segments(word, &spec, fault) == STATUS_OK
               ? add_layout(grid, &spec, NULL, fault)
               : FAIL(fault, STATUS_USAGE, "--segments: %s", fault->message);
}

static status_t add_preset_shape(grid_t *grid, const dimensions_t *shape, const char *axis, fault_t *fault)
{
    layout_spec_t spec = {.shape = *shape, .axis = axis ? (unsigned)(*axis - '0') : shape->count - 1};
    append_dimensions(&spec.name, shape, "x");
    return add_layout(grid, &spec, NULL, fault);
}

// The first dimension becomes as long as fits in each --size.
static status_t add_fitted_shapes(grid_t *grid, dimensions_t shape, const char *axis, fault_t *fault)
{
    const axis_t *sizes = &grid->axes[AXIS_SIZE];
    shape.lengths[0] = 1;
    uint64_t others = count_elements(&shape);
    for (size_t i = 0; i < sizes->count && others > 0; i++) {
        shape.lengths[0] = sizes->values[i] / others;
        if (shape.lengths[0] > 0)
            TRY(add_preset_shape(grid, &shape, axis, fault));
    }
    return STATUS_OK;
}

status_t add_preset_layouts(grid_t *grid, const char *layouts, fault_t *fault)
{
    char copy[200], *rest = copy;
    copy_text(copy, sizeof copy, layouts);
    for (char *axis; (axis = strsep(&rest, " "));) {
        const char *word = strsep(&axis, "@");
        dimensions_t shape;
        if (!strchr(word, 'x')) {
            TRY(add_segments(grid, word, fault));
            continue;
        }
        TRY(parse_dimensions(word, &shape, fault));
        TRY(grid->chosen[AXIS_SIZE] ? add_fitted_shapes(grid, shape, axis, fault)
                                    : add_preset_shape(grid, &shape, axis, fault));
    }
    return STATUS_OK;
}

static status_t check_size(const layout_spec_t *spec, uint64_t own, uint64_t n, const char *source,
                           fault_t *fault)
{
    if (own == n)
        return STATUS_OK;
    if (spec->offsets)
        return FAIL(fault, STATUS_USAGE,
                    "--segments: %s: the last entry, number %" PRIu64 ", is %" PRIu64
                    ", but offsets end at n, and %s has %" PRIu64 " elements",
                    spec->name.chars, spec->segments, own, source, n);
    return FAIL(fault, STATUS_USAGE, "--%s: %s has %" PRIu64 " elements, but %s has %" PRIu64,
                spec->run_count ? "segments" : "shape", spec->name.chars, own, source, n);
}

// Where a layout sets n, a file or --size must agree with it. But --size may be there for other layouts.
static status_t check_sizes(const grid_t *grid, fault_t *fault)
{
    uint64_t own = 0;
    bool size_has_a_use = false;
    for (size_t i = 0; i < grid->layout_count; i++)
        size_has_a_use |= !spec_sets_size(&grid->layouts[i].spec, &own);
    for (const grid_layout_t *layout = grid->layouts; layout < grid->layouts + grid->layout_count; layout++) {
        if (layout->only_for || !spec_sets_size(&layout->spec, &own))
            continue;
        for (size_t i = 0; i < grid->axes[AXIS_SIZE].count && !size_has_a_use; i++)
            TRY(check_size(&layout->spec, own, grid->axes[AXIS_SIZE].values[i], "--size", fault));
        for (const input_t *input = grid->inputs; input < grid->inputs + grid->input_count; input++)
            if (file_of(input))
                TRY(check_size(&layout->spec, own, file_of(input)->n, input->name, fault));
    }
    return STATUS_OK;
}

status_t read_layouts(options_t *options, fault_t *fault)
{
    grid_t *grid = &options->grid;
    for (size_t i = 0; i < options->shapes.count; i++) {
        dimensions_t shape;
        if (parse_dimensions(options->shapes.words[i], &shape, fault) != STATUS_OK)
            return FAIL(fault, STATUS_USAGE, "--shape: %s", fault->message);
        TRY(add_shape(options, &shape, NULL, fault));
    }
    bool takes_files_shapes = options->array_axes.count > 0 && options->shapes.count == 0;
    for (const input_t *input = grid->inputs; takes_files_shapes && input < grid->inputs + grid->input_count;
         input++) {
        if (!file_of(input) || file_of(input)->shape.count == 0)
            return FAIL(fault, STATUS_USAGE,
                        "--axis needs --shape, or a .npy file for --input that has its own; %s has none",
                        input->name);
        TRY(add_shape(options, &file_of(input)->shape, input, fault));
    }
    for (size_t i = 0; i < options->segments.count; i++)
        TRY(add_segments(grid, options->segments.words[i], fault));
    return check_sizes(grid, fault);
}
