// The tables that set devices side by side.
#include "compare_text.h"

#include "base/base.h"
#include "winners.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *letter_of(size_t side)
{
    return intern(side < 26 ? "%c" : "%c%zu", (int)('A' + side % 26), side / 26);
}

// The size that the most devices ran, and of those the largest, for each task that as many ran as any other.
static group_t choose_sizes(const file_comparison_t *comparison)
{
    grouping_t sizes = {.by = BY_TASK | BY_SIZE}, tasks = {.by = BY_TASK};
    for (const side_t *side = comparison->sides; side < comparison->sides + comparison->side_count; side++)
        for (size_t i = 0; i < side->winners.count; i++)
            grouping_add(&sizes, side->winners.groups[i].rows[0]);
    size_t most = 0;
    for (size_t i = 0; i < sizes.count; i++)
        most = max_u64(most, sizes.groups[i].count);
    for (size_t i = 0; i < sizes.count; i++)
        if (sizes.groups[i].count == most)
            grouping_add(&tasks, sizes.groups[i].rows[0]);
    group_t chosen = {0};
    for (group_t *task = tasks.groups; task < tasks.groups + tasks.count; task++) {
        sort_by_size_then_time(task);
        if (strcmp(task->rows[0]->cache, tasks.groups[0].rows[0]->cache) == 0)
            group_add(&chosen, task->rows[task->count - 1]);
    }
    grouping_free(&sizes);
    grouping_free(&tasks);
    return chosen;
}

static void best_cell(text_table_t *text_table, const group_t *at_size, double margin)
{
    enum { MOST_IN_NAME = 16 };
    if (!at_size) {
        table_cell(text_table, "-");
        return;
    }
    const row_t *row = at_size->rows[0];
    table_cell(text_table, isnan(row->pct_of_ceiling) ? "%s%s %.*f%s" : "%s%s %.*f%s %3.0f%%",
               shortened(row->algorithm, MOST_IN_NAME), winner_is_tied(at_size, margin) ? " (tie)" : "",
               row_bandwidth(row) < 100, row_bandwidth(row), host_mark(text_table, row), row->pct_of_ceiling);
}

void describe_best_at_largest(const file_comparison_t *comparison, document_t *document)
{
    enum { MOST_TASKS = 4, MOST_DEVICES = 8, MOST_IN_LABEL = 30 };
    group_t chosen = choose_sizes(comparison);
    size_t tasks = min_u64(chosen.count, MOST_TASKS), sides = min_u64(comparison->side_count, MOST_DEVICES);
    char alignment[] = "lrRRR";
    alignment[1 + tasks] = '\0';
    text_table_t text_table = {.alignment = alignment};
    table_cell(&text_table, "task");
    for (size_t i = 0; i < tasks; i++) {
        row_t task = *chosen.rows[i];
        task.cache = ""; // the heading has it
        table_cell(&text_table, "%s", task_name(&task));
    }
    table_cell(&text_table, "n");
    for (size_t i = 0; i < tasks; i++)
        table_cell(&text_table, "%s", format_size(chosen.rows[i]->n).chars);
    const char *labels[MOST_DEVICES];
    for (size_t side = 0; side < sides; side++)
        labels[side] = comparison->sides[side].label;
    size_t room = document->width ? MOST_IN_LABEL + (document->width > 100) * 12U : SIZE_MAX;
    for (size_t side = 0; side < sides; side++) {
        table_cell(&text_table, "%s", shortened_apart(labels, sides, side, room));
        for (size_t i = 0; i < tasks; i++)
            best_cell(&text_table, grouping_find(&comparison->sides[side].winners, chosen.rows[i]),
                      comparison->margin);
    }
    if (tasks > 0) {
        const char *cache = chosen.rows[0]->cache;
        document_heading(document, 2 + (document->style == STYLE_HTML),
                         "The best algorithm, its GB/s and its share of the ceiling%s%s%s",
                         *cache ? ", " : "", cache, *cache ? " cache" : "");
        document_table(document, &text_table);
    }
    text_free(&text_table.cells);
    free(chosen.rows);
}

// One device's winner at one size of a task.
typedef struct {
    const group_t *at_size;
    size_t task, side;
} winner_t;

static int compare_winners(const void *a, const void *b)
{
    const winner_t *x = a, *y = b;
    return x->task != y->task ? (x->task < y->task ? -1 : 1)
                              : compare_size_then_time(x->at_size->rows, y->at_size->rows);
}

static void tabulate_winners(const winner_t *winners, size_t count, double margin, document_t *document)
{
    text_table_t text_table = {.alignment = "rl" WINNER_ALIGNMENT "r"};
    table_cells(&text_table, "n|on|" WINNER_HEADINGS "|ratio");
    const row_t *fastest = NULL;
    for (const winner_t *winner = winners; winner < winners + count; winner++) {
        const row_t *row = winner->at_size->rows[0];
        fastest = fastest && fastest->n == row->n ? fastest : row;
        table_cell(&text_table, "%s", fastest == row ? format_size(row->n).chars : "");
        table_cell(&text_table, "%s", letter_of(winner->side));
        winner_cells(&text_table, row, winner_is_tied(winner->at_size, margin));
        table_number(&text_table, 2, row->median_us / fastest->median_us, "");
    }
    document_table(document, &text_table);
}

static void list_leaders(const file_comparison_t *comparison, const winner_t *winners, size_t count,
                         document_t *document)
{
    group_t *series = allocate_zeroed(comparison->side_count, sizeof *series);
    named_row_t *devices = allocate_zeroed(count, sizeof *devices);
    for (size_t i = 0; i < count; i++) {
        devices[i] = (named_row_t){winners[i].at_size->rows[0], comparison->sides[winners[i].side].label};
        for (size_t k = 0; k < winners[i].at_size->count; k++)
            group_add(&series[winners[i].side], winners[i].at_size->rows[k]);
    }
    text_t lines = {0};
    size_t sides = 0;
    for (size_t side = 0; side < comparison->side_count; side++) {
        if (series[side].count == 0)
            continue;
        add_note(&lines, "Winner on %s: %s", comparison->sides[side].label,
                 name_winning_algorithms(&series[side], comparison->margin));
        free(series[side].rows);
        sides++;
    }
    if (sides > 1)
        add_note(&lines, "Fastest device: %s", name_leaders(devices, count, comparison->margin));
    document_list(document, &lines);
    text_free(&lines);
    free(series);
    free(devices);
}

void describe_best_by_size(const file_comparison_t *comparison, document_t *document)
{
    grouping_t tasks = {.by = BY_TASK};
    winner_t *winners = allocate_zeroed(comparison->collection->table.count, sizeof *winners);
    size_t count = 0;
    text_t text = {0};
    for (size_t side = 0; side < comparison->side_count; side++) {
        add_note(&text, "%s: %s", letter_of(side), comparison->sides[side].label);
        const grouping_t *own = &comparison->sides[side].winners;
        for (const group_t *at_size = own->groups; at_size < own->groups + own->count; at_size++)
            winners[count++] = (winner_t){at_size, grouping_add(&tasks, at_size->rows[0]), side};
    }
    document_heading(document, 2, "Devices");
    document_list(document, &text);
    qsort(winners, count, sizeof *winners, compare_winners);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && winners[end].task == winners[first].task)
            end++;
        document_heading(document, 2, "Best by size: %s", task_name(winners[first].at_size->rows[0]));
        tabulate_winners(winners + first, end - first, comparison->margin, document);
        list_leaders(comparison, winners + first, end - first, document);
    }
    text_free(&text);
    free(winners);
    grouping_free(&tasks);
}

enum { MOST_COLUMNS = 16 };

// `cases` has each side's rows by case, and `task` a row of each case to list.
static void tabulate_cases(const group_t *task, const grouping_t *cases, size_t sides, document_t *document)
{
    char alignment[MOST_COLUMNS + 3] = "lr";
    memset(alignment + 2, 'r', sides);
    text_table_t text_table = {.alignment = alignment};
    table_cells(&text_table, "algorithm|n");
    for (size_t side = 0; side < sides; side++)
        table_cell(&text_table, "%s (us)", letter_of(side));
    for (size_t i = 0; i < task->count; i++) {
        table_cell(&text_table, "%s", algorithm_label(task->rows[i]));
        table_cell(&text_table, "%s", format_size(task->rows[i]->n).chars);
        for (size_t side = 0; side < sides; side++) {
            const group_t *own = grouping_find(&cases[side], task->rows[i]);
            outcome_cell(&text_table, own ? own->rows[0] : NULL);
        }
    }
    document_heading(document, 2, "Matched cases: %s", task_name(task->rows[0]));
    document_table(document, &text_table);
}

void describe_side_by_side(const file_comparison_t *comparison, document_t *document)
{
    size_t sides = min_u64(comparison->side_count, MOST_COLUMNS);
    grouping_t cases[MOST_COLUMNS], timed = {.by = BY_CASE & ~BY_DEVICE}, tasks = {.by = BY_TASK};
    for (size_t side = 0; side < sides; side++) {
        const group_t *rows = &comparison->sides[side].rows;
        cases[side] = group_rows(rows, timed.by, NULL);
        for (size_t i = 0; i < rows->count; i++)
            if (row_has_time(rows->rows[i]))
                grouping_add(&timed, rows->rows[i]);
    }
    for (size_t i = 0; i < timed.count; i++)
        if (timed.groups[i].count > 1)
            grouping_add(&tasks, timed.groups[i].rows[0]);
    for (size_t i = 0; i < tasks.count; i++)
        tabulate_cases(&tasks.groups[i], cases, sides, document);
    if (comparison->side_count > sides)
        document_paragraph(document, "The cases of %zu more devices are in --format csv.",
                           comparison->side_count - sides);
    for (size_t side = 0; side < sides; side++)
        grouping_free(&cases[side]);
    grouping_free(&timed);
    grouping_free(&tasks);
}
