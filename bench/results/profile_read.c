// The rows of a profile: one for each metric of a case, or of one of its launches.
#include "cells.h"
#include "formats.h"

#include "base/base.h"
#include <assert.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { SCHEMA, METRIC, VALUE, UNIT, SOURCE, LAUNCH, KERNEL, FIRST_OPTIONAL = KERNEL };
// Beside these, a profile has any of a result file's case columns.
static const char *const names[] = {"profile_schema", "metric", "value", "unit",
                                    "source",         "launch", "kernel"};
static_assert(COUNT_OF(names) == PROFILE_COLUMN_COUNT, "each column has a place");

static status_t take_header(void *state, record_t *header, fault_t *fault)
{
    profile_format_t *format = state;
    if (!format->collection->takes_profiles)
        return FAIL(fault, STATUS_USAGE, "this is a profile, which only plot and report read");
    for (size_t i = 0; i < COUNT_OF(names); i++)
        TRY(find_in_header(header, names[i], i < FIRST_OPTIONAL, &format->places[i], fault));
    for (size_t i = 0; i < column_count; i++)
        if (columns[i].role & BY_CASE)
            TRY(find_in_header(header, columns[i].name, columns[i].required, &format->case_places[i], fault));
    return STATUS_OK;
}

static char *cell_at(const record_t *record, size_t place)
{
    static char nothing[] = "";
    return place == NOT_FOUND || cell_is_empty(record->cells[place]) ? nothing
                                                                     : cell_text(record->cells[place]);
}

static const char *kept(const profile_format_t *format, const record_t *record, size_t column)
{
    return table_keep_text(&format->collection->table, cell_at(record, format->places[column]));
}

static status_t take_subject(const profile_format_t *format, const record_t *record, row_t *row,
                             fault_t *fault)
{
    *row = empty_row();
    TRY(cell_exact_count(record, cell_at(record, format->places[SCHEMA]), names[SCHEMA], &row->schema,
                         fault));
    if (row->schema != PROFILE_SCHEMA)
        return FAIL(fault, STATUS_USAGE, "profile_schema is %" PRIu64 ", and this bench-run reads only %d",
                    row->schema, PROFILE_SCHEMA);
    for (const column_t *column = columns; column < columns + column_count; column++) {
        char *cell =
            cell_at(record, column->role & BY_CASE ? format->case_places[column - columns] : NOT_FOUND);
        if (*cell && column->kind == CELL_TEXT)
            CELL(const char *, row, column) = table_keep_text(
                &format->collection->table, column->role & BY_WORK_GROUP ? cell_shape(cell) : cell);
        else if (*cell || column->role & BY_SIZE)
            TRY(cell_exact_count(record, cell, column->name, &CELL(uint64_t, row, column), fault));
    }
    row->path = record->path;
    row->line = record->line;
    return STATUS_OK;
}

static status_t take_metric(const profile_format_t *format, record_t *record, metric_t *metric,
                            fault_t *fault)
{
    to_lower_case(cell_at(record, format->places[SOURCE]));
    *metric = (metric_t){.kernel = kept(format, record, KERNEL),
                         .name = kept(format, record, METRIC),
                         .unit = kept(format, record, UNIT),
                         .source = kept(format, record, SOURCE),
                         .launch = NO_COUNT,
                         .value = NAN};
    const char *launch = cell_at(record, format->places[LAUNCH]);
    if (*launch)
        TRY(cell_exact_count(record, launch, names[LAUNCH], &metric->launch, fault));
    if (!*metric->name)
        return FAIL(fault, STATUS_USAGE, "metric is empty");
    TRY(check_word("source", metric->source, "measured planned runtime counters simulated derived", fault));
    if (strcmp(metric->name, "diagnosis") == 0) {
        metric->sentence = kept(format, record, VALUE);
        return STATUS_OK;
    }
    const char *cell = cell_at(record, format->places[VALUE]);
    if (!*cell)
        return STATUS_OK;
    learn_decimal_mark(record, cell);
    return cell_real(record, cell, metric->name, &metric->value, fault);
}

static profile_t *profile_for(profile_format_t *format, const row_t *subject, text_t *key)
{
    collection_t *collection = format->collection;
    append_key(key, subject, BY_CASE);
    text_printf(key, "%s\n", shape_words(subject)); // which tells two profiles of tuned apart
    text_entry_t *entry = text_map_add(&format->cases, key->chars);
    if (entry->value == 0) {
        collection->profiles = grow(collection->profiles, collection->profile_count,
                                    &collection->profile_capacity, sizeof(profile_t));
        collection->profiles[collection->profile_count] = (profile_t){.subject = *subject};
        entry->value = ++collection->profile_count;
    }
    return &collection->profiles[entry->value - 1];
}

static status_t take_row(void *state, record_t *record, fault_t *fault)
{
    profile_format_t *format = state;
    row_t subject;
    metric_t metric;
    TRY(take_subject(format, record, &subject, fault));
    TRY(take_metric(format, record, &metric, fault));

    text_t key = {0};
    profile_t *profile = profile_for(format, &subject, &key);
    text_printf(&key, "%" PRIu64 "\n%s\n%s\n%s\n%s\n%s", metric.launch, metric.kernel, metric.name,
                metric.unit, metric.source, metric.sentence ? metric.sentence : "");
    text_entry_t *entry = text_map_add(&format->metrics, key.chars);
    text_free(&key);
    profile->metrics = grow(profile->metrics, profile->count, &profile->capacity, sizeof metric);
    if (entry->value > 0) {
        double earlier = profile->metrics[entry->value - 1].value;
        if (earlier == metric.value || (isnan(earlier) && isnan(metric.value)))
            return STATUS_OK;
        return FAIL(fault, STATUS_USAGE,
                    "a second value of '%.60s' for one case; keep each profile of a case in its own file",
                    metric.name);
    }
    profile->metrics[profile->count] = metric;
    entry->value = ++profile->count;
    return STATUS_OK;
}

csv_format_t profile_format(profile_format_t *state)
{
    return (csv_format_t){"profile_schema metric", false, take_header, take_row, state, NULL};
}

const char *profile_name(const profile_t *profile)
{
    const row_t *row = &profile->subject;
    return intern("%s%s: %s, n = %s", row->algorithm, shape_words(row), task_name(row),
                  format_size(row->n).chars);
}
