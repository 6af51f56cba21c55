#include "cli.h"

static const char *primitives_of(const algorithm_t *algorithm)
{
    if (algorithm->traits & IS_BASELINE)
        return "baseline";
    if (algorithm->scan && algorithm->reduce)
        return "scan, reduce";
    return algorithm->scan ? "scan" : "reduce";
}

status_t command_list(options_t *options, fault_t *fault)
{
    (void)options;
    text_t out = {0};
    layout_t layout = {.alignment = "llll"};
    layout_cells(&layout, "algorithm|primitives|needs|idea");
    for (const algorithm_t *algorithm = algorithms; algorithm < algorithms + algorithm_count; algorithm++) {
        layout_cell(&layout, "%s", algorithm->name);
        layout_cell(&layout, "%s", primitives_of(algorithm));
        layout_cell(&layout, "%s", algorithm->needs);
        layout_cell(&layout, "%s", algorithm->summary);
    }
    layout_as_table(&layout, &out);

    text_printf(&out, "\ntypes:");
    for (size_t i = 0; i < TYPE_COUNT; i++)
        text_printf(&out, " %s", types[i].name);
    text_printf(&out, "\noperators:");
    for (op_id_t id = 0; id < OP_COUNT; id++) {
        const op_t *op = ops[id];
        text_printf(&out, " %s", op->name);
        if (op->only_type)
            text_printf(&out, " (%s only)", op->only_type->name);
    }
    text_printf(&out, "\ninputs:\n");
    layout.alignment = "ll";
    for (size_t i = 0; i < GENERATOR_COUNT; i++) {
        layout_cell(&layout, "%s", generators[i].name);
        layout_cell(&layout, "%s", generators[i].summary);
    }
    layout_as_table(&layout, &out);
    return print_text(&out, fault);
}
