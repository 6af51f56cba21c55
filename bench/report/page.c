// The report page: its frame, the table of cases and the context of each run.
#include "page.h"

#include "base/base.h"
#include "base/embedded.h"
#include "compare/remarks.h"
#include "compare/winners.h"
#include "results/columns.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

// What a browser still handles briskly.
enum { MOST_CASES = 10000, MOST_RUNS = 200 };

static void case_row(const row_t *row, const grouping_t *models, text_table_t *text_table)
{
    const char *const words[] = {device_label(row, models), row->primitive, row->algorithm, row->type,
                                 row->op};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        table_cell(text_table, "%s", words[i]);
    bool timed = row_has_time(row);
    table_cell(text_table, "%s", format_size(row->n).chars);
    table_cell(text_table, "%s", *row->wg ? row->wg : "-");
    table_number(text_table, 0, row->items == NO_COUNT ? NAN : (double)row->items, "");
    table_cell(text_table, "%s", row->status);
    table_number(text_table, 2, timed ? row->median_us : NAN, host_mark(text_table, row));
    table_number(text_table, 2, timed && row->bytes > 0 ? row_bandwidth(row) : NAN, "");
    table_number(text_table, 1, row->pct_of_ceiling, "%");
    table_number(text_table, 2, row->speedup_vs_reference, "x");
    table_number(text_table, 2, row->ci_low_us, "");
    table_number(text_table, 2, row->ci_high_us, "");
    text_t cell = {0};
    for (const column_t *column = columns; column < columns + column_count; column++) {
        text_clear(&cell);
        if (column->phrase) {
            append_cell(&cell, row, column);
            table_cell(text_table, "%s", cell.chars);
        }
    }
    text_free(&cell);
    const char *const rest[] = {row->name, row->cache, row->params, row->reason, row->warning, row->path};
    for (size_t i = 0; i < COUNT_OF(rest); i++)
        table_cell(text_table, "%s", rest[i]);
}

static void add_cases(const group_t *rows, const grouping_t *models, document_t *page)
{
    text_add(&page->text, "<section id=\"cases\">\n");
    document_heading(page, 2, "Cases");
    if (rows->count > MOST_CASES)
        document_paragraph(
            page,
            "These are the first %d of %zu cases, with those that went wrong or have a warning in front. "
            "The filters --device, --primitive, --algorithm, --type, --op and --size choose others.",
            MOST_CASES, rows->count);
    text_add(&page->text, "<p hidden><input type=\"search\" aria-label=\"Filter the cases\" "
                          "placeholder=\"Filter: scan algorithm=tuned n=2^20\"><output></output></p>\n");
    text_t alignment = {0};
    text_table_t text_table = {0};
    text_add(&alignment, "lllllrrrlrrrrrr");
    table_cells(&text_table, "device|primitive|algorithm|type|op|n|wg|items|status|time (us)|GB/s|of "
                             "ceiling|speed-up|low (us)|high (us)");
    for (const column_t *column = columns; column < columns + column_count; column++) {
        if (column->phrase) {
            text_add(&alignment, column->kind == CELL_TEXT ? "l" : "r");
            table_cell(&text_table, "%s", column->name);
        }
    }
    text_add(&alignment, "llllll");
    table_cells(&text_table, "name|cache|params|reason|warning|file");
    text_table.alignment = intern_text(&alignment);
    size_t shown = 0;
    for (int urgency = 2; urgency >= 0; urgency--) {
        for (size_t i = 0; i < rows->count && shown < MOST_CASES; i++) {
            if ((row_is_problem(rows->rows[i]) ? 2 : *rows->rows[i]->warning != '\0') == urgency) {
                case_row(rows->rows[i], models, &text_table);
                shown++;
            }
        }
    }
    document_table(page, &text_table);
    text_add(&page->text, "</section>\n");
}

static void context_row(const group_t *run, text_table_t *text_table)
{
    static const char *const names[] = {"device", "backend",  "device_id",   "host",
                                        "driver", "compiler", "cub_version", "scanbench_version",
                                        "seed",   "cache",    "throttling",  "timer"};
    table_cell(text_table, "%s", run->rows[0]->path);
    table_cell(text_table, "%zu", run->count);
    const char *first = "", *last = "";
    for (size_t i = 0; i < run->count; i++) {
        const char *time = run->rows[i]->utc_time;
        first = *time && (!*first || strcmp(time, first) < 0) ? time : first;
        last = strcmp(time, last) > 0 ? time : last;
    }
    table_cell(text_table, "%s%s%s", first, *first ? " to " : "", last);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        table_cell(text_table, "%s", list_values(run, names[i]));
}

static void add_context(const collection_t *collection, document_t *page)
{
    text_add(&page->text, "<section id=\"context\">\n");
    document_heading(page, 2, "Context");
    text_table_t text_table = {.alignment = "lrlllllllllllll"};
    table_cells(&text_table, "file|cases|when|device|back "
                             "end|card|host|driver|compiler|CUB|scanbench|seed|cache|throttling|timer");
    size_t count = 0;
    for (const source_t *source = collection->sources;
         source < collection->sources + collection->source_count; source++) {
        grouping_t runs = group_source(collection, source, BY_DEVICE | BY_HOST);
        for (size_t i = 0; i < runs.count; i++)
            if (count++ < MOST_RUNS)
                context_row(&runs.groups[i], &text_table);
        grouping_free(&runs);
    }
    document_table(page, &text_table);
    if (count > MOST_RUNS)
        document_paragraph(page, "%zu more runs do not fit on this page; --device chooses them.",
                           count - MOST_RUNS);
    text_add(&page->text, "</section>\n");
}

static void add_head(const collection_t *collection, document_t *page)
{
    open_page(page, "scanbench report", "data:");
    if (collection->table.count > 0)
        text_printf(
            &page->text,
            "<nav><a href=\"#answer\">Answer</a> <a href=\"#plots\">Plots</a> %s<a href=\"#cases\">Cases</a> "
            "<a href=\"#context\">Context</a></nav>\n",
            collection->profile_count > 0 ? "<a href=\"#profiles\">Profiles</a> " : "");
    else
        document_list(page, &collection->notes);
}

static status_t add_sections(const collection_t *collection, const group_t *rows, const grouping_t *models,
                             document_t *page, fault_t *fault)
{
    add_head(collection, page);
    if (rows->count > 0) {
        series_set_t set = gather_series(&collection->table);
        file_comparison_t comparison;
        gallery_t gallery =
            make_gallery(collection, &set, find_comparison(&comparison, collection) ? &comparison : NULL);
        text_add(&page->text, "<section id=\"answer\">\n");
        status_t status = add_opening(&gallery, rows, page, fault);
        add_trouble(collection, rows, models, page);
        add_answer(&set, page);
        text_add(&page->text, "</section>\n");
        if (status == STATUS_OK)
            status = add_plots(&gallery, page, fault);
        gallery_free(&gallery);
        comparison_free(&comparison);
        series_set_free(&set);
        TRY(status);
    }
    if (collection->profile_count > 0)
        TRY(add_profiles(collection, page, fault));
    if (rows->count > 0) {
        add_cases(rows, models, page);
        add_context(collection, page);
    }
    text_printf(&page->text, "<script>\n%s</script>\n</body>\n</html>\n",
                embedded_text("bench/report/page/page.js"));
    return STATUS_OK;
}

status_t write_page(const collection_t *collection, text_t *page, fault_t *fault)
{
    const table_t *table = &collection->table;
    if (table->count == 0 && collection->profile_count == 0)
        return FAIL(fault, STATUS_USAGE, "nothing to report: the files have no rows");
    group_t rows = {allocate_zeroed(table->count, sizeof(const row_t *)), table->count, table->count};
    for (size_t i = 0; i < table->count; i++)
        rows.rows[i] = &table->rows[i];
    grouping_t models = group_models(&rows);
    document_t document = {.style = STYLE_HTML, .text = *page};
    status_t status = add_sections(collection, &rows, &models, &document, fault);
    *page = document.text;
    grouping_free(&models);
    free(rows.rows);
    return status;
}
