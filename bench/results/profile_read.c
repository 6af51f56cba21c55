// The rows of a profile: one for each metric of a case, or of one of its launches.
#include "cells.h"
#include "formats.h"

#include "base/base.h"
#include <assert.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

// clang-format off
enum { SCHEMA, DEVICE, BACKEND, PRIMITIVE, ALGORITHM, TYPE, OP, N, METRIC, VALUE, UNIT, SOURCE, LAUNCH,
       KERNEL, WG, ITEMS, PARAMS, FIRST_OPTIONAL = KERNEL };
static const char *const names[] = {
    "profile_schema", "device", "backend", "primitive", "algorithm", "type", "op", "n", "metric", "value",
    "unit", "source", "launch", "kernel", "wg", "items", "params"};
// clang-format on
static_assert(COUNT_OF(names) == PROFILE_COLUMN_COUNT, "each column has a place");

static status_t take_header(void *state, record_t *header, fault_t *fault)
{
    profile_format_t *format = state;
    if (!format->collection->takes_profiles)
        return FAIL(fault, STATUS_USAGE, "this is a profile, which only plot and report read");
    for (size_t i = 0; i < COUNT_OF(names); i++)
        TRY(find_in_header(header, names[i], i < FIRST_OPTIONAL, &format->places[i], fault));
    return STATUS_OK;
}

static char *cell_of(const profile_format_t *format, const record_t *record, size_t column)
{
    static char nothing[] = "";
    size_t place = format->places[column];
    return place == NOT_FOUND || cell_is_empty(record->cells[place]) ? nothing
                                                                     : cell_text(record->cells[place]);
}

static status_t count_of(const profile_format_t *format, const record_t *record, size_t column,
                         uint64_t *count, fault_t *fault)
{
    const char *cell = cell_of(format, record, column);
    *count = NO_COUNT;
    if (!*cell && column != SCHEMA && column != N)
        return STATUS_OK;
    return cell_exact_count(record, cell, names[column], count, fault);
}

static const char *kept(const profile_format_t *format, const record_t *record, size_t column)
{
    return table_keep_text(&format->collection->table, cell_of(format, record, column));
}

static status_t take_subject(const profile_format_t *format, const record_t *record, row_t *row,
                             fault_t *fault)
{
    *row = empty_row();
    TRY(count_of(format, record, SCHEMA, &row->schema, fault));
    if (row->schema != PROFILE_SCHEMA)
        return FAIL(fault, STATUS_USAGE, "profile_schema is %" PRIu64 ", and this bench-run reads only %d",
                    row->schema, PROFILE_SCHEMA);
    TRY(count_of(format, record, N, &row->n, fault));
    TRY(count_of(format, record, ITEMS, &row->items, fault));
    row->device = kept(format, record, DEVICE);
    row->backend = kept(format, record, BACKEND);
    row->primitive = kept(format, record, PRIMITIVE);
    row->algorithm = kept(format, record, ALGORITHM);
    row->type = kept(format, record, TYPE);
    row->op = kept(format, record, OP);
    row->wg = table_keep_text(&format->collection->table, cell_shape(cell_of(format, record, WG)));
    row->params = kept(format, record, PARAMS);
    row->path = record->path;
    row->line = record->line;
    return STATUS_OK;
}

static status_t take_metric(const profile_format_t *format, record_t *record, metric_t *metric,
                            fault_t *fault)
{
    to_lower_case(cell_of(format, record, SOURCE));
    *metric = (metric_t){.kernel = kept(format, record, KERNEL),
                         .name = kept(format, record, METRIC),
                         .unit = kept(format, record, UNIT),
                         .source = kept(format, record, SOURCE),
                         .value = NAN};
    TRY(count_of(format, record, LAUNCH, &metric->launch, fault));
    if (!*metric->name)
        return FAIL(fault, STATUS_USAGE, "metric is empty");
    TRY(check_word("source", metric->source, "measured planned runtime counters simulated derived", fault));
    if (strcmp(metric->name, "diagnosis") == 0) {
        metric->sentence = kept(format, record, VALUE);
        return STATUS_OK;
    }
    const char *cell = cell_of(format, record, VALUE);
    if (!*cell)
        return STATUS_OK;
    learn_decimal_mark(record, cell);
    return cell_real(record, cell, metric->name, &metric->value, fault);
}

static profile_t *profile_for(profile_format_t *format, const row_t *subject, text_t *key)
{
    collection_t *collection = format->collection;
    row_key(subject, "device backend primitive algorithm type op n wg items params", key);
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
    return (csv_format_t){"profile_schema metric", false, take_header, take_row, state};
}

void describe_profile(const profile_t *profile, text_t *text)
{
    text_add(text, profile->subject.algorithm);
    describe_shape(&profile->subject, text);
    text_add(text, ": ");
    describe_contest(&profile->subject, text);
    text_printf(text, ", n = %s", format_size(profile->subject.n).chars);
}
