// The columns that set a row's time beside other rows' times.
#include "results.h"

#include <math.h>
#include <string.h>

static const char *const reference_names[] = {"cub", "boost-compute"}; // in order of preference

static void remember(text_map_t *map, const row_t *row, roles_t by, size_t number)
{
    text_t key = {0};
    append_key(&key, row, by | BY_SIZE);
    text_map_add(map, text_chars(&key))->value = number;
    text_free(&key);
}

// The row that differs from `row` in having this algorithm; NULL when there is none.
static const row_t *counterpart(const table_t *table, const text_map_t *map, row_t row, const char *algorithm,
                                roles_t by)
{
    if (!map->entries)
        return NULL;
    text_t key = {0};
    row.algorithm = algorithm;
    append_key(&key, &row, by | BY_SIZE);
    const text_entry_t *entry = text_map_find(map, text_chars(&key));
    text_free(&key);
    return entry ? &table->rows[entry->value] : NULL;
}

static void warn_of_ceiling(table_t *table, row_t *row)
{
    if (!row_defies_ceiling(row) || strstr(row->warning, "far beyond its ceiling"))
        return;
    text_t warning = {0};
    text_printf(&warning, "%s%sfar beyond its ceiling: %.1f times as fast as %s, so it may be skipping work",
                row->warning, *row->warning ? "; " : "", row->pct_of_ceiling / 100, ceiling_name(row));
    row->warning = table_keep_text(table, warning.chars);
    text_free(&warning);
}

static void derive_row(const deriver_t *deriver, table_t *table, row_t *row)
{
    if (row->bytes > 0 && isnan(row->gb_per_s))
        row->gb_per_s = row_bandwidth(row);
    if (row->bytes > 0 && isnan(row->pct_of_ceiling) && ceiling_name(row)) {
        const text_map_t *ceilings = &deriver->ceilings;
        const row_t *ceiling = counterpart(table, ceilings, *row, ceiling_name(row), BY_BASELINE);
        if (!ceiling)
            ceiling = counterpart(table, ceilings, without_layout(row), ceiling_name(row), BY_BASELINE);
        if (ceiling && ceiling->bytes > 0)
            row->pct_of_ceiling = 100 * row_bandwidth(row) / row_bandwidth(ceiling);
    }
    warn_of_ceiling(table, row);
    for (size_t i = 0;
         i < sizeof reference_names / sizeof *reference_names && !*row->reference && !row_is_baseline(row);
         i++) {
        const row_t *reference =
            counterpart(table, &deriver->references, *row, reference_names[i], BY_REFERENCE);
        if (reference) {
            row->reference = reference_names[i];
            row->speedup_vs_reference = reference->median_us / row->median_us;
        }
    }
}

void derive_columns(deriver_t *deriver, table_t *table, size_t first_new)
{
    for (; deriver->indexed < table->count; deriver->indexed++) {
        const row_t *row = &table->rows[deriver->indexed];
        if (!row_has_time(row))
            continue;
        if (row_is_baseline(row))
            remember(&deriver->ceilings, row, BY_BASELINE, deriver->indexed);
        if (row_is_reference(row))
            remember(&deriver->references, row, BY_REFERENCE, deriver->indexed);
    }
    for (size_t i = first_new; i < table->count; i++)
        if (row_has_time(&table->rows[i]))
            derive_row(deriver, table, &table->rows[i]);
}

void deriver_free(deriver_t *deriver)
{
    text_map_free(&deriver->ceilings);
    text_map_free(&deriver->references);
}
