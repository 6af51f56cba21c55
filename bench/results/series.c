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

static bool has_layout(const row_t *row)
{
    return *row->shape || *row->segments;
}

static grouping_t group_families(const grouping_t *series)
{
    grouping_t alike = {.by = BY_SERIES & ~BY_LAYOUT}, families = {.by = alike.by};
    for (size_t i = 0; i < series->count; i++)
        if (has_layout(series->groups[i].rows[0]))
            grouping_add(&alike, series->groups[i].rows[0]);
    for (const group_t *group = alike.groups; group < alike.groups + alike.count; group++)
        for (size_t i = 0; i < group->count && group->count > 1; i++)
            grouping_add(&families, group->rows[i]);
    grouping_free(&alike);
    return families;
}

bool is_in_family(const series_set_t *set, const row_t *row)
{
    return has_layout(row) && grouping_find(&set->families, row);
}

row_t without_layout(const row_t *row)
{
    row_t flat = *row;
    flat.shape = flat.segments = "";
    flat.axis = NO_COUNT;
    return flat;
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
    set.families = group_families(&set.series);
    set.ranked = rank(&set.series);
    set.models = group_models(&set.ranked);
    return set;
}

void series_set_free(series_set_t *set)
{
    grouping_free(&set->series);
    grouping_free(&set->families);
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

// As a shell takes it.
static const char *filter_word(const char *value)
{
    bool is_plain = true;
    for (const char *next = value; *next; next++)
        is_plain = is_plain && (isalnum((unsigned char)*next) || strchr("-_.", *next));
    text_t word = {0};
    for (; *value && *value != ','; value++) // a comma would start a second value
        text_append(&word, *value == '\'' ? "'\\''" : value, *value == '\'' ? 4 : 1);
    return intern(is_plain ? "%s" : "'%s'", intern_text(&word));
}

void note_series_left_out(const series_set_t *set, size_t shown, const char *what, text_t *notes)
{
    if (shown >= set->ranked.count)
        return;
    const row_t *row = set->ranked.rows[shown];
    const group_t *cards = grouping_find(&set->models, row);
    const char *device = cards && cards->count > 1 && *row->device_id ? row->device_id : row->device;
    add_note(notes,
             "Only the %zu fullest of %zu pairs of a device and a task are %s. Filters bring back the "
             "others, as --device %s --primitive %s --type %s%s%s does.",
             shown, set->ranked.count, what, filter_word(device), filter_word(row->primitive),
             filter_word(row->type), *row->op ? " --op " : "", filter_word(row->op));
}
