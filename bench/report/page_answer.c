// What follows the report's opening: anything wrong, and what to use.
#include "page.h"

#include "base/base.h"
#include "compare/remarks.h"
#include "compare/winners.h"
#include "standings.h"
#include <stdlib.h>
#include <string.h>

enum { MOST_PROBLEMS = 12, MOST_REASONS = 5 };
enum { MOST_UNFOLDED = 2, MOST_HEADLINES = 12, MOST_SERIES = 200, MOST_SIZES_ABREAST = 14, MOST_SIZES = 100 };

static void list_problems(const group_t *rows, const grouping_t *models, size_t count, document_t *page)
{
    text_table_t text_table = {.alignment = "llllrl"};
    table_cells(&text_table, "status|device|task|algorithm|n|reason");
    for (size_t i = 0, shown = 0; i < rows->count && shown < MOST_PROBLEMS; i++) {
        const row_t *row = rows->rows[i];
        if (!row_is_problem(row))
            continue;
        table_cell(&text_table, "%s", row->status);
        table_cell(&text_table, "%s", device_label(row, models));
        table_cell(&text_table, "%s", task_name(row));
        table_cell(&text_table, "%s", algorithm_label(row));
        table_cell(&text_table, "%s", format_size(row->n).chars);
        table_cell(&text_table, "%s", row->reason);
        shown++;
    }
    document_table(page, &text_table);
    if (count > MOST_PROBLEMS)
        document_paragraph(page, "And %zu more, at the top of the table of cases.", count - MOST_PROBLEMS);
}

static void note_skips(const group_t *rows, text_t *notes)
{
    grouping_t reasons = group_rows(rows, BY_REASON, row_was_skipped);
    for (size_t i = 0; i < reasons.count && i < MOST_REASONS; i++)
        add_note(notes, "%zu skipped: %s", reasons.groups[i].count, reasons.groups[i].rows[0]->reason);
    if (reasons.count > MOST_REASONS)
        add_note(notes, "Others were skipped for %zu more reasons.", reasons.count - MOST_REASONS);
    grouping_free(&reasons);
}

void add_trouble(const collection_t *collection, const group_t *rows, const grouping_t *models,
                 document_t *page)
{
    size_t problems = 0, passed = 0, imported = 0;
    for (size_t i = 0; i < rows->count; i++) {
        problems += row_is_problem(rows->rows[i]);
        passed += strcmp(rows->rows[i]->status, "ok") == 0;
        imported += strcmp(rows->rows[i]->status, "unverified") == 0;
    }
    text_t notes = {0};
    text_add(&notes, text_chars(&collection->notes));
    note_defied_ceilings(&collection->table, &notes);
    note_slow_cards(&collection->table, USUAL_MARGIN, &notes);
    note_caveats(rows, "these files", &notes);
    text_printf(&page->text, "<div id=\"trouble\" class=\"%s\">\n",
                problems || notes.length || !passed ? "trouble" : "well");
    if (problems > 0) {
        document_paragraph(page, "%zu of %zu cases were wrong, failed or timed out.", problems, rows->count);
        list_problems(rows, models, problems, page);
    } else if (passed == 0) {
        document_paragraph(page, imported ? "These times were measured by another tool."
                                          : "Every case was skipped.");
    } else {
        document_paragraph(page,
                           "No case was wrong, failed or timed out; %zu of %zu%s were checked and right.",
                           passed, rows->count - imported, imported ? " that bench-run ran" : "");
    }
    note_skips(rows, &notes);
    document_list(page, &notes);
    text_add(&page->text, "</div>\n");
    text_free(&notes);
}

static int compare_sizes(const void *a, const void *b)
{
    return compare_size_then_time(((const group_t *)a)->rows, ((const group_t *)b)->rows);
}

// From group_winners, in order of size. Only its groups can then be used.
static grouping_t winners_by_size(const group_t *series)
{
    grouping_t winners = group_winners(series);
    if (winners.count > 0)
        qsort(winners.groups, winners.count, sizeof(group_t), compare_sizes);
    return winners;
}

static void headline(const series_set_t *set, const row_t *row, text_table_t *text_table)
{
    const group_t *series = grouping_find(&set->series, row);
    grouping_t winners = winners_by_size(series);
    if (winners.count > 0) {
        const group_t *largest = &winners.groups[winners.count - 1];
        table_cell(text_table, "%s", series_name(set, row));
        table_cell(text_table, "%s", name_winning_algorithms(series, USUAL_MARGIN));
        table_cell(text_table, "%s", format_size(largest->rows[0]->n).chars);
        winner_cells(text_table, largest->rows[0], winner_is_tied(largest, USUAL_MARGIN));
    }
    grouping_free(&winners);
}

static void add_headlines(const series_set_t *set, size_t first, size_t end, document_t *page)
{
    text_table_t text_table = {.alignment = "llr" WINNER_ALIGNMENT};
    table_cells(&text_table, "device and task|winner by size|largest n|" WINNER_HEADINGS);
    for (size_t i = first; i < end; i++)
        headline(set, set->ranked.rows[i], &text_table);
    document_table(page, &text_table);
}

static void add_winners(const group_t *series, document_t *page)
{
    grouping_t winners = winners_by_size(series);
    size_t shown = min_u64(winners.count, MOST_SIZES);
    open_fold(page, "The winner at each size", false);
    text_table_t text_table = {.alignment = "r" WINNER_ALIGNMENT "rl"};
    table_cells(&text_table, "n|" WINNER_HEADINGS "|speed-up|over");
    for (size_t i = 0; i < shown; i++) {
        const group_t *at_size = &winners.groups[i ? i * (winners.count - 1) / (shown - 1) : 0];
        table_cell(&text_table, "%s", format_size(at_size->rows[0]->n).chars);
        winner_cells(&text_table, at_size->rows[0], winner_is_tied(at_size, USUAL_MARGIN));
        table_number(&text_table, 2, at_size->rows[0]->speedup_vs_reference, "x");
        table_cell(&text_table, "%s", at_size->rows[0]->reference);
    }
    document_table(page, &text_table);
    if (shown < winners.count)
        document_paragraph(page, "These are %zu of the %zu sizes; report --size chooses others.", shown,
                           winners.count);
    text_add(&page->text, "</details>\n");
    grouping_free(&winners);
}

static void add_series(const series_set_t *set, const row_t *row, bool unfolded, document_t *page)
{
    open_fold(page, series_name(set, row), unfolded);
    add_users_kernels(set, row, page);
    add_standings(set, row, MOST_SIZES_ABREAST, page);
    add_winners(grouping_find(&set->series, row), page);
    text_add(&page->text, "</details>\n");
}

void add_answer(const series_set_t *set, document_t *page)
{
    size_t count = min_u64(set->ranked.count, MOST_SERIES), unfolded = 0;
    for (const group_t *survey = set->surveys.groups; survey < set->surveys.groups + set->surveys.count;
         survey++)
        add_named_table(survey, device_label(survey->rows[0], &set->models), page);
    if (count == 0)
        return;
    document_heading(page, 2, "What to use");
    add_standings_legend(page);
    for (size_t i = 0; i < min_u64(set->families.count, MOST_HEADLINES); i++)
        add_family_table(set, &set->families.groups[i], page);
    // The page opens on the fullest series, or on those with a user's kernel.
    bool is_shown[MOST_SERIES] = {false};
    for (int any = 0; any <= 1; any++) {
        for (size_t i = 0; i < count && unfolded < MOST_UNFOLDED; i++) {
            if (!is_shown[i] && !is_in_family(set, set->ranked.rows[i]) &&
                (any || count_rows(grouping_find(&set->series, set->ranked.rows[i]), row_is_users_kernel))) {
                add_series(set, set->ranked.rows[i], true, page);
                is_shown[i] = ++unfolded;
            }
        }
    }
    bool are_many = count > MOST_HEADLINES;
    if (are_many)
        open_fold(page, "Other devices and tasks", false);
    for (size_t i = 0; i < count; i++)
        if (!is_shown[i])
            add_series(set, set->ranked.rows[i], false, page);
    text_add(&page->text, are_many ? "</details>\n" : "");

    document_heading(page, 3, "The winners");
    add_headlines(set, 0, min_u64(count, MOST_HEADLINES), page);
    if (are_many) {
        open_fold(page, "Other devices and tasks", false);
        add_headlines(set, MOST_HEADLINES, count, page);
        text_add(&page->text, "</details>\n");
    }
    text_t notes = {0};
    note_series_left_out(set, count, "in these tables", &notes);
    document_list(page, &notes);
    text_free(&notes);
}
