// One table for a family of shapes and segments: a line for each, and a column for each algorithm.
#include "standings.h"

#include "base/base.h"
#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MOST_ALGORITHMS = 8, MOST_IN_NAME = 24 };

static void algorithm_cells(const group_t *at_size, const char *algorithm, text_table_t *text_table)
{
    const row_t *best = NULL;
    for (size_t i = 0; i < at_size->count; i++) {
        const row_t *row = at_size->rows[i];
        if (strcmp(row->algorithm, algorithm) == 0 && (!best || compare_size_then_time(&row, &best) < 0))
            best = row;
    }
    if (best && row_has_time(best))
        table_cell(text_table, "%s%.1f", row_defies_ceiling(best) ? "!" : "", best->median_us);
    else
        table_cell(text_table, "%s", !best ? "-" : row_is_problem(best) ? best->status : "skip");
    table_number(text_table, 0, best ? best->pct_of_ceiling : NAN, "%");
}

static void add_lines(const group_t *series, const grouping_t *algorithms, size_t shown,
                      text_table_t *text_table)
{
    grouping_t sizes = group_rows(series, BY_SIZE, NULL);
    for (const group_t *at_size = sizes.groups; at_size < sizes.groups + sizes.count; at_size++) {
        const row_t *row = at_size->rows[0];
        if (*row->shape)
            table_cell(text_table, "%.*s axis %" PRIu64, MOST_IN_NAME, row->shape, row->axis);
        else
            table_cell(text_table, "%.*s of %s", MOST_IN_NAME, row->segments, format_size(row->n).chars);
        for (size_t i = 0; i < shown; i++)
            algorithm_cells(at_size, algorithms->groups[i].rows[0]->algorithm, text_table);
    }
    grouping_free(&sizes);
}

void add_family_table(const series_set_t *set, const group_t *family, document_t *document)
{
    grouping_t algorithms = {.by = BY_ALGORITHM};
    for (size_t i = 0; i < family->count; i++) {
        const group_t *series = grouping_find(&set->series, family->rows[i]);
        for (size_t k = 0; k < series->count; k++)
            if (!row_was_skipped(series->rows[k]))
                grouping_add(&algorithms, series->rows[k]);
    }
    size_t shown = min_u64(algorithms.count, MOST_ALGORITHMS);
    row_t flat = without_layout(family->rows[0]);
    char alignment[2 * MOST_ALGORITHMS + 2] = "l";
    text_table_t text_table = {.alignment = alignment};
    table_cell(&text_table, "segments");
    for (size_t i = 0; i < shown; i++) {
        table_cell(&text_table, "%.*s", MOST_IN_NAME, algorithms.groups[i].rows[0]->algorithm);
        append_text(alignment, sizeof alignment, "rR");
        table_cell(&text_table, "of %s", ceiling_name(&flat));
    }
    for (size_t i = 0; i < family->count; i++)
        add_lines(grouping_find(&set->series, family->rows[i]), &algorithms, shown, &text_table);
    if (shown > 0) {
        document_heading(document, 2, "%s%s", series_name(set, &flat),
                         shown < algorithms.count ? " (the CSV has more algorithms)" : "");
        document_table(document, &text_table);
    }
    text_free(&text_table.cells);
    grouping_free(&algorithms);
}
