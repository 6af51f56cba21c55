#include "series.h"

#include "base/base.h"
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

bool row_is_computed(const row_t *row)
{
    return !row_is_baseline(row);
}

static bool has_layout(const row_t *row)
{
    return *row->shape || *row->segments || *row->keys;
}

static grouping_t group_families(const grouping_t *series)
{
    grouping_t alike = {.by = (BY_SERIES | BY_RUN) & ~BY_LAYOUT}, families = {.by = alike.by};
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

static size_t count_groups(const group_t *rows, roles_t by)
{
    grouping_t grouping = group_rows(rows, by, row_is_computed);
    size_t count = grouping.count;
    grouping_free(&grouping);
    return count;
}

static bool has_name(const row_t *row)
{
    return *row->name;
}

// A grid runs most of its tasks at most of its sizes, or else is a short list of shapes for a few tasks.
bool is_survey(const group_t *rows)
{
    enum { MOST_SHAPES = 40, MOST_FAMILIES = 2 };
    if (count_rows(rows, has_name) > 0)
        return true;
    size_t sizes = count_groups(rows, BY_SIZE), tasks = count_groups(rows, BY_TASK);
    size_t problems = sizes > 2 && tasks > 2 ? count_groups(rows, BY_TASK | BY_SIZE) : 0;
    return problems > 0 && problems < 2 * sizes && 3 * problems <= tasks * sizes &&
           (problems > MOST_SHAPES || count_groups(rows, BY_TASK & ~BY_LAYOUT) > MOST_FAMILIES);
}

static bool has_share(const row_t *row)
{
    return row_competes(row) && row->pct_of_ceiling > 0;
}

grouping_t group_shares(const group_t *rows)
{
    grouping_t curves = {.by = BY_DEVICE | BY_RUN | BY_ALGORITHM};
    grouping_t problems = group_rows(rows, curves.by | BY_TASK | BY_SIZE, has_share);
    for (size_t i = 0; i < problems.count; i++) {
        sort_by_size_then_time(&problems.groups[i]);
        grouping_add(&curves, problems.groups[i].rows[0]);
    }
    grouping_free(&problems);
    return curves;
}

// Fills in the set's surveys, and returns a row of each.
static group_t find_surveys(const table_t *table, series_set_t *set)
{
    grouping_t runs = group_table(table, set->surveys.by, row_is_computed);
    group_t firsts = {0};
    for (const group_t *run = runs.groups; run < runs.groups + runs.count; run++) {
        if (!is_survey(run))
            continue;
        group_add(&firsts, run->rows[0]);
        for (size_t i = 0; i < run->count; i++)
            grouping_add(&set->surveys, run->rows[i]);
    }
    grouping_free(&runs);
    return firsts;
}

// A layout has a ceiling of its own only at the sizes where it changes the bytes that are moved.
static void complete_ceilings(grouping_t *baselines)
{
    for (group_t *own = baselines->groups; own < baselines->groups + baselines->count; own++) {
        row_t flat = without_layout(own->rows[0]);
        const group_t *shared = has_layout(own->rows[0]) ? grouping_find(baselines, &flat) : NULL;
        for (size_t i = 0, count = own->count; shared && i < shared->count; i++) {
            bool is_missing = true;
            for (size_t k = 0; k < count; k++)
                is_missing &= own->rows[k]->n != shared->rows[i]->n;
            if (is_missing)
                group_add(own, shared->rows[i]);
        }
    }
}

series_set_t gather_series(const table_t *table)
{
    series_set_t set = {.series.by = BY_SERIES | BY_RUN,
                        .surveys.by = BY_DEVICE | BY_RUN,
                        .baselines.by = BY_BASELINE | BY_RUN,
                        .references.by = BY_REFERENCE | BY_RUN};
    group_t devices = find_surveys(table, &set);
    for (const row_t *row = table->rows; row < table->rows + table->count; row++) {
        if (set.surveys.count > 0 && grouping_find(&set.surveys, row))
            continue;
        if (!row_is_baseline(row))
            grouping_add(&set.series, row);
        else if (row_has_time(row))
            grouping_add(&set.baselines, row);
        if (row_is_reference(row) && row_has_time(row) && *row->device_id)
            grouping_add(&set.references, row);
    }
    complete_ceilings(&set.baselines);
    set.families = group_families(&set.series);
    set.ranked = rank(&set.series);
    for (size_t i = 0; i < set.ranked.count; i++)
        group_add(&devices, set.ranked.rows[i]);
    set.models = group_models(&devices);
    free(devices.rows);
    return set;
}

void series_set_free(series_set_t *set)
{
    grouping_free(&set->series);
    grouping_free(&set->surveys);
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
    if (row_is_reference(&other))
        return grouping_find(&set->references, &other);
    row_t flat = without_layout(&other);
    const group_t *own = grouping_find(&set->baselines, &other);
    return own ? own : grouping_find(&set->baselines, &flat);
}

const char *series_name(const series_set_t *set, const row_t *row)
{
    return intern("%s: %s", device_label(row, &set->models), task_name(row));
}

static const char *filter_word(const char *value)
{
    text_t word = {0};
    text_append_shell_word(&word, intern("%.*s", (int)strcspn(value, ","), value)); // a comma starts another
    return intern_text(&word);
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
             "others, as --device%s --primitive%s --type%s%s%s does.",
             shown, set->ranked.count, what, filter_word(device), filter_word(row->primitive),
             filter_word(row->type), *row->op ? " --op" : "", *row->op ? filter_word(row->op) : "");
}
