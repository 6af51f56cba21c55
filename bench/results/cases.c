// What makes two rows the same case, and groups of rows that match.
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
    static _Thread_local text_map_t words; // a handful, which must last as long as any row
    if (strstr(params, PINNED_PARAM) || strncmp(params, "benchmark=", 10) == 0)
        return params;
    const char *start = strstr(params, WITHOUT_PARAM);
    if (!start)
        return "";
    char word[64] = "";
    append_text(word, sizeof word, "%.*s", (int)strcspn(start, " "), start);
    return text_map_add(&words, word)->key;
}

row_t case_of(const row_t *row)
{
    row_t c = *row;
    if (row_is_baseline(row) || row_is_reference(row) || strcmp(row->algorithm, "tuned") == 0) {
        c.wg = "";
        c.items = NO_COUNT;
        c.params = params_that_user_chose(row->params);
    }
    for (const column_t *column = columns; column < columns + column_count; column++) {
        if (column->usual && column->kind == CELL_TEXT && !*CELL(const char *, &c, column))
            CELL(const char *, &c, column) = column->usual;
        if (column->usual && column->kind == CELL_COUNT && CELL(uint64_t, &c, column) == NO_COUNT)
            CELL(uint64_t, &c, column) = 0;
    }
    return c;
}

bool rows_match(const row_t *a, const row_t *b, roles_t by)
{
    row_t x = case_of(a), y = case_of(b);
    for (const column_t *column = columns; column < columns + column_count; column++)
        if (column->role & by && !same_cell(&x, &y, column))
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

static uint64_t hash_row(const row_t *row, roles_t by)
{
    row_t c = case_of(row);
    uint64_t hash = 0;
    for (const column_t *column = columns; column < columns + column_count; column++) {
        if (column->role & by && column->kind == CELL_COUNT)
            hash = random_at(hash, CELL(uint64_t, &c, column));
        if (column->role & by && column->kind == CELL_TEXT)
            hash = hash_bytes(CELL(const char *, &c, column), strlen(CELL(const char *, &c, column)), hash);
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
    uint64_t hash = hash_row(row, grouping->by);
    size_t number = find_group(grouping, row, hash);
    if (number == NOT_FOUND) {
        number = grouping->count++;
        grouping->groups = grow(grouping->groups, number, &grouping->capacity, sizeof(group_t));
        grouping->groups[number] = (group_t){0};
        hash_index_add(&grouping->index, hash, number);
    }
    group_add(&grouping->groups[number], row);
    return number;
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
