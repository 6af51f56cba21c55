// nvbench's JSON: devices, and benchmarks that each have states, with their axes' values and summaries.
#include "formats.h"

#include "base/base.h"
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

// As a tree, it takes about ten times its size.
#define MAX_JSON_BYTES (256 * MIB)

typedef struct {
    FILE *file;
    uint64_t bytes;
} json_source_t;

static size_t read_more(void *buffer, size_t size, void *context)
{
    json_source_t *source = context;
    size_t length = fread(buffer, 1, size, source->file);
    source->bytes += length;
    return source->bytes > MAX_JSON_BYTES ? SIZE_MAX : length;
}

// The element of an array of objects whose `key` is this text; NULL if there is none.
static const json_t *find_named(const json_t *array, const char *key, const char *text)
{
    for (size_t i = 0; i < json_array_size(array); i++) {
        const char *name = json_string_value(json_object_get(json_array_get(array, i), key));
        if (name && strcmp(name, text) == 0)
            return json_array_get(array, i);
    }
    return NULL;
}

static const json_t *summary_value(const json_t *state, const char *tag)
{
    const json_t *summary = find_named(json_object_get(state, "summaries"), "tag", tag);
    return json_object_get(find_named(json_object_get(summary, "data"), "name", "value"), "value");
}

static const json_t *device_name(const json_t *devices, const json_t *id)
{
    for (size_t i = 0; i < json_array_size(devices); i++)
        if (json_equal(json_object_get(json_array_get(devices, i), "id"), id))
            return json_object_get(json_array_get(devices, i), "name");
    return NULL;
}

typedef struct {
    text_t names[MAX_CELLS], values[MAX_CELLS];
    record_t header, row;
    size_t count;
} cells_t;

// nvbench writes most numbers as strings.
static void add_cell(cells_t *cells, const char *name, const json_t *value)
{
    size_t i = cells->count++;
    text_clear(&cells->names[i]);
    text_clear(&cells->values[i]);
    text_add(&cells->names[i], name ? name : "");
    if (json_is_string(value))
        text_append_printable(&cells->values[i], json_string_value(value));
    else if (json_is_number(value))
        text_printf(&cells->values[i], "%.17g", json_number_value(value));
    else if (json_is_true(value))
        text_add(&cells->values[i], "Yes");
    cells->header.cells[i] = cells->names[i].chars;
    cells->row.cells[i] = trim(cells->values[i].chars);
    cells->header.count = cells->row.count = cells->count;
}

static status_t take_state(const json_t *root, const json_t *benchmark, const json_t *state,
                           const csv_format_t *format, cells_t *cells, fault_t *fault)
{
    static const char *const figures[][2] = {{"Samples", "nv/cold/sample_size"},
                                             {"CPU Time (sec)", "nv/cold/time/cpu/mean"},
                                             {"Noise", "nv/cold/time/cpu/stdev/relative"},
                                             {"GPU Time (sec)", "nv/cold/time/gpu/mean"},
                                             {"Noise", "nv/cold/time/gpu/stdev/relative"}};
    const json_t *axes = json_object_get(state, "axis_values"), *id = json_object_get(state, "device");
    if (json_array_size(axes) > MAX_CELLS / 2)
        return FAIL(fault, STATUS_USAGE, "more than %d axes", MAX_CELLS / 2);
    cells->count = 0;
    add_cell(cells, "Benchmark", json_object_get(benchmark, "name"));
    add_cell(cells, "Device", id);
    add_cell(cells, "Device Name", device_name(json_object_get(root, "devices"), id));
    for (size_t i = 0; i < json_array_size(axes); i++)
        add_cell(cells, json_string_value(json_object_get(json_array_get(axes, i), "name")),
                 json_object_get(json_array_get(axes, i), "value"));
    add_cell(cells, "Skipped", json_object_get(state, "is_skipped"));
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        add_cell(cells, figures[i][0], summary_value(state, figures[i][1]));
    for (size_t i = 0; i < cells->count; i++)
        if (cells->values[i].length > MAX_CELL_BYTES / 2)
            return FAIL(fault, STATUS_USAGE, "a value is longer than %d bytes", MAX_CELL_BYTES / 2);
    TRY(format->take_header(format->state, &cells->header, fault));
    return format->take_row(format->state, &cells->row, fault);
}

static status_t take_states(const json_t *root, const char *path, const csv_format_t *format, cells_t *cells,
                            fault_t *fault)
{
    const json_t *benchmarks = json_object_get(root, "benchmarks");
    const json_t *version =
        json_object_get(json_object_get(json_object_get(root, "meta"), "version"), "json");
    if (!json_is_array(benchmarks))
        return FAIL(fault, STATUS_USAGE, "%s: this JSON has no list of benchmarks. " FORMATS_READ, path);
    if (json_number_value(json_object_get(version, "major")) > 1)
        return FAIL(fault, STATUS_USAGE,
                    "%s: this is version %g of nvbench's JSON, and this bench-run reads only 1", path,
                    json_number_value(json_object_get(version, "major")));
    cells->row = (record_t){.path = path, .terminated = true, .separator = ',', .decimal_mark = '.'};
    for (size_t i = 0; i < json_array_size(benchmarks); i++) {
        const json_t *benchmark = json_array_get(benchmarks, i),
                     *states = json_object_get(benchmark, "states");
        for (size_t k = 0; k < json_array_size(states); k++) {
            cells->row.line++;
            if (take_state(root, benchmark, json_array_get(states, k), format, cells, fault) != STATUS_OK)
                return FAIL(fault, STATUS_USAGE, "%s: benchmarks[%zu].states[%zu]: %s", path, i, k,
                            fault->message);
        }
    }
    return cells->row.line > 0
               ? STATUS_OK
               : FAIL(fault, STATUS_USAGE, "%s: no benchmark has nvbench's states. " FORMATS_READ, path);
}

status_t read_nvbench_json(FILE *file, const char *path, const csv_format_t *format, fault_t *fault)
{
    json_source_t source = {file, 0};
    json_error_t error;
    json_t *root = json_load_callback(read_more, &source, JSON_DECODE_INT_AS_REAL, &error);
    if (!root && source.bytes > MAX_JSON_BYTES)
        return FAIL(fault, STATUS_USAGE, "%s is larger than the limit of %s for JSON", path,
                    format_bytes(MAX_JSON_BYTES).chars);
    if (!root)
        return FAIL(fault, STATUS_USAGE, "%s:%d: not valid JSON: %s", path, error.line, error.text);
    cells_t *cells = allocate_zeroed(1, sizeof *cells);
    status_t status = take_states(root, path, format, cells, fault);
    for (size_t i = 0; i < MAX_CELLS; i++) {
        text_free(&cells->names[i]);
        text_free(&cells->values[i]);
    }
    free(cells);
    json_decref(root);
    return status;
}
