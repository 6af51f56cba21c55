#include "spread.h"

#include "base/base.h"
#include <stdlib.h>

size_t size_band(const row_t *row)
{
    return (size_t)(row->bytes >= 4 * MIB) + (row->bytes >= 64 * MIB);
}

int compare_shares(const void *a, const void *b)
{
    const row_t *x = *(const row_t *const *)a, *y = *(const row_t *const *)b;
    return x->pct_of_ceiling != y->pct_of_ceiling ? (x->pct_of_ceiling < y->pct_of_ceiling ? -1 : 1)
                                                  : (x > y) - (x < y);
}

// The curve is in order of share.
static void band_cell(const group_t *curve, size_t band, text_table_t *text_table)
{
    group_t rows = {0};
    const char *mark = "";
    for (size_t i = 0; i < curve->count; i++) {
        if (size_band(curve->rows[i]) == band) {
            group_add(&rows, curve->rows[i]);
            mark = *mark ? mark : host_mark(text_table, curve->rows[i]);
        }
    }
    if (rows.count == 0)
        table_cell(text_table, "-");
    else
        table_cell(text_table, "%.0f / %2.0f / %2.0f%s %5s", rows.rows[rows.count / 2]->pct_of_ceiling,
                   rows.rows[rows.count / 10]->pct_of_ceiling, rows.rows[0]->pct_of_ceiling, mark,
                   intern("(%zu)", rows.count));
    free(rows.rows);
}

void add_spread(const group_t *rows, const char *device, document_t *document)
{
    grouping_t curves = group_shares(rows);
    text_table_t text_table = {.alignment = "lrrr"};
    table_cells(&text_table, "algorithm|under 4 MiB|4 to 64 MiB|64 MiB or more");
    for (group_t *curve = curves.groups; curve < curves.groups + curves.count; curve++) {
        qsort(curve->rows, curve->count, sizeof(const row_t *), compare_shares);
        table_cell(&text_table, "%s", curve->rows[0]->algorithm);
        for (size_t band = 0; band < SIZE_BANDS; band++)
            band_cell(curve, band, &text_table);
    }
    if (curves.count > 0) {
        document_heading(document, 3, "%s", device);
        document_heading(document, 4, "Percent of the ceiling: median / tenth percentile / worst (cases)");
        document_table(document, &text_table);
    }
    text_free(&text_table.cells);
    grouping_free(&curves);
}
