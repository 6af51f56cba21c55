// One table for a family of shapes and segments, or for named problems: a line for each, and a column for
// each algorithm.
#include "standings.h"

#include "base/base.h"
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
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
        table_cell(text_table, "%s%.1f%s", row_defies_ceiling(best) ? "!" : "", best->median_us,
                   host_mark(text_table, best));
    else
        table_cell(text_table, "%s", !best ? "-" : row_is_problem(best) ? best->status : "skip");
    table_number(text_table, 0, best ? best->pct_of_ceiling : NAN, "%");
}

static const char *layout_name(const row_t *row)
{
    const char *form = row->pitch != NO_COUNT   ? intern(" pitch %" PRIu64, row->pitch)
                       : row->inner != NO_COUNT ? intern(" inner %" PRIu64, row->inner)
                                                : "";
    if (*row->shape)
        return intern("%.*s axis %" PRIu64 "%s", MOST_IN_NAME, row->shape, row->axis, form);
    return intern("%s%s%.*s of %s%s", strcmp(row->index_type, "i32") ? "" : "i32 ", *row->keys ? "keys " : "",
                  MOST_IN_NAME, *row->keys ? row->keys : row->segments, format_size(row->n).chars, form);
}

static bool has_run(const row_t *row)
{
    return !row_was_skipped(row);
}

static void add_table(const group_t *rows, const char *heading, bool of_family, document_t *document)
{
    grouping_t algorithms = group_rows(rows, BY_ALGORITHM, has_run),
               problems = group_rows(rows, BY_TASK | BY_SIZE, NULL);
    size_t shown = min_u64(algorithms.count, MOST_ALGORITHMS);
    char alignment[2 * MOST_ALGORITHMS + 2] = "l";
    text_table_t text_table = {.alignment = alignment};
    table_cell(&text_table, of_family ? "segments" : "problem");
    for (size_t i = 0; i < shown; i++) {
        table_cell(&text_table, "%.*s", MOST_IN_NAME, algorithms.groups[i].rows[0]->algorithm);
        append_text(alignment, sizeof alignment, "rR");
        table_cell(&text_table, "of %s", of_family ? ceiling_name(rows->rows[0]) : "ceiling");
    }
    for (const group_t *problem = problems.groups; problem < problems.groups + problems.count; problem++) {
        table_cell(&text_table, "%s", (of_family ? layout_name : problem_name)(problem->rows[0]));
        for (size_t i = 0; i < shown; i++)
            algorithm_cells(problem, algorithms.groups[i].rows[0]->algorithm, &text_table);
    }
    if (shown > 0) {
        document_heading(document, 3, "%s%s", heading,
                         shown < algorithms.count ? " (the CSV has more algorithms)" : "");
        document_table(document, &text_table);
    }
    text_free(&text_table.cells);
    grouping_free(&algorithms);
    grouping_free(&problems);
}

void add_family_rows(const series_set_t *set, const group_t *family, group_t *rows)
{
    for (size_t i = 0; i < family->count; i++) {
        const group_t *series = grouping_find(&set->series, family->rows[i]);
        for (size_t k = 0; k < series->count; k++)
            group_add(rows, series->rows[k]);
    }
}

void add_family_table(const series_set_t *set, const group_t *family, document_t *document)
{
    group_t rows = {0};
    add_family_rows(set, family, &rows);
    row_t flat = without_layout(family->rows[0]);
    add_table(&rows, series_name(set, &flat), true, document);
    free(rows.rows);
}

void add_named_table(const group_t *survey, const char *device, document_t *document)
{
    group_t rows = {0};
    for (size_t i = 0; i < survey->count; i++)
        if (*survey->rows[i]->name)
            group_add(&rows, survey->rows[i]);
    add_table(&rows, intern("%s: times in microseconds", device), false, document);
    free(rows.rows);
}
