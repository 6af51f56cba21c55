// Rows in memory.
#include "collection.h"
#include "columns.h"

#include "algorithms/catalogue.h"
#include "base/base.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

bool row_has_time(const row_t *row)
{
    return row->median_us > 0 && row_passed(row);
}

bool row_is_baseline(const row_t *row)
{
    return strcmp(row->primitive, "baseline") == 0;
}

bool row_is_reference(const row_t *row)
{
    return has_word("cub boost-compute torch cupy jax", row->algorithm);
}

bool row_is_users_kernel(const row_t *row)
{
    return !find_algorithm(row->algorithm) &&
           (*row->source_digest ||
            (strncmp(row->device_id, "nvbench-", 8) != 0 && strcmp(row->status, "unverified") != 0));
}

// The ceiling ran at the same size and in the same cache mode, so launch time and the cache help it too. What
// is left to allow for is a scan in place, which touches half as much memory, and an array that a hot cache
// holds better for one kernel than for another.
bool row_defies_ceiling(const row_t *row)
{
    const uint64_t least_bytes = 4 * MIB, beyond_any_cache = 1024 * MIB;
    if (!(row->pct_of_ceiling > 200) || !row_has_time(row) || row_is_baseline(row) ||
        row->bytes < least_bytes)
        return false;
    double allowed = strcmp(row->in_place, "true") == 0 ? 300 : 200;
    if (strcmp(row->cache, "hot") == 0 && row->bytes < beyond_any_cache)
        allowed *= 4;
    return row->pct_of_ceiling * row->median_us / fmax(row->median_us, row->ci_high_us) > allowed;
}

bool row_competes(const row_t *row)
{
    return row_has_time(row) && !row_is_baseline(row) && !row_defies_ceiling(row);
}

bool row_includes_host(const row_t *row)
{
    return has_word("device-unheld wall", row->timer) ||
           (strcmp(row->timer, "host") == 0 && !row_is_baseline(row));
}

bool row_passed(const row_t *row)
{
    return strcmp(row->status, "ok") == 0 || strcmp(row->status, "unverified") == 0;
}

bool row_was_skipped(const row_t *row)
{
    return strcmp(row->status, "skipped") == 0;
}

bool row_ran_on_host(const row_t *row)
{
    return row_is_baseline(row) && strncmp(row->algorithm, "host-", 5) == 0;
}

bool row_is_problem(const row_t *row)
{
    return has_word("wrong failed timeout", row->status);
}

double row_bandwidth(const row_t *row)
{
    return (double)row->bytes / row->median_us * 1e-3;
}

row_t without_layout(const row_t *row)
{
    row_t flat = *row;
    flat.shape = flat.segments = flat.keys = flat.index_type = "";
    flat.axis = flat.inner = flat.pitch = NO_COUNT;
    return flat;
}

const char *ceiling_name(const row_t *row)
{
    if (!row_is_baseline(row))
        return strcmp(row->primitive, "reduce") == 0 ? "read" : "copy";
    return has_word("copy read", row->algorithm) ? row->algorithm : NULL;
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
