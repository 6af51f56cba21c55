// Reads a result file. Columns go by name, so they may be reordered, and unknown ones are passed over.
#include "columns.h"

#include "scanbench/base.h"
#include "scanbench/line_reader.h"
#include <csv.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MAX_CELLS = 256 };

typedef struct {
    line_reader_t lines;
    struct csv_parser parser;
    table_t *table;
    file_report_t *report;

    // The record being parsed, which spans lines where a quoted cell does.
    text_t chars;
    size_t starts[MAX_CELLS], cell_count;
    bool complete;
    uint64_t first_line, first_offset;

    const column_t *header[MAX_CELLS]; // NULL for a column that we do not know
    size_t header_count;
} reader_t;

static void on_cell(void *chars, size_t length, void *context)
{
    reader_t *reader = context;
    if (reader->cell_count < MAX_CELLS)
        reader->starts[reader->cell_count] = reader->chars.length;
    reader->cell_count++;
    text_append(&reader->chars, length ? chars : "", length);
    text_append(&reader->chars, "", 1);
}

static void on_record(int terminator, void *context)
{
    (void)terminator;
    ((reader_t *)context)->complete = true;
}

static char *cell_at(const reader_t *reader, size_t index)
{
    return trim(reader->chars.chars + reader->starts[index]);
}

static const column_t *column_named_by(const reader_t *reader, size_t index)
{
    const char *name = cell_at(reader, index);
    return find_column(name, strlen(name));
}

// Joining files with cat leaves headers among the rows.
static bool is_header(const reader_t *reader)
{
    unsigned telling = 0;
    for (size_t i = 0; i < reader->cell_count; i++)
        telling += strcasecmp(cell_at(reader, i), "median_us") == 0 ||
                   strcasecmp(cell_at(reader, i), "algorithm") == 0;
    return telling == 2;
}

static status_t take_header(reader_t *reader, fault_t *fault)
{
    bool as_written = reader->cell_count == column_count && reader->lines.encoding == ENCODING_UTF8 &&
                      csv_get_delim(&reader->parser) == ',';
    reader->header_count = reader->cell_count;
    for (size_t i = 0; i < reader->cell_count; i++) {
        reader->header[i] = column_named_by(reader, i);
        as_written = as_written && reader->header[i] == &columns[i];
    }
    reader->report->same_layout = as_written;
    for (const column_t *column = columns; column < columns + column_count; column++) {
        size_t found = 0;
        for (size_t i = 0; i < reader->cell_count; i++)
            found += reader->header[i] == column;
        if (found > 1)
            return FAIL(fault, STATUS_USAGE, "the header has two '%s' columns", column->name);
        if (found == 0 && column->required)
            return FAIL(fault, STATUS_USAGE, "the header has no '%s' column", column->name);
    }
    return STATUS_OK;
}

static status_t take_cell(reader_t *reader, char *cell, const column_t *column, row_t *row, fault_t *fault)
{
    if (column->kind == CELL_TEXT) {
        CELL(const char *, row, column) = cell + (*cell == '\'' && looks_like_formula(cell));
        if (strcasecmp(cell, "true") == 0 || strcasecmp(cell, "false") == 0) // spreadsheets capitalise these
            CELL(const char *, row, column) = strlen(cell) == 4 ? "true" : "false";
        return STATUS_OK;
    }
    if (column->kind == CELL_COUNT) {
        // "1.05E+06" is what a spreadsheet makes of 1048576.
        if (strpbrk(cell, ".,") && strpbrk(cell, "eE"))
            return FAIL(fault, STATUS_USAGE,
                        "%s is '%.40s', which may have been rounded; save it with all its digits",
                        column->name, cell);
        if (!parse_count(cell, &CELL(uint64_t, row, column)))
            return FAIL(fault, STATUS_USAGE, "%s is '%.40s', not a whole number", column->name, cell);
        return STATUS_OK;
    }
    char *comma = strchr(cell, ',');
    if (comma && csv_get_delim(&reader->parser) == ';' && !strchr(cell, '.'))
        *comma = '.';
    double *value = &CELL(double, row, column);
    if (!parse_real(cell, value) || !isfinite(*value) || *value < 0)
        return FAIL(fault, STATUS_USAGE, "%s is '%.40s', not a number from 0 up", column->name, cell);
    return STATUS_OK;
}

static status_t check_word(const char *column, const char *cell, const char *words, fault_t *fault)
{
    if (*cell && !strchr(cell, ' ') && has_word(words, cell))
        return STATUS_OK;
    return FAIL(fault, STATUS_USAGE, "%s is '%.40s', not one of: %s", column, cell, words);
}

static status_t check_row(const row_t *row, fault_t *fault)
{
    if (row->schema != RESULTS_SCHEMA && row->schema != NO_COUNT)
        return FAIL(fault, STATUS_USAGE, "schema is %" PRIu64 ", and this bench-run reads only %d",
                    row->schema, RESULTS_SCHEMA);
    if (row->schema == NO_COUNT || row->n == NO_COUNT)
        return FAIL(fault, STATUS_USAGE, "%s is empty", row->n == NO_COUNT ? "n" : "schema");
    TRY(check_word("status", row->status, "ok wrong skipped failed timeout unverified", fault));
    TRY(check_word("primitive", row->primitive, "reduce scan-inclusive scan-exclusive baseline", fault));
    if (row->samples != NO_COUNT && isnan(row->median_us))
        return FAIL(fault, STATUS_USAGE, "median_us is empty in a row that has samples");
    if (row_has_time(row) && row->bytes == NO_COUNT)
        return FAIL(fault, STATUS_USAGE, "bytes is empty in a row that has a time");
    return STATUS_OK;
}

static status_t take_record(reader_t *reader, fault_t *fault)
{
    if (reader->cell_count > MAX_CELLS)
        return FAIL(fault, STATUS_USAGE, "more than %d cells", MAX_CELLS);
    size_t filled = reader->cell_count;
    while (filled > 0 && !*cell_at(reader, filled - 1))
        filled--;
    if (filled == 0)
        return STATUS_OK;
    if (is_header(reader))
        return take_header(reader, fault);
    if (reader->header_count == 0)
        return FAIL(fault, STATUS_USAGE,
                    "not a result file: expected a header with columns such as algorithm and median_us");
    if (reader->cell_count < reader->header_count || filled > reader->header_count)
        return FAIL(fault, STATUS_USAGE, "%zu cells, but the header has %zu", reader->cell_count,
                    reader->header_count);

    row_t row = empty_row();
    for (size_t i = 0; i < reader->header_count; i++)
        if (reader->header[i] && *cell_at(reader, i))
            TRY(take_cell(reader, cell_at(reader, i), reader->header[i], &row, fault));
    TRY(check_row(&row, fault));
    table_add(reader->table, &row);
    return STATUS_OK;
}

// Column names hold no separators, so the first one in the header is the file's.
static void choose_separator(reader_t *reader, const char *line)
{
    const char *separator = strpbrk(line, ",;\t");
    if (separator)
        csv_set_delim(&reader->parser, (unsigned char)*separator);
}

static status_t take_line(reader_t *reader, fault_t *fault)
{
    const char *line = reader->lines.line;
    if (reader->header_count == 0)
        choose_separator(reader, line);
    size_t length = strlen(line);
    if (csv_parse(&reader->parser, line, length, on_cell, on_record, reader) != length ||
        csv_parse(&reader->parser, "\n", 1, on_cell, on_record, reader) != 1)
        return FAIL(fault, STATUS_USAGE, "a quote is out of place");
    if (!reader->complete && reader->lines.offset - reader->first_offset > MAX_LINE_BYTES)
        return FAIL(fault, STATUS_USAGE, "a quote is never closed");

    bool cut_short = !reader->lines.terminated && reader->header_count > 0 &&
                     (!reader->complete || reader->cell_count < reader->header_count);
    if (cut_short && reader->lines.number == reader->first_line) {
        fault_describe(&reader->report->note, "%s:%" PRIu64 ": the last row was cut short, and is left out",
                       reader->lines.path, reader->first_line);
    } else if (reader->complete) {
        TRY(take_record(reader, fault));
        reader->report->intact_bytes = reader->lines.offset;
        reader->report->ends_in_newline = reader->lines.terminated;
    } else {
        return STATUS_OK;
    }
    text_clear(&reader->chars);
    reader->cell_count = 0;
    reader->complete = false;
    reader->first_line = reader->lines.number + 1;
    reader->first_offset = reader->lines.offset;
    return STATUS_OK;
}

static status_t read_records(reader_t *reader, fault_t *fault)
{
    status_t status = STATUS_OK;
    while (status == STATUS_OK) {
        TRY(line_reader_next(&reader->lines, fault));
        if (!reader->lines.line)
            break;
        status = take_line(reader, fault);
    }
    if (status == STATUS_OK && reader->first_line <= reader->lines.number)
        status = FAIL(fault, STATUS_USAGE, "a quote is never closed");
    if (status != STATUS_OK) {
        reader->lines.number = reader->first_line;
        return line_reader_blame(&reader->lines, fault);
    }
    if (reader->header_count == 0)
        return FAIL(fault, STATUS_USAGE, "%s is empty", reader->lines.path);
    return STATUS_OK;
}

status_t results_read(const char *path, table_t *table, file_report_t *report, fault_t *fault)
{
    reader_t reader = {.table = table, .report = report, .first_line = 1};
    *report = (file_report_t){0};
    TRY(line_reader_open(&reader.lines, path, fault));
    csv_init(&reader.parser, CSV_STRICT | CSV_REPALL_NL);
    status_t status = read_records(&reader, fault);
    csv_free(&reader.parser);
    text_free(&reader.chars);
    line_reader_close(&reader.lines);
    return status;
}
