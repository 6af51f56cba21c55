// The command line that runs a case again.
#include "diagnose.h"

#include "user/program.h"
#include "user/user_operator.h"

#include "base/base.h"
#include <inttypes.h>

#define ADD_OPTION(line, name, ...) (add_argument(line, "--%s", name), add_argument(line, __VA_ARGS__))

static void add_source_options(command_line_t *line, const source_options_t *options)
{
    for (size_t i = 0; i < options->define_count; i++)
        add_argument(line, "-D%s", options->defines[i]);
    for (size_t i = 0; i < options->folder_count; i++)
        add_argument(line, "-I%s", options->folders[i]);
}

static void add_choices(command_line_t *line, const replay_t *replay)
{
    const case_t *c = &replay->c;
    unsigned traits = c->algorithm->traits;
    if (traits & TAKES_SHAPE) {
        ADD_OPTION(line, "wg", c->wg.y > 1 ? "%ux%u" : "%u", c->wg.x, c->wg.y);
        ADD_OPTION(line, "items", "%u", c->items);
    }
    if (traits & TAKES_BANKS)
        ADD_OPTION(line, "banks", "%u", c->banks);
    if ((traits & TAKES_SUB_GROUP) && c->sub_group)
        ADD_OPTION(line, "sub-group", "%u", c->sub_group);
    if (traits & TAKES_PARAMS)
        ADD_OPTION(line, "params", "%s", c->params ? c->params : replay->choices.params);
}

static void add_kernel(command_line_t *line, const user_kernel_t *kernel)
{
    const char *function = kernel->algorithm.traits & IS_PYTHON ? kernel->program->function : "";
    ADD_OPTION(line, "kernel", "%s%s%s", kernel->path, *function ? ":" : "", function);
    add_source_options(line, &kernel->sources.options);
}

void add_case_options(command_line_t *line, const replay_t *replay)
{
    const case_t *c = &replay->c;
    const user_kernel_t *kernel = c->algorithm->user;
    if (kernel)
        add_kernel(line, kernel);
    else
        ADD_OPTION(line, "algorithm", "%s", c->algorithm->name);
    if (!kernel || ends_with_any_case(kernel->path, ".so") || (c->algorithm->traits & IS_PYTHON))
        ADD_OPTION(line, "primitive", "%s", primitive_names[c->problem.primitive]);
    ADD_OPTION(line, "type", "%s", c->problem.in->name);
    if (c->problem.out != usual_output(c->problem.op, c->problem.in))
        ADD_OPTION(line, "out-type", "%s", c->problem.out->name);
    ADD_OPTION(line, "op", "%s", c->problem.op->path ? c->problem.op->path : c->problem.op->name);
    if (c->problem.op->path)
        add_source_options(line, &user_operator_of(c->problem.op)->sources.options);
    if (gates_of(replay))
        ADD_OPTION(line, "gates", "%s", gates_of(replay)->name);
    add_choices(line, replay);
    if (replay->device->without)
        ADD_OPTION(line, "without", "%s", format_without(replay->device->without).chars);
    if (c->in_place)
        add_argument(line, "--in-place");
    if (c->offset)
        ADD_OPTION(line, "offset", "%" PRIu64, c->offset);
    if (c->out_offset)
        ADD_OPTION(line, "out-offset", "%" PRIu64, c->out_offset);
    const layout_t *layout = &c->problem.layout;
    if (layout->kind != LAYOUT_FLAT)
        ADD_OPTION(line, option_of(layout->spec), "%s", layout->spec->name.chars);
    if (layout->kind == LAYOUT_AXIS)
        ADD_OPTION(line, "axis", "%u", layout->spec->axis);
    if (layout->is_narrow)
        ADD_OPTION(line, "index-type", "%s", index_type(layout)->name);
    if (is_ragged(layout) && layout->inner > 1)
        ADD_OPTION(line, "inner", "%" PRIu64, layout->inner);
    if (layout->pitch)
        ADD_OPTION(line, "pitch", "%" PRIu64, layout->pitch);
    if (c->problem.reverse)
        add_argument(line, "--reverse");
    if (replay->generator)
        ADD_OPTION(line, "size", "%" PRIu64, c->problem.n);
    ADD_OPTION(line, "input", "%s", replay->generator ? replay->generator->name : replay->input->name);
    ADD_OPTION(line, "seed", "%" PRIu64, replay->seed);
}
