// What makes two rows the same case, and groups of rows that match.
#include "collection.h"
#include "columns.h"

#include "base/base.h"
#include "plan/plan.h"
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// Those of a pinned case or an imported one, or else what --without added.
static const char *params_that_user_chose(const char *params)
{
    if (strstr(params, PINNED_PARAM) || strncmp(params, "benchmark=", 10) == 0)
        return params;
    const char *start = strstr(params, WITHOUT_PARAM);
    return start ? intern("%.*s", (int)strcspn(start, " "), start) : "";
}

static bool chooses_for_itself(const row_t *row)
{
    return row_is_baseline(row) || row_is_reference(row) || strcmp(row->algorithm, "tuned") == 0;
}

static const char *text_in_case(const row_t *row, const column_t *column)
{
    const char *text = CELL(const char *, row, column);
    if (*text && column->role & BY_CHOICE && chooses_for_itself(row))
        return column->role == BY_PARAMS ? params_that_user_chose(text) : "";
    return *text || !column->usual ? text : column->usual;
}

static uint64_t count_in_case(const row_t *row, const column_t *column)
{
    uint64_t count = CELL(uint64_t, row, column);
    if (column->role & BY_CHOICE && chooses_for_itself(row))
        return NO_COUNT;
    return count == NO_COUNT && column->usual ? 0 : count;
}

row_t case_of(const row_t *row)
{
    row_t c = *row;
    for (const column_t *column = columns; column < columns + column_count; column++) {
        if (column->kind == CELL_TEXT)
            CELL(const char *, &c, column) = text_in_case(row, column);
        if (column->kind == CELL_COUNT)
            CELL(uint64_t, &c, column) = count_in_case(row, column);
    }
    return c;
}

static bool cells_match(const row_t *a, const row_t *b, const column_t *column)
{
    if (column->kind == CELL_COUNT)
        return count_in_case(a, column) == count_in_case(b, column);
    if (column->kind == CELL_REAL)
        return same_cell(a, b, column);
    const char *x = text_in_case(a, column), *y = text_in_case(b, column);
    return x == y || strcmp(x, y) == 0; // a table keeps each text once
}

bool rows_match(const row_t *a, const row_t *b, roles_t by)
{
    if (by & BY_RUN && a->run != b->run)
        return false;
    for (const column_t *column = columns; column < columns + column_count; column++)
        if (column->role & by && !cells_match(a, b, column))
            return false;
    return true;
}

void append_key(text_t *key, const row_t *row, roles_t by)
{
    row_t c = case_of(row);
    for (const column_t *column = columns; column < columns + column_count; column++) {
        if (column->role & by) {
            append_cell(key, &c, column);
            text_append(key, "\n", 1); // no cell in a table holds one
        }
    }
}

// The terms are independent, so that the processor can work on several at once.
static uint64_t hash_row(const row_t *row, roles_t by)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < column_count; i++) {
        const column_t *column = &columns[i];
        if (!(column->role & by) || column->kind == CELL_REAL)
            continue;
        const char *text = column->kind == CELL_TEXT ? text_in_case(row, column) : NULL;
        hash += text ? hash_bytes(text, strlen(text), i) : random_at(count_in_case(row, column), i);
    }
    return hash;
}

void group_add(group_t *group, const row_t *row)
{
    if (group->count == group->capacity) { // there may be a million groups, and then most are small
        group->capacity = 2 * group->capacity + 2;
        group->rows = reallocate(group->rows, group->capacity, sizeof(const row_t *));
    }
    group->rows[group->count++] = row;
}

static size_t find_group(const grouping_t *grouping, const row_t *row, uint64_t hash)
{
    for (size_t cursor = 0, at; (at = hash_index_next(&grouping->index, hash, &cursor)) != NOT_FOUND;)
        if (rows_match(grouping->groups[at].rows[0], row, grouping->by))
            return at;
    return NOT_FOUND;
}

size_t grouping_add(grouping_t *grouping, const row_t *row)
{
    // Neighbouring rows often match, and a comparison costs less than a hash.
    bool as_before =
        grouping->count > 0 && rows_match(grouping->groups[grouping->latest].rows[0], row, grouping->by);
    uint64_t hash = as_before ? 0 : hash_row(row, grouping->by);
    size_t number = as_before ? grouping->latest : find_group(grouping, row, hash);
    if (number >= grouping->count) { // as NOT_FOUND is
        number = grouping->count++;
        grouping->groups = grow(grouping->groups, number, &grouping->capacity, sizeof(group_t));
        grouping->groups[number] = (group_t){0};
        hash_index_add(&grouping->index, hash, number);
    }
    group_add(&grouping->groups[number], row);
    return grouping->latest = number;
}

size_t count_rows(const group_t *rows, row_kind_t kind)
{
    size_t count = 0;
    for (size_t i = 0; i < rows->count; i++)
        count += kind(rows->rows[i]);
    return count;
}

grouping_t group_rows(const group_t *rows, roles_t by, row_kind_t kind)
{
    grouping_t grouping = {.by = by};
    for (size_t i = 0; i < rows->count; i++)
        if (!kind || kind(rows->rows[i]))
            grouping_add(&grouping, rows->rows[i]);
    return grouping;
}

grouping_t group_table(const table_t *table, roles_t by, row_kind_t kind)
{
    grouping_t grouping = {.by = by};
    for (size_t i = 0; i < table->count; i++)
        if (!kind || kind(&table->rows[i]))
            grouping_add(&grouping, &table->rows[i]);
    return grouping;
}

group_t *grouping_find(const grouping_t *grouping, const row_t *row)
{
    size_t number = find_group(grouping, row, hash_row(row, grouping->by));
    return number == NOT_FOUND ? NULL : &grouping->groups[number];
}

void grouping_free(grouping_t *grouping)
{
    for (size_t i = 0; i < grouping->count; i++)
        free(grouping->groups[i].rows);
    free(grouping->groups);
    hash_index_free(&grouping->index);
    *grouping = (grouping_t){.by = grouping->by};
}

// Rows with no time to trust come last: one beyond its ceiling, then one that went wrong, then the rest.
static double time_for_sorting(const row_t *row)
{
    if (row_has_time(row))
        return row_defies_ceiling(row) ? DBL_MAX / 2 : row->median_us;
    return row_is_problem(row) ? DBL_MAX : INFINITY;
}

int compare_size_then_time(const void *a, const void *b)
{
    const row_t *x = *(const row_t *const *)a, *y = *(const row_t *const *)b;
    if (x->n != y->n)
        return x->n < y->n ? -1 : 1;
    double x_time = time_for_sorting(x), y_time = time_for_sorting(y);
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

void keep_evenly(group_t *group, size_t most)
{
    for (size_t i = 0; group->count > most && i < most; i++)
        group->rows[i] = group->rows[i * (group->count - 1) / (most - 1)];
    group->count = min_u64(group->count, most);
}
