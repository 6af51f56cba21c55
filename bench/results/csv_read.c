// The rows of a result file. Columns go by name, so they may be reordered, and unknown ones are passed over.
#include "cells.h"
#include "formats.h"

#include "base/base.h"
#include <inttypes.h>
#include <math.h>
#include <string.h>

#define IS(column, field) ((column)->offset == offsetof(row_t, field))

// A spreadsheet may have written these two as 1.05E+06, and each can vouch for the other.
typedef struct {
    const char *cell;
    double doubt;
} rounding_t;

// An editor may drop empty cells from the end of a row, and utc_time is the last that is always filled.
static bool is_often_empty(const column_t *column)
{
    return !column || column > find_column("utc_time");
}

static status_t take_header(void *state, record_t *header, fault_t *fault)
{
    result_format_t *format = state;
    format->blank = empty_row();
    memset(format->header, 0, sizeof format->header);
    for (const column_t *column = columns; column < columns + column_count; column++) {
        size_t place = 0;
        TRY(find_in_header(header, column->name, column->required, &place, fault));
        if (place != NOT_FOUND)
            format->header[place] = column;
        if (IS(column, schema))
            format->schema_place = place;
    }
    header->as_written = header->count <= column_count;
    for (size_t i = 0; i < header->count; i++) {
        header->as_written = header->as_written && format->header[i] == &columns[i];
        if (!format->header[i] && !*format->unknown_column.chars)
            copy_text(format->unknown_column.chars, sizeof format->unknown_column.chars, header->cells[i]);
    }
    while (is_often_empty(format->header[header->least_cells - 1]))
        header->least_cells--;
    return STATUS_OK;
}

static const char *text_of(char *cell, const column_t *column)
{
    if (IS(column, wg))
        return cell_shape(cell);
    if (IS(column, backend) || IS(column, primitive) || IS(column, type) || IS(column, op) ||
        IS(column, in_place) || IS(column, cache) || IS(column, status) || IS(column, repeatable) ||
        IS(column, monotone) || IS(column, reverse) || IS(column, index_type))
        to_lower_case(cell);
    return cell_text(cell);
}

static status_t take_cell(const record_t *record, char *cell, const column_t *column, row_t *row,
                          rounding_t *n, rounding_t *bytes, fault_t *fault)
{
    if (column->kind == CELL_TEXT) {
        CELL(const char *, row, column) = text_of(cell, column);
        return STATUS_OK;
    }
    if (column->kind == CELL_REAL) {
        TRY(cell_real(record, cell, column->name, &CELL(double, row, column), fault));
        if (CELL(double, row, column) < 0)
            return FAIL(fault, STATUS_USAGE, "%s is '%.40s', not a number from 0 up", column->name, cell);
        return STATUS_OK;
    }
    rounding_t harmless, *rounding = IS(column, n) ? n : IS(column, bytes) ? bytes : &harmless;
    if (rounding == &harmless && !IS(column, samples) && !IS(column, launches))
        return cell_exact_count(record, cell, column->name, &CELL(uint64_t, row, column), fault);
    rounding->cell = cell;
    return cell_count(record, cell, column->name, &CELL(uint64_t, row, column), &rounding->doubt, fault);
}

static status_t settle_rounding(row_t *row, rounding_t n, rounding_t bytes, fault_t *fault)
{
    if (n.doubt == 0 && bytes.doubt == 0)
        return STATUS_OK;
    uint64_t counted = count_bytes(row);
    if (n.doubt > 0 && (bytes.doubt > 0 || counted != row->bytes || counted == 0 || counted == NO_COUNT))
        return refuse_rounded(n.cell, "n", fault);
    if (counted == NO_COUNT || fabs((double)counted - (double)row->bytes) > bytes.doubt)
        return refuse_rounded(bytes.cell, "bytes", fault);
    row->bytes = counted;
    return STATUS_OK;
}

status_t check_word(const char *column, const char *cell, const char *words, fault_t *fault)
{
    if (!strchr(cell, ' ') && has_word(words, cell))
        return STATUS_OK;
    return FAIL(fault, STATUS_USAGE, "%s is '%.40s', not one of: %s", column, cell, words);
}

// A spreadsheet in the wrong locale turns 3.808 into 3808, and leaves its neighbours as they were.
static status_t check_times(const row_t *row, fault_t *fault)
{
    const double rounding = 1.01, least_us = 1e-6, most_us = 1e15;
    if (row->samples != NO_COUNT && isnan(row->median_us))
        return FAIL(fault, STATUS_USAGE, "median_us is empty in a row that has samples");
    if (row->median_us < least_us || row->median_us > most_us)
        return FAIL(fault, STATUS_USAGE, "median_us is %g, which no run takes", row->median_us);
    if (row->ci_low_us > row->median_us * rounding || row->ci_high_us * rounding < row->median_us)
        return FAIL(fault, STATUS_USAGE,
                    "median_us (%g) is outside its interval, ci_low_us (%g) to ci_high_us (%g)",
                    row->median_us, row->ci_low_us, row->ci_high_us);
    if (row->bytes == NO_COUNT && row_has_time(row))
        return FAIL(fault, STATUS_USAGE, "bytes is empty in a row that has a time");
    return STATUS_OK;
}

static status_t check_row(const row_t *row, fault_t *fault)
{
    if (row->n == NO_COUNT)
        return FAIL(fault, STATUS_USAGE, "n is empty");
    if (!*row->device || !*row->algorithm || !*row->type)
        return FAIL(fault, STATUS_USAGE, "%s is empty",
                    !*row->device ? "device"
                    : *row->type  ? "algorithm"
                                  : "type");
    TRY(check_word("status", row->status, "ok wrong skipped failed timeout unverified", fault));
    TRY(check_word("primitive", row->primitive, "reduce scan-inclusive scan-exclusive baseline", fault));
    bool sharded = row->shard != NO_COUNT || row->shards != NO_COUNT;
    if (sharded && (row->shard == 0 || row->shard > row->shards || row->shards == NO_COUNT))
        return FAIL(fault, STATUS_USAGE, "shard must be from 1 to shards");
    return check_times(row, fault);
}

static status_t take_row(void *state, record_t *record, fault_t *fault)
{
    result_format_t *format = state;
    for (size_t i = 0; i < record->count && !record->decimal_mark; i++)
        if (format->header[i] && format->header[i]->kind == CELL_REAL)
            learn_decimal_mark(record, record->cells[i]);

    // A newer schema would explain any other fault, so it comes first.
    uint64_t schema = 0;
    TRY(cell_exact_count(record, record->cells[format->schema_place], "schema", &schema, fault));
    if (schema != RESULTS_SCHEMA)
        return FAIL(fault, STATUS_USAGE, "schema is %" PRIu64 ", and this bench-run reads only %d", schema,
                    RESULTS_SCHEMA);
    row_t row = format->blank;
    rounding_t n = {0}, bytes = {0};
    for (size_t i = 0; i < record->count; i++)
        if (format->header[i] && !cell_is_empty(record->cells[i]))
            TRY(take_cell(record, record->cells[i], format->header[i], &row, &n, &bytes, fault));
    TRY(check_row(&row, fault));
    TRY(settle_rounding(&row, n, bytes, fault));
    row.path = record->path;
    row.line = record->line;
    table_add(format->table, &row);
    return STATUS_OK;
}

csv_format_t result_format(result_format_t *state)
{
    return (csv_format_t){"schema algorithm median_us", false, take_header, take_row, state, NULL};
}

status_t results_read(const char *path, table_t *table, file_report_t *report, fault_t *fault)
{
    result_format_t state = {.table = table};
    csv_format_t format = result_format(&state);
    return read_records(path, &format, 1, report, fault);
}
