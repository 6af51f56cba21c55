// What --shape, --segments, --keys and the options that go with them do to a grid.
#include "cli.h"

#include "base/base.h"
#include <inttypes.h>

// Takes the spec over, whatever the outcome.
static status_t add_layout(grid_t *grid, layout_spec_t *spec, const input_t *only_for, fault_t *fault)
{
    bool is_new = true;
    text_t key = {0}, known = {0};
    append_spec_key(&key, spec);
    for (size_t i = 0; i < grid->layout_count; i++) {
        text_clear(&known);
        append_spec_key(&known, &grid->layouts[i].spec);
        is_new &= grid->layouts[i].only_for != only_for || strcmp(known.chars, key.chars) != 0;
    }
    text_free(&key);
    text_free(&known);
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

// With each value of --axis and of --pitch.
static status_t add_shape(options_t *options, const dimensions_t *shape, const input_t *only_for,
                          fault_t *fault)
{
    const words_t *axes = &options->array_axes;
    size_t pitches = max_u64(1, options->pitches.count);
    for (size_t i = 0; i < max_u64(1, axes->count) * pitches; i++) {
        layout_spec_t spec = {.shape = *shape};
        if (parse_axis(axes->count ? axes->words[i / pitches] : "-1", shape, &spec.axis, fault) != STATUS_OK)
            return FAIL(fault, STATUS_USAGE, "--axis: %s", fault->message);
        append_dimensions(&spec.name, shape, "x");
        if (options->pitches.count &&
            set_pitch(&spec, options->pitches.values[i % pitches], fault) != STATUS_OK) {
            layout_spec_free(&spec);
            return FAIL(fault, STATUS_USAGE, "--pitch: %s", fault->message);
        }
        TRY(add_layout(&options->grid, &spec, only_for, fault));
    }
    return STATUS_OK;
}

status_t add_segments(grid_t *grid, const char *word, layout_form_t form, fault_t *fault)
{
    layout_spec_t spec = {0};
    return read_segments(word, form, &spec, fault) == STATUS_OK
               ? add_layout(grid, &spec, NULL, fault)
               : FAIL(fault, STATUS_USAGE, "--%s: %s", form.has_keys ? "keys" : "segments", fault->message);
}

// With each value of --index-type and of --inner.
static status_t add_in_each_form(options_t *options, const char *word, bool has_keys, fault_t *fault)
{
    const axis_t *index_types = &options->grid.index_types;
    for (uint64_t i = 0; i < max_u64(1, index_types->count) * max_u64(1, options->inners.count); i++) {
        uint64_t turn = i;
        bool is_narrow = index_types->count && take_digit(index_types, &turn) == NARROW_INDEX;
        layout_form_t form = {has_keys, is_narrow,
                              .inner = options->inners.count ? take_digit(&options->inners, &turn) : 0};
        TRY(add_segments(&options->grid, word, form, fault));
    }
    return STATUS_OK;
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
            TRY(add_segments(grid, word, (layout_form_t){0}, fault));
            continue;
        }
        TRY(parse_dimensions(word, &shape, fault));
        TRY(grid->chosen[AXIS_SIZE] ? add_fitted_shapes(grid, shape, axis, fault)
                                    : add_preset_shape(grid, &shape, axis, fault));
    }
    return STATUS_OK;
}

static status_t check_size(layout_spec_t *spec, uint64_t n, const char *source, fault_t *fault)
{
    return fit_to_size(spec, n, source, fault) == STATUS_OK
               ? STATUS_OK
               : FAIL(fault, STATUS_USAGE, "--%s: %s", option_of(spec), fault->message);
}

// Where a layout sets n, a file or --size must agree with it. But --size may be there for other layouts.
static status_t check_sizes(grid_t *grid, fault_t *fault)
{
    uint64_t own = 0;
    bool size_has_a_use = false;
    for (size_t i = 0; i < grid->layout_count; i++)
        size_has_a_use |= !spec_sets_size(&grid->layouts[i].spec, &own);
    for (grid_layout_t *layout = grid->layouts; layout < grid->layouts + grid->layout_count; layout++) {
        for (size_t i = 0; i < grid->axes[AXIS_SIZE].count && !size_has_a_use && !layout->only_for; i++)
            TRY(check_size(&layout->spec, grid->axes[AXIS_SIZE].values[i], "--size", fault));
        for (const input_t *input = grid->inputs; input < grid->inputs + grid->input_count; input++)
            if (file_of(input) && !layout->only_for)
                TRY(check_size(&layout->spec, file_of(input)->n, input->name, fault));
    }
    return STATUS_OK;
}

static status_t check_forms_have_a_use(const options_t *options, fault_t *fault)
{
    if (options->inners.count && options->segments.count + options->keys.count == 0)
        return FAIL(fault, STATUS_USAGE, "--inner needs --segments or --keys");
    if (options->pitches.count && options->shapes.count + options->array_axes.count == 0)
        return FAIL(fault, STATUS_USAGE, "--pitch needs --shape");
    return STATUS_OK;
}

status_t read_layouts(options_t *options, fault_t *fault)
{
    grid_t *grid = &options->grid;
    TRY(check_forms_have_a_use(options, fault));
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
        TRY(add_in_each_form(options, options->segments.words[i], false, fault));
    for (size_t i = 0; i < options->keys.count; i++)
        TRY(add_in_each_form(options, options->keys.words[i], true, fault));
    return check_sizes(grid, fault);
}
