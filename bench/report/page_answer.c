// The top of the report: anything wrong, and what to use.
#include "page.h"

#include "base/base.h"
#include "compare/remarks.h"
#include "compare/winners.h"
#include <stdlib.h>
#include <string.h>

enum { MOST_PROBLEMS = 12, MOST_REASONS = 5, MOST_HEADLINES = 12, MOST_SERIES = 500 };
static const double margin = 0.02;

static void list_problems(const group_t *rows, const grouping_t *models, size_t count, document_t *page)
{
    layout_t layout = {.alignment = "llllrl"};
    layout_cells(&layout, "status|device|" CASE_HEADINGS "|reason");
    text_t text = {0};
    for (size_t i = 0, shown = 0; i < rows->count && shown < MOST_PROBLEMS; i++) {
        const row_t *row = rows->rows[i];
        if (!row_is_problem(row))
            continue;
        layout_cell(&layout, "%s", row->status);
        text_clear(&text);
        describe_device(row, models, &text);
        layout_cell(&layout, "%s", text.chars);
        case_cells(&layout, row);
        layout_cell(&layout, "%s", row->reason);
        shown++;
    }
    text_free(&text);
    document_table(page, &layout);
    if (count > MOST_PROBLEMS)
        document_paragraph(page, "And %zu more, at the top of the table of cases.", count - MOST_PROBLEMS);
}

static void note_skips(const group_t *rows, text_t *notes)
{
    grouping_t reasons = {.by = BY_REASON};
    for (size_t i = 0; i < rows->count; i++)
        if (strcmp(rows->rows[i]->status, "skipped") == 0)
            grouping_add(&reasons, rows->rows[i]);
    for (size_t i = 0; i < reasons.count && i < MOST_REASONS; i++)
        add_note(notes, "%zu skipped: %s", reasons.groups[i].count, reasons.groups[i].rows[0]->reason);
    if (reasons.count > MOST_REASONS)
        add_note(notes, "Others were skipped for %zu more reasons.", reasons.count - MOST_REASONS);
    grouping_free(&reasons);
}

static void add_trouble(const collection_t *collection, const group_t *rows, const grouping_t *models,
                        document_t *page)
{
    size_t problems = 0, passed = 0;
    for (size_t i = 0; i < rows->count; i++) {
        problems += row_is_problem(rows->rows[i]);
        passed += strcmp(rows->rows[i]->status, "ok") == 0;
    }
    text_t notes = {0};
    text_add(&notes, text_chars(&collection->notes));
    note_slow_cards(&collection->table, margin, &notes);
    note_caveats(rows, "these files", &notes);
    text_printf(&page->text, "<div class=\"%s\">\n",
                problems || notes.length || !passed ? "trouble" : "well");
    if (problems > 0) {
        document_paragraph(page, "%zu of %zu cases were wrong, failed or timed out.", problems, rows->count);
        list_problems(rows, models, problems, page);
    } else {
        document_paragraph(page, "No case was wrong, failed or timed out; %zu of %zu were checked and right.",
                           passed, rows->count);
    }
    note_skips(rows, &notes);
    document_list(page, &notes);
    text_add(&page->text, "</div>\n");
    text_free(&notes);
}

// The series with the most rows come first.
static int compare_series(const void *a, const void *b)
{
    const group_t *x = a, *y = b;
    if (x->count != y->count)
        return x->count > y->count ? -1 : 1;
    return (x->rows[0] > y->rows[0]) - (x->rows[0] < y->rows[0]);
}

// Leaves only each size's winner in the series.
static void headline(group_t *series, const grouping_t *models, layout_t *layout)
{
    text_t text = {0};
    describe_device(series->rows[0], models, &text);
    layout_cell(layout, "%s", text.chars);
    text_clear(&text);
    describe_task(series->rows[0], &text);
    layout_cell(layout, "%s", text.chars);
    text_clear(&text);
    describe_winning_algorithms(series, margin, &text);
    layout_cell(layout, "%s", text.chars);
    text_free(&text);
    keep_fastest_by_size(series);
    const row_t *largest = series->rows[series->count - 1];
    layout_cell(layout, "%s", format_size(largest->n).chars);
    winner_cells(layout, largest);
}

static void add_headlines(group_t *all_series, size_t count, const grouping_t *models, document_t *page)
{
    layout_t layout = {.alignment = "lllrlrrrrr"};
    layout_cells(&layout, "device|case|winner by size|largest n|best there|" WINNER_HEADINGS);
    for (size_t i = 0; i < count; i++)
        headline(&all_series[i], models, &layout);
    document_table(page, &layout);
}

static void add_winners(const group_t *winners, const grouping_t *models, bool unfolded, document_t *page)
{
    text_t title = {0};
    describe_device(winners->rows[0], models, &title);
    text_add(&title, ": ");
    describe_task(winners->rows[0], &title);
    open_fold(page, title.chars, unfolded);
    text_free(&title);
    layout_t layout = {.alignment = "rlrrrrrrl"};
    layout_cells(&layout, "n|best|" WINNER_HEADINGS "|speed-up|over");
    for (size_t i = 0; i < winners->count; i++) {
        const row_t *row = winners->rows[i];
        layout_cell(&layout, "%s", format_size(row->n).chars);
        winner_cells(&layout, row);
        layout_number(&layout, 2, row->speedup_vs_reference, "x");
        layout_cell(&layout, "%s", row->reference);
    }
    document_table(page, &layout);
    text_add(&page->text, "</details>\n");
}

static void add_series(group_t *all_series, size_t count, const grouping_t *models, document_t *page)
{
    qsort(all_series, count, sizeof *all_series, compare_series);
    size_t fitting = min_u64(count, MOST_SERIES);
    add_headlines(all_series, min_u64(fitting, MOST_HEADLINES), models, page);
    if (fitting > MOST_HEADLINES) {
        open_fold(page, "The smaller series", false);
        add_headlines(all_series + MOST_HEADLINES, fitting - MOST_HEADLINES, models, page);
        text_add(&page->text, "</details>\n");
    }
    if (fitting < count)
        document_paragraph(page, "%zu more series do not fit on this page.", count - fitting);
    document_heading(page, 3, "The best algorithm and shape at each size");
    if (fitting > MOST_HEADLINES)
        open_fold(page, "Choose a device and a case", false);
    for (size_t i = 0; i < fitting; i++)
        add_winners(&all_series[i], models, count <= MOST_HEADLINES && i < 2 && all_series[i].count <= 24,
                    page);
    text_add(&page->text, fitting > MOST_HEADLINES ? "</details>\n" : "");
}

void add_answer(const collection_t *collection, const group_t *rows, const grouping_t *models,
                document_t *page)
{
    text_add(&page->text, "<section id=\"answer\">\n");
    add_trouble(collection, rows, models, page);
    grouping_t all_series = {.by = BY_SERIES};
    for (size_t i = 0; i < rows->count; i++)
        if (row_competes(rows->rows[i]))
            grouping_add(&all_series, rows->rows[i]);
    document_heading(page, 2, "What to use");
    if (all_series.count > 0)
        add_series(all_series.groups, all_series.count, models, page);
    else
        document_paragraph(page, "No scan or reduction here has a time.");
    grouping_free(&all_series);
    text_add(&page->text, "</section>\n");
}
