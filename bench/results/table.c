// Rows in memory, and groups of them.
#include "columns.h"

#include "base/base.h"
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

bool row_has_time(const row_t *row)
{
    return row->median_us > 0 && (strcmp(row->status, "ok") == 0 || strcmp(row->status, "unverified") == 0);
}

bool row_is_baseline(const row_t *row)
{
    return strcmp(row->primitive, "baseline") == 0;
}

bool row_is_problem(const row_t *row)
{
    return has_word("wrong failed timeout", row->status);
}

double row_bandwidth(const row_t *row)
{
    return (double)row->bytes / row->median_us * 1e-3;
}

const char *ceiling_name(const row_t *row)
{
    if (!row_is_baseline(row))
        return strcmp(row->primitive, "reduce") == 0 ? "read" : "copy";
    return has_word("copy read", row->algorithm) ? row->algorithm : NULL;
}

void describe_contest(const row_t *row, text_t *text)
{
    text_printf(text, "%s, %s%s%s", row->primitive, row->type, *row->op ? " " : "", row->op);
    if (*row->cache)
        text_printf(text, ", %s cache", row->cache);
    if (strcmp(row->in_place, "true") == 0)
        text_printf(text, ", in place");
    if (row->offset != 0 && row->offset != NO_COUNT)
        text_printf(text, ", offset %" PRIu64, row->offset);
    if (*row->input && strcmp(row->input, "random") != 0)
        text_printf(text, ", input %s", row->input);
}

void describe_shape(const row_t *row, text_t *text)
{
    if (*row->wg)
        text_printf(text, " wg=%s", row->wg);
    if (row->items != NO_COUNT)
        text_printf(text, " items=%" PRIu64, row->items);
    text_printf(text, "%s%s", *row->params ? " " : "", row->params);
}

const char *table_keep_text(table_t *table, const char *chars)
{
    const text_entry_t *entry = text_map_find(&table->strings, chars);
    if (entry)
        return entry->key;
    text_t printable = {0};
    text_clear(&printable);
    text_append_printable(&printable, chars);
    entry = text_map_add(&table->strings, trim(printable.chars));
    text_free(&printable);
    return entry->key;
}

row_t *table_add(table_t *table, const row_t *row)
{
    row_t copy = *row;
    const row_t *previous = table->count > 0 ? &table->rows[table->count - 1] : NULL;
    for (const column_t *column = columns; column < columns + column_count; column++) {
        if (column->kind != CELL_TEXT)
            continue;
        const char *cell = CELL(const char *, row, column);
        if (!*cell)
            cell = "";
        else if (previous && strcmp(cell, CELL(const char *, previous, column)) == 0) // as most cells are
            cell = CELL(const char *, previous, column);
        else
            cell = table_keep_text(table, cell);
        CELL(const char *, &copy, column) = cell;
    }
    table->rows = grow(table->rows, table->count, &table->capacity, sizeof *table->rows);
    table->rows[table->count] = copy;
    return &table->rows[table->count++];
}

void table_free(table_t *table)
{
    free(table->rows);
    text_map_free(&table->strings);
    *table = (table_t){0};
}

static group_t *find_group(const grouping_t *grouping, const row_t *row, const selection_t *key,
                           uint64_t hash)
{
    for (size_t cursor = 0, at; (at = hash_index_next(&grouping->index, hash, &cursor)) != NOT_FOUND;)
        if (same_cells(grouping->groups[at].rows[0], row, key))
            return &grouping->groups[at];
    return NULL;
}

void grouping_add(grouping_t *grouping, const row_t *row, const char *names)
{
    if (!grouping->key) {
        grouping->key = allocate_zeroed(1, sizeof *grouping->key);
        *grouping->key = select_columns(names);
    }
    uint64_t hash = hash_cells(row, grouping->key);
    group_t *group = find_group(grouping, row, grouping->key, hash);
    if (!group) {
        grouping->groups = grow(grouping->groups, grouping->count, &grouping->capacity, sizeof(group_t));
        hash_index_add(&grouping->index, hash, grouping->count);
        group = &grouping->groups[grouping->count++];
        // There may be a million groups, and then most are small.
        *group = (group_t){.rows = allocate_zeroed(2, sizeof(const row_t *)), .capacity = 2};
    }
    group->rows = grow(group->rows, group->count, &group->capacity, sizeof(const row_t *));
    group->rows[group->count++] = row;
}

const group_t *grouping_find(const grouping_t *grouping, const row_t *row, const char *names)
{
    selection_t key = select_columns(names);
    return find_group(grouping, row, &key, hash_cells(row, &key));
}

void grouping_free(grouping_t *grouping)
{
    for (size_t i = 0; i < grouping->count; i++)
        free(grouping->groups[i].rows);
    free(grouping->groups);
    hash_index_free(&grouping->index);
    free(grouping->key);
    *grouping = (grouping_t){0};
}

int compare_size_then_time(const void *a, const void *b)
{
    const row_t *x = *(const row_t *const *)a, *y = *(const row_t *const *)b;
    if (x->n != y->n)
        return x->n < y->n ? -1 : 1;
    double x_time = isnan(x->median_us) ? INFINITY : x->median_us,
           y_time = isnan(y->median_us) ? INFINITY : y->median_us;
    return x_time != y_time ? (x_time > y_time) - (x_time < y_time) : (x > y) - (x < y);
}

void sort_by_size_then_time(group_t *group)
{
    qsort(group->rows, group->count, sizeof(const row_t *), compare_size_then_time);
}

void keep_fastest_by_size(group_t *group)
{
    sort_by_size_then_time(group);
    size_t kept = 0;
    for (size_t i = 0; i < group->count; i++)
        if (kept == 0 || group->rows[i]->n != group->rows[kept - 1]->n)
            group->rows[kept++] = group->rows[i];
    group->count = kept;
}
