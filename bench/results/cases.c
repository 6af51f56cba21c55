#include "cases.h"

#include "base/base.h"
#include "plan/plan.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

row_t case_of(const row_t *row)
{
    row_t c = *row;
    if (row_is_baseline(row) || row_is_reference(row) || strcmp(row->algorithm, "tuned") == 0) {
        c.wg = "";
        c.items = NO_COUNT;
        // The user chose a pinned case's params, and an imported one's.
        if (!strstr(row->params, PINNED_PARAM) && strncmp(row->params, "benchmark=", 10) != 0)
            c.params = "";
    }
    c.in_place = *c.in_place ? c.in_place : "false";
    c.offset = c.offset == NO_COUNT ? 0 : c.offset;
    c.input = *c.input ? c.input : "random";
    return c;
}

case_index_t case_index(const char *names)
{
    return (case_index_t){.key = select_columns(names)};
}

static size_t find(const case_index_t *index, const row_t *wanted, uint64_t hash)
{
    for (size_t cursor = 0, at; (at = hash_index_next(&index->index, hash, &cursor)) != NOT_FOUND;) {
        row_t candidate = case_of(index->rows[at]);
        if (same_cells(&candidate, wanted, &index->key))
            return at;
    }
    return NOT_FOUND;
}

size_t case_index_find(case_index_t *index, const row_t *row)
{
    row_t wanted = case_of(row);
    return find(index, &wanted, hash_cells(&wanted, &index->key));
}

size_t case_index_add(case_index_t *index, const row_t *row)
{
    row_t wanted = case_of(row);
    uint64_t hash = hash_cells(&wanted, &index->key);
    size_t number = find(index, &wanted, hash);
    if (number != NOT_FOUND)
        return number;
    number = index->index.count;
    index->rows = grow(index->rows, number, &index->capacity, sizeof(const row_t *));
    index->rows[number] = row;
    hash_index_add(&index->index, hash, number);
    return number;
}

void case_index_free(case_index_t *index)
{
    hash_index_free(&index->index);
    free(index->rows);
    index->rows = NULL;
    index->capacity = 0;
}

static status_t refuse_second_row(const row_t *earlier, const row_t *row, fault_t *fault)
{
    text_t what = {0};
    describe_contest(row, &what);
    describe_shape(row, &what);
    fault_describe(fault,
                   "%s:%" PRIu64 ": a second row for the case of %s:%" PRIu64 " (%.60s, %.200s, n=%" PRIu64
                   "); remove one, or give compare each run as a file of its own",
                   row->path, row->line, earlier->path, earlier->line, row->algorithm, what.chars, row->n);
    text_free(&what);
    return STATUS_USAGE;
}

static bool shards_repeat(const row_t *earlier, const row_t *row)
{
    return earlier->shard != row->shard && (row_is_baseline(row) || row_is_reference(row));
}

status_t settle_repeats(table_t *table, size_t first, bool keep_shard_repeats, fault_t *fault)
{
    const selection_t outcome = select_columns("status samples median_us ci_low_us ci_high_us");
    case_index_t cases = case_index(CASE_COLUMNS), repeats = case_index(CASE_COLUMNS " shard");
    status_t status = STATUS_OK;
    size_t kept = first;
    for (size_t i = first; i < table->count && status == STATUS_OK; i++) {
        row_t *row = &table->rows[kept];
        if (kept != i)
            *row = table->rows[i];
        size_t number = case_index_add(&cases, row);
        const row_t *earlier = cases.rows[number];
        if (keep_shard_repeats && shards_repeat(earlier, row)) {
            number = case_index_add(&repeats, row);
            earlier = repeats.rows[number];
        }
        if (earlier == row)
            kept++;
        else if (shards_repeat(earlier, row) && row_is_problem(row)) // one shard's success must not hide it
            table->rows[earlier - table->rows] = *row;
        else if (!shards_repeat(earlier, row) && !same_cells(earlier, row, &outcome))
            status = refuse_second_row(earlier, row, fault);
    }
    table->count = kept;
    case_index_free(&cases);
    case_index_free(&repeats);
    return status;
}
