// Rows in memory, and groups of them.
#include "columns.h"

#include "scanbench/base.h"
#include <inttypes.h>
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

const char *ceiling_name(const row_t *row)
{
    if (!row_is_baseline(row))
        return strcmp(row->primitive, "reduce") == 0 ? "read" : "copy";
    return has_word("copy read", row->algorithm) ? row->algorithm : NULL;
}

void describe_contest(const row_t *row, text_t *text)
{
    text_printf(text, "%s, %s %s", row->primitive, row->type, row->op);
    if (*row->cache)
        text_printf(text, ", %s cache", row->cache);
    if (strcmp(row->in_place, "true") == 0)
        text_printf(text, ", in place");
    if (row->offset != 0 && row->offset != NO_COUNT)
        text_printf(text, ", offset %" PRIu64, row->offset);
    if (*row->input && strcmp(row->input, "random") != 0)
        text_printf(text, ", input %s", row->input);
}

row_t *table_add(table_t *table, const row_t *row)
{
    row_t copy = *row;
    text_t printable = {0};
    for (const column_t *column = columns; column < columns + column_count; column++) {
        if (column->kind != CELL_TEXT)
            continue;
        text_clear(&printable);
        text_append_printable(&printable, CELL(const char *, row, column));
        CELL(const char *, &copy, column) = text_map_add(&table->strings, trim(printable.chars))->key;
    }
    text_free(&printable);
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

void grouping_add(grouping_t *grouping, const row_t *row, const char *names)
{
    text_t key = {0};
    row_key(row, names, &key);
    text_entry_t *entry = text_map_add(&grouping->numbers, text_chars(&key));
    text_free(&key);
    if (entry->value == 0) {
        grouping->groups = grow(grouping->groups, grouping->count, &grouping->capacity, sizeof(group_t));
        grouping->groups[grouping->count] = (group_t){0};
        entry->value = ++grouping->count;
    }
    group_t *group = &grouping->groups[entry->value - 1];
    group->rows = grow(group->rows, group->count, &group->capacity, sizeof(const row_t *));
    group->rows[group->count++] = row;
}

const group_t *grouping_find(const grouping_t *grouping, const row_t *row, const char *names)
{
    text_t key = {0};
    row_key(row, names, &key);
    const text_entry_t *entry = text_map_find(&grouping->numbers, text_chars(&key));
    text_free(&key);
    return entry ? &grouping->groups[entry->value - 1] : NULL;
}

void grouping_free(grouping_t *grouping)
{
    for (size_t i = 0; i < grouping->count; i++)
        free(grouping->groups[i].rows);
    free(grouping->groups);
    text_map_free(&grouping->numbers);
    *grouping = (grouping_t){0};
}

static int compare_size_then_time(const void *a, const void *b)
{
    const row_t *x = *(const row_t *const *)a, *y = *(const row_t *const *)b;
    if (x->n != y->n)
        return x->n < y->n ? -1 : 1;
    return (x->median_us > y->median_us) - (x->median_us < y->median_us);
}

void keep_fastest_by_size(group_t *group)
{
    qsort(group->rows, group->count, sizeof(const row_t *), compare_size_then_time);
    size_t kept = 0;
    for (size_t i = 0; i < group->count; i++)
        if (kept == 0 || group->rows[i]->n != group->rows[kept - 1]->n)
            group->rows[kept++] = group->rows[i];
    group->count = kept;
}
