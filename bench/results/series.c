#include "series.h"

#include "base/base.h"
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const row_t *first;
    size_t times;
} fullness_t;

static int compare_fullness(const void *a, const void *b)
{
    const fullness_t *x = a, *y = b;
    if (x->times != y->times)
        return x->times > y->times ? -1 : 1;
    return (x->first > y->first) - (x->first < y->first);
}

static group_t rank(const grouping_t *series)
{
    fullness_t *order = allocate_zeroed(series->count, sizeof *order);
    for (size_t i = 0; i < series->count; i++)
        order[i] = (fullness_t){series->groups[i].rows[0], count_rows(&series->groups[i], row_has_time)};
    qsort(order, series->count, sizeof *order, compare_fullness);
    group_t ranked = {0};
    for (size_t i = 0; i < series->count && order[i].times > 0; i++)
        group_add(&ranked, order[i].first);
    free(order);
    return ranked;
}

series_set_t gather_series(const table_t *table)
{
    series_set_t set = {.series.by = BY_SERIES, .baselines.by = BY_BASELINE, .references.by = BY_REFERENCE};
    for (const row_t *row = table->rows; row < table->rows + table->count; row++) {
        if (!row_is_baseline(row))
            grouping_add(&set.series, row);
        else if (row_has_time(row))
            grouping_add(&set.baselines, row);
        if (row_is_reference(row) && row_has_time(row) && *row->device_id)
            grouping_add(&set.references, row);
    }
    set.ranked = rank(&set.series);
    set.models = group_models(&set.ranked);
    return set;
}

void series_set_free(series_set_t *set)
{
    grouping_free(&set->series);
    grouping_free(&set->baselines);
    grouping_free(&set->references);
    grouping_free(&set->models);
    free(set->ranked.rows);
}

const group_t *rows_beside(const series_set_t *set, const row_t *row, const char *algorithm)
{
    row_t other = *row;
    other.algorithm = algorithm;
    return grouping_find(row_is_reference(&other) ? &set->references : &set->baselines, &other);
}

const char *series_name(const series_set_t *set, const row_t *row)
{
    return intern("%s: %s", device_label(row, &set->models), task_name(row));
}

static void add_filter(const char *option, const char *value, text_t *text)
{
    bool is_plain = true;
    for (const char *next = value; *next; next++)
        is_plain = is_plain && (isalnum((unsigned char)*next) || strchr("-_.", *next));
    text_printf(text, "%s %s", option, is_plain ? "" : "'");
    for (; *value && *value != ','; value++) // a comma would start a second value
        text_append(text, *value == '\'' ? "'\\''" : value, *value == '\'' ? 4 : 1);
    text_add(text, is_plain ? "" : "'");
}

static void describe_filters(const row_t *row, const grouping_t *models, text_t *text)
{
    const group_t *cards = grouping_find(models, row);
    add_filter("--device", cards && cards->count > 1 && *row->device_id ? row->device_id : row->device, text);
    add_filter(" --primitive", row->primitive, text);
    add_filter(" --type", row->type, text);
    if (*row->op)
        add_filter(" --op", row->op, text);
}

void note_series_left_out(const series_set_t *set, size_t shown, const char *what, text_t *notes)
{
    if (shown >= set->ranked.count)
        return;
    text_t filters = {0};
    describe_filters(set->ranked.rows[shown], &set->models, &filters);
    add_note(notes,
             "Only the %zu fullest of %zu pairs of a device and a task are %s. Filters bring back the "
             "others, as %s does.",
             shown, set->ranked.count, what, filters.chars);
    text_free(&filters);
}
