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

void winner_cells(layout_t *layout, const row_t *row)
{
    layout_cell(layout, "%s", row->algorithm);
    layout_cell(layout, "%s", *row->wg ? row->wg : "-");
    layout_number(layout, 0, row->items == NO_COUNT ? NAN : (double)row->items, "");
    layout_number(layout, 2, row->median_us, "");
    layout_number(layout, 1, row->bytes > 0 ? row_bandwidth(row) : NAN, "");
    layout_number(layout, 1, row->pct_of_ceiling, "%");
}

void describe_leaders(const runner_t *runners, size_t count, double margin, text_t *text)
{
    text_map_t last_places = {0};
    for (size_t i = 0; i < count; i++)
        text_map_add(&last_places, runners[i].name)->value = i;
    const char *leader = NULL;
    for (size_t first = 0, end = 0; first < count; first = end) {
        const row_t *fastest = runners[first].row, *leaders_best = NULL;
        for (; end < count && runners[end].row->n == fastest->n; end++)
            if (leader && !leaders_best && strcmp(runners[end].name, leader) == 0)
                leaders_best = runners[end].row;
        bool retired = leader && text_map_add(&last_places, leader)->value < first;
        bool beaten = leaders_best && judge_rows(fastest, leaders_best, margin).verdict == VERDICT_SLOWER;
        if (leader && !retired && !beaten)
            continue;
        text_printf(text, "%s%s from %s", leader ? ", " : "", runners[first].name,
                    format_size(fastest->n).chars);
        if (retired)
            text_printf(text, " (where %s did not run)", leader);
        leader = runners[first].name;
    }
    text_map_free(&last_places);
}

void describe_winning_algorithms(group_t *contest, double margin, text_t *text)
{
    sort_by_size_then_time(contest);
    runner_t *runners = allocate_zeroed(contest->count, sizeof *runners);
    for (size_t i = 0; i < contest->count; i++)
        runners[i] = (runner_t){contest->rows[i], contest->rows[i]->algorithm};
    describe_leaders(runners, contest->count, margin, text);
    free(runners);
}
