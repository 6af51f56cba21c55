// What --gates does to a grid.
#include "cli.h"

#include "base/base.h"
#include "problem/data_files.h"
#include <inttypes.h>
#include <math.h>
#include <unistd.h>

// An array of one dimension, or a file with no shape, goes with any shape of its size.
static status_t check_gates_fit(const input_t *gates, uint64_t n, const dimensions_t *shape,
                                const char *source, fault_t *fault)
{
    const dataset_t *file = file_of(gates);
    if (file->n != n)
        return FAIL(fault, STATUS_USAGE, "%s has %" PRIu64 " values, but %s has %" PRIu64 " elements",
                    gates->name, file->n, source, n);
    if (!shape || shape->count < 2 || file->shape.count < 2 ||
        (shape->count == file->shape.count &&
         memcmp(shape->lengths, file->shape.lengths, shape->count * sizeof *shape->lengths) == 0))
        return STATUS_OK;
    text_t text = {0};
    append_dimensions(&text, &file->shape, "x");
    text_printf(&text, ", but %s is ", source);
    append_dimensions(&text, shape, "x");
    return FAIL(fault, STATUS_USAGE, "the shapes differ: %s is %s", gates->name, intern_text(&text));
}

// The file sets the size, unless something else does. Then the two must agree.
static status_t fit_sizes_to_gates(grid_t *grid, fault_t *fault)
{
    axis_t *sizes = &grid->axes[AXIS_SIZE];
    if (!grid->chosen[AXIS_SIZE]) {
        sizes->count = 0;
        axis_add(sizes, file_of(&grid->gates)->n);
        grid->chosen[AXIS_SIZE] = true;
    }
    for (size_t i = 0; i < sizes->count; i++)
        TRY(check_gates_fit(&grid->gates, sizes->values[i], NULL, "--size", fault));
    bool are_reshaped = true; // along with inputs of their own shape
    for (const input_t *input = grid->inputs; input < grid->inputs + grid->input_count; input++) {
        const dataset_t *file = file_of(input);
        are_reshaped &= file && file->shape.count > 1;
        if (file)
            TRY(check_gates_fit(&grid->gates, file->n, &file->shape, input->name, fault));
    }
    for (uint64_t i = 0, own = 0; i < grid->layout_count; i++) {
        const layout_spec_t *spec = &grid->layouts[i].spec;
        if (spec_sets_size(spec, &own))
            TRY(check_gates_fit(&grid->gates, own, are_reshaped ? NULL : &spec->shape,
                                spec->shape.count ? "--shape" : spec->name.chars, fault));
    }
    return STATUS_OK;
}

// A gate near 1 is raised to a high power, so what counts is its distance from 1.
static bool is_spoilt(double gate, double stored)
{
    return fabs(stored - gate) > 0.01 * fabs(1 - fabs(gate));
}

static status_t check_constant(const input_t *gates, const type_t *type, fault_t *fault)
{
    bits_t bits = 0;
    if (convert_text(type, gates->name, &bits, fault) != STATUS_OK)
        return FAIL(fault, STATUS_USAGE, "%s %s", gates->name, fault->message);
    if (is_spoilt(gates->constant, float_from_bits(type, bits)))
        tell(intern("--gates: %s became %s in %s", gates->name, format_value(type, bits).chars, type->name));
    return STATUS_OK;
}

// A file that does not say its own type has been read as it is.
static void note_spoilt_gates(const input_t *gates)
{
    dataset_t own = {0};
    fault_t note = {""}, unused;
    if (dataset_read(&own, gates->name, &note, &unused) != STATUS_OK)
        return;
    for (const dataset_t *file = gates->files; file < gates->files + TYPE_COUNT; file++) {
        uint64_t count = 0;
        double first = 0, became = 0;
        for (uint64_t i = file->values && file->type != own.type ? min_u64(own.n, file->n) : 0; i-- > 0;) {
            double gate = (double)value_of_bits(own.type, element_at(own.type, own.values, i));
            double stored = float_from_bits(file->type, element_at(file->type, file->values, i));
            if (is_spoilt(gate, stored))
                count++, first = gate, became = stored;
        }
        if (count > 0)
            tell(intern("--gates: %s: %.9g became %.9g in %s (%" PRIu64 " such in all)", gates->name, first,
                        became, file->type->name, count));
    }
    dataset_free(&own);
}

status_t read_gates(grid_t *grid, const char *name, fault_t *fault)
{
    const op_t *op = ops[OP_RECURRENCE];
    if (!axis_has(&grid->axes[AXIS_OP], op->id))
        return FAIL(fault, STATUS_USAGE, "only --op recurrence has gates");
    if (strcmp(name, fading_gates.name) == 0)
        return STATUS_OK;
    input_t *gates = &grid->gates;
    *gates = (input_t){name, .generator = find_generator(name)};
    for (size_t i = 0; i < grid->input_count; i++)
        grid->inputs[i].gates = gates;
    if (gates->generator)
        return STATUS_OK;
    bool is_number = parse_real(name, &gates->constant);
    if (!is_number && access(name, F_OK) != 0)
        return FAIL(fault, STATUS_USAGE, "'%.500s' is not a number, a file or a generator that list shows",
                    name);
    fault_t note = {""};
    for (const type_t *type = types; type < types + TYPE_COUNT; type++)
        if (op_takes(op, type) && grid_has_type(grid, op, type))
            TRY(is_number ? check_constant(gates, type, fault) : read_file_as(gates, type, &note, fault));
    tell(note.message);
    if (!file_of(gates))
        return STATUS_OK;
    note_spoilt_gates(gates);
    return fit_sizes_to_gates(grid, fault);
}
