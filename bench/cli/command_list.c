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
    text_table_t text_table = {.alignment = "llll"};
    table_cells(&text_table, "algorithm|primitives|needs|idea");
    for (const algorithm_t *algorithm = algorithms; algorithm < algorithms + algorithm_count; algorithm++) {
        table_cell(&text_table, "%s", algorithm->name);
        table_cell(&text_table, "%s", primitives_of(algorithm));
        table_cell(&text_table, "%s", algorithm->needs);
        table_cell(&text_table, "%s", algorithm->summary);
    }
    table_as_text(&text_table, &out);

    text_printf(&out, "\ntypes:");
    for (size_t i = 0; i < TYPE_COUNT; i++)
        text_printf(&out, " %s", types[i].name);
    text_printf(&out, "\noperators:");
    for (op_id_t id = 0; id < OP_COUNT; id++) {
        const op_t *op = ops[id];
        text_printf(&out, " %s", op->name);
        if (op->only_type)
            text_printf(&out, " (%s only)", op->only_type->name);
        if (op->refused_types)
            text_add(&out, " (floats only)");
    }
    text_printf(&out, "\ninputs:\n");
    text_table.alignment = "ll";
    for (size_t i = 0; i < GENERATOR_COUNT; i++) {
        table_cell(&text_table, "%s", generators[i].name);
        table_cell(&text_table, "%s", generators[i].summary);
    }
    table_as_text(&text_table, &out);
    return print_text(&out, fault);
}
