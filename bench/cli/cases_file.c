// Reads the problems of --cases, from columns that are named as a result file's.
#include "cli.h"

#include "base/base.h"
#include "base/embedded.h"
#include "results/cells.h"
#include <errno.h>
#include <inttypes.h>
#include <strings.h>

// The first are axes: where such a cell is empty, its option's values stand in.
enum { PRIMITIVE, TYPE, OP, OUT_TYPE, OFFSET, AXES };
enum {
    N = AXES,
    SHAPE,
    AXIS,
    SEGMENTS,
    REVERSE,
    IN_PLACE,
    OUT_OFFSET,
    INPUT,
    NAME,
    KEYS,
    INDEX_TYPE,
    INNER,
    PITCH,
    COLUMNS
};
static const char *const names[COLUMNS] = {
    "primitive", "type",     "op",         "out_type", "offset", "n",    "shape",      "axis",  "segments",
    "reverse",   "in_place", "out_offset", "input",    "name",   "keys", "index_type", "inner", "pitch"};
static const axis_id_t axis_ids[AXES] = {AXIS_PRIMITIVE, AXIS_TYPE, AXIS_OP, AXIS_OUT_TYPE, AXIS_OFFSET};

typedef struct {
    options_t *options;
    size_t places[COLUMNS], rows;
    const record_t *record;
    const char *cells[COLUMNS];
} reader_t;

static status_t take_header(void *state, record_t *header, fault_t *fault)
{
    reader_t *reader = state;
    for (size_t i = 0; i < COLUMNS; i++)
        TRY(find_in_header(header, names[i], false, &reader->places[i], fault));
    header->least_cells = 1;
    return STATUS_OK;
}

// As a spreadsheet writes a count, or as --size takes one.
static status_t take_count(const reader_t *reader, size_t column, uint64_t *count, fault_t *fault)
{
    const char *cell = reader->cells[column];
    if (!*cell || (!strcasestr(cell, "e+") && !strpbrk(cell, ".,") && parse_size(cell, count)))
        return STATUS_OK;
    TRY(cell_exact_count(reader->record, cell, names[column], count, fault));
    return *count <= INT64_MAX ? STATUS_OK : FAIL(fault, STATUS_USAGE, "%s is above 2^63", names[column]);
}

static status_t take_truth(const reader_t *reader, size_t column, bool *truth, fault_t *fault)
{
    const char *word = plain_name(reader->cells[column]).chars[0] ? reader->cells[column] : "false";
    *truth = has_word("true yes 1", plain_name(word).chars);
    return *truth || has_word("false no 0", plain_name(word).chars)
               ? STATUS_OK
               : FAIL(fault, STATUS_USAGE, "%s is '%.40s', not true or false", names[column], word);
}

static status_t take_shape(const reader_t *reader, problem_t *problem, fault_t *fault)
{
    const char *const *cells = reader->cells;
    dimensions_t shape = {.count = 1};
    TRY(strpbrk(cells[SHAPE], "xX") ? parse_dimensions(cells[SHAPE], &shape, fault)
                                    : take_count(reader, SHAPE, shape.lengths, fault));
    problem->n = count_elements(&shape);
    if (shape.count == 1 && !*cells[AXIS])
        return STATUS_OK;
    if (*cells[SEGMENTS] || *cells[KEYS])
        return FAIL(fault, STATUS_USAGE,
                    "segments cut an array of one dimension, with no axis; give n, and its columns as inner");
    unsigned axis = 0;
    if (parse_axis(*cells[AXIS] ? cells[AXIS] : "-1", &shape, &axis, fault) != STATUS_OK)
        return FAIL(fault, STATUS_USAGE, "axis: %s", fault->message);
    uint64_t pitch = 0;
    layout_spec_t spec = *keep_shape(shape, axis);
    TRY(take_count(reader, PITCH, &pitch, fault));
    TRY(set_pitch(&spec, pitch, fault));
    problem->layout.spec = keep_in_form(&spec, spec.form);
    return STATUS_OK;
}

static status_t take_form(const reader_t *reader, layout_form_t *form, fault_t *fault)
{
    const char *const *cells = reader->cells;
    *form = (layout_form_t){*cells[KEYS], .is_narrow = strcasecmp(cells[INDEX_TYPE], "i32") == 0};
    if (*cells[SEGMENTS] && *cells[KEYS])
        return FAIL(fault, STATUS_USAGE, "the row has both segments and keys");
    if (*cells[INDEX_TYPE] && !form->is_narrow && strcasecmp(cells[INDEX_TYPE], "i64") != 0)
        return FAIL(fault, STATUS_USAGE, "index_type is '%.40s', not i32 or i64", cells[INDEX_TYPE]);
    return take_count(reader, INNER, &form->inner, fault);
}

// `n` is NULL where the row states none.
static status_t take_segments(const reader_t *reader, const uint64_t *n, problem_t *problem, fault_t *fault)
{
    layout_form_t form;
    layout_spec_t spec = {0};
    TRY(take_form(reader, &form, fault));
    TRY(read_segments(reader->cells[form.has_keys ? KEYS : SEGMENTS], form, &spec, fault));
    status_t status = n ? fit_to_size(&spec, *n, "the row", fault) : STATUS_OK;
    problem->layout.spec = keep_layout(&spec);
    return status;
}

static status_t take_layout(const reader_t *reader, problem_t *problem, fault_t *fault)
{
    const char *const *cells = reader->cells;
    uint64_t stated = 0;
    status_t has_n = take_count(reader, N, &stated, fault);
    TRY(*cells[SHAPE] ? take_shape(reader, problem, fault) : has_n);
    problem->n = *cells[SHAPE] ? problem->n : stated;
    stated = *cells[N] && has_n == STATUS_OK ? stated : problem->n;
    bool states_size = *cells[N] || *cells[SHAPE], has_bounds = *cells[SEGMENTS] || *cells[KEYS];
    if (stated != problem->n)
        return FAIL(fault, STATUS_USAGE, "n is %" PRIu64 ", but its shape has %" PRIu64 " elements", stated,
                    problem->n);
    if (*cells[PITCH] && !problem->layout.spec)
        return FAIL(fault, STATUS_USAGE, "a pitch needs a shape of several dimensions");
    if (*cells[INNER] && !has_bounds)
        return FAIL(fault, STATUS_USAGE, "inner needs segments or keys");
    if (has_bounds)
        TRY(take_segments(reader, states_size ? &stated : NULL, problem, fault));
    return spec_sets_size(problem->layout.spec, &problem->n) || states_size
               ? STATUS_OK
               : FAIL(fault, STATUS_USAGE, "the row has neither n nor shape");
}

static const char *choice_at(size_t column, size_t index)
{
    if (column == OP)
        return index < COUNT_OF(ops) && ops[index] ? ops[index]->name : NULL;
    if (column == PRIMITIVE)
        return index < PRIMITIVE_COUNT ? primitive_names[index] : NULL;
    return index < TYPE_COUNT ? types[index].name : NULL;
}

static status_t take_choice(const reader_t *reader, size_t column, uint64_t *value, fault_t *fault)
{
    if (column == OFFSET)
        return take_count(reader, column, value, fault);
    fault_describe(fault, "%s is '%.40s', not one of", names[column], reader->cells[column]);
    for (*value = 0; choice_at(column, *value); ++*value) {
        if (strcasecmp(reader->cells[column], choice_at(column, *value)) == 0)
            return STATUS_OK;
        append_text(fault->message, sizeof fault->message, "%s %s", *value ? "," : "",
                    choice_at(column, *value));
    }
    if (column == OP)
        fault_describe(fault, "%s; give --op FILE for an operator of your own", fault->message);
    return STATUS_USAGE;
}

// Of each combination of these values. `outputs` may have none.
static void add_problems(grid_t *grid, batch_t batch, const axis_t values[AXES], bool is_stated)
{
    uint64_t count = 1;
    for (size_t axis = 0; axis < AXES; axis++)
        count *= max_u64(1, values[axis].count);
    for (uint64_t i = 0; i < count; i++) {
        problem_t *problem = &batch.problem;
        uint64_t digits = i;
        problem->primitive = (primitive_t)take_digit(&values[PRIMITIVE], &digits);
        problem->in = &types[take_digit(&values[TYPE], &digits)];
        problem->op = ops[take_digit(&values[OP], &digits)];
        problem->out = values[OUT_TYPE].count ? &types[take_digit(&values[OUT_TYPE], &digits)]
                                              : usual_output(problem->op, problem->in);
        batch.offset = take_digit(&values[OFFSET], &digits);
        fault_t unused;
        bool has_taker = grid->kernel_count == 0;
        for (size_t kernel = 0; kernel < grid->kernel_count; kernel++)
            has_taker |= header_lists(&grid->kernels[kernel].header, problem);
        if (has_taker && (is_stated || check_types(problem, &unused) == STATUS_OK))
            add_batch(&grid->listed, &batch);
    }
}

// An option that was given leaves out the rows that say otherwise.
static status_t take_task(const reader_t *reader, batch_t batch, fault_t *fault)
{
    grid_t *grid = &reader->options->grid;
    uint64_t stated[AXES] = {0};
    axis_t values[AXES];
    bool is_wanted = !grid->chosen[AXIS_SIZE];
    for (const bounds_t *size = grid->draw.sizes; size < grid->draw.sizes + grid->draw.size_count; size++)
        is_wanted |= size->least <= batch.problem.n && batch.problem.n <= size->most;
    for (size_t axis = 0; axis < AXES; axis++) {
        values[axis] = grid->axes[axis_ids[axis]];
        if (!*reader->cells[axis])
            continue;
        TRY(take_choice(reader, axis, &stated[axis], fault));
        is_wanted &= !grid->chosen[axis_ids[axis]] || axis_has(&values[axis], stated[axis]);
        values[axis] = (axis_t){&stated[axis], .count = 1};
    }
    if (stated[OFFSET] > MAX_OFFSET || batch.out_offset > MAX_OFFSET)
        return FAIL(fault, STATUS_USAGE, "an offset is above 2^40");
    if (is_wanted)
        add_problems(grid, batch, values, *reader->cells[TYPE] && *reader->cells[OP]);
    return STATUS_OK;
}

static status_t take_row(void *state, record_t *record, fault_t *fault)
{
    reader_t *reader = state;
    grid_t *grid = &reader->options->grid;
    const char **cells = reader->cells;
    reader->record = record;
    for (size_t i = 0; i < COLUMNS; i++) {
        char *cell = reader->places[i] == NOT_FOUND ? NULL : record->cells[reader->places[i]];
        cells[i] = !cell || cell_is_empty(cell)              ? ""
                   : i == AXIS || i == SEGMENTS || i == KEYS ? cell_shape(cell_text(cell))
                                                             : cell_text(cell);
    }
    if (strcasecmp(cells[PRIMITIVE], primitive_names[BASELINE]) == 0)
        return STATUS_OK;
    batch_t batch = {grid->inputs, .name = *cells[NAME] ? intern("%s", cells[NAME]) : NULL};
    TRY(take_layout(reader, &batch.problem, fault));
    TRY(take_truth(reader, REVERSE, &batch.problem.reverse, fault));
    TRY(take_truth(reader, IN_PLACE, &batch.in_place, fault));
    TRY(take_count(reader, OUT_OFFSET, &batch.out_offset, fault));
    batch.problem.reverse |= grid->reverse;
    batch.in_place |= grid->in_place;
    batch.out_offset = grid->chose_out_offset ? grid->out_offset : batch.out_offset;
    const generator_t *generator = reader->options->inputs.count ? NULL : find_generator(cells[INPUT]);
    for (size_t i = 0; i < grid->input_count; i++) {
        bool is_rows = generator && generator != grid->inputs[i].generator;
        batch.input = is_rows && !reader->options->gates ? generated_input((size_t)(generator - generators))
                                                         : &grid->inputs[i];
        TRY(take_task(reader, batch, fault));
    }
    reader->rows++;
    return STATUS_OK;
}

// What is compiled or checked for each type and operator goes by the axes.
static status_t widen_axes(grid_t *grid, fault_t *fault)
{
    for (size_t i = 0; i < grid->listed.count; i++) {
        const problem_t *problem = &grid->listed.batches[i].problem;
        axis_add(&grid->axes[AXIS_TYPE], problem->in->id);
        axis_add(&grid->axes[AXIS_OP], problem->op->id);
        if (problem->op->path && !grid->chosen[AXIS_OUT_TYPE] &&
            problem->out != usual_output(problem->op, problem->in))
            return FAIL(fault, STATUS_USAGE, "give --out-type %s, for which %s is then compiled",
                        problem->out->name, problem->op->path);
    }
    return STATUS_OK;
}

status_t read_cases(options_t *options, const char *path, fault_t *fault)
{
    reader_t reader = {.options = options};
    csv_format_t format = {"n shape segments keys", .take_header = take_header, .take_row = take_row,
                           .state = &reader};
    file_report_t report;
    TRY(read_own_records(path, &format, "expected a header with a column n or shape, as a result file has",
                         &report, fault));
    tell(report.note.message);
    if (reader.rows == 0)
        return FAIL(fault, STATUS_USAGE, "%s lists no problem", path);
    if (options->grid.listed.count == 0)
        return FAIL(fault, STATUS_USAGE, "the other options%s leave none of the %zu rows of problems",
                    options->grid.kernel_count ? " and the kernel's header" : "", reader.rows);
    return widen_axes(&options->grid, fault);
}

status_t read_shipped_cases(options_t *options, const char *name, fault_t *fault)
{
    FILE *copy = tmpfile();
    status_t status = copy && fputs(embedded_text(name), copy) >= 0 && fflush(copy) == 0
                          ? read_cases(options, intern("/proc/self/fd/%d", fileno(copy)), fault)
                          : FAIL(fault, STATUS_FAILED, "cannot unpack %s: %s", name, strerror(errno));
    if (copy)
        fclose(copy);
    return status;
}
