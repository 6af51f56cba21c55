#include "winners.h"

#include "base/base.h"
#include "verdict.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

void case_cells(layout_t *layout, const row_t *row)
{
    text_t text = {0};
    describe_task(row, &text);
    layout_cell(layout, "%s", text.chars);
    text_clear(&text);
    row_t chosen = case_of(row);
    describe_shape(&chosen, &text);
    layout_cell(layout, "%s%s", row->algorithm, text.chars);
    layout_cell(layout, "%s", format_size(row->n).chars);
    text_free(&text);
}

void outcome_cell(layout_t *layout, const row_t *row)
{
    if (row && row_has_time(row))
        layout_number(layout, 2, row->median_us, "");
    else
        layout_cell(layout, "%s", row ? row->status : "-");
}

void winner_cells(layout_t *layout, const row_t *row)
{
    layout_cell(layout, "%s", row->algorithm);
    layout_cell(layout, "%s", *row->wg ? row->wg : "-");
    layout_number(layout, 0, row->items == NO_COUNT ? NAN : (double)row->items, "");
    layout_number(layout, 2, row->median_us, "");
    layout_number(layout, 1, row->bytes > 0 ? row_bandwidth(row) : NAN, "");
    layout_number(layout, 1, row->pct_of_ceiling, "%");
}

void describe_leaders(const named_row_t *named_rows, size_t count, double margin, text_t *text)
{
    text_map_t last_places = {0};
    for (size_t i = 0; i < count; i++)
        text_map_add(&last_places, named_rows[i].name)->value = i;
    const char *leader = NULL;
    for (size_t first = 0, end = 0; first < count; first = end) {
        const row_t *fastest = named_rows[first].row, *leaders_best = NULL;
        for (; end < count && named_rows[end].row->n == fastest->n; end++)
            if (leader && !leaders_best && strcmp(named_rows[end].name, leader) == 0)
                leaders_best = named_rows[end].row;
        bool retired = leader && text_map_add(&last_places, leader)->value < first;
        bool beaten = leaders_best && judge_rows(fastest, leaders_best, margin).verdict == VERDICT_SLOWER;
        if (leader && !retired && !beaten)
            continue;
        text_printf(text, "%s%s from %s", leader ? ", " : "", named_rows[first].name,
                    format_size(fastest->n).chars);
        if (retired)
            text_printf(text, " (where %s did not run)", leader);
        leader = named_rows[first].name;
    }
    text_map_free(&last_places);
}

void describe_winning_algorithms(group_t *series, double margin, text_t *text)
{
    sort_by_size_then_time(series);
    named_row_t *named_rows = allocate_zeroed(series->count, sizeof *named_rows);
    for (size_t i = 0; i < series->count; i++)
        named_rows[i] = (named_row_t){series->rows[i], series->rows[i]->algorithm};
    describe_leaders(named_rows, series->count, margin, text);
    free(named_rows);
}
