// The tables that close a run.
#include "report.h"

#include "base/base.h"
#include "standings.h"
#include "survey.h"
#include <inttypes.h>
#include <math.h>
#include <string.h>

static const char *const statuses[] = {"ok", "wrong", "failed", "timeout", "skipped"};

static void add_surveys(const grouping_t *surveys, const grouping_t *models, const grid_t *grid,
                        document_t *document)
{
    for (const group_t *survey = surveys->groups; survey < surveys->groups + surveys->count; survey++)
        add_named_table(survey, device_label(survey->rows[0], models), document);
    add_survey_spreads(surveys, models, document);
    add_survey_cases(surveys, models, grid, document);
}

void summarise_survey(const table_t *table, const grid_t *grid, text_t *out)
{
    grouping_t surveys = group_table(table, BY_DEVICE, row_is_computed),
               models = {.by = BY_MODEL | BY_BACKEND};
    for (size_t i = 0; i < surveys.count; i++)
        grouping_add(&models, surveys.groups[i].rows[0]);
    document_t document = {.text = *out, .width = output_width()};
    add_surveys(&surveys, &models, grid, &document);
    *out = document.text;
    grouping_free(&surveys);
    grouping_free(&models);
}

void summarise_winners(const table_t *table, text_t *out)
{
    enum { MOST_SIZES = 200 };
    series_set_t set = gather_series(table);
    document_t document = {.text = *out, .width = output_width()};
    bool has_legend = false;
    add_surveys(&set.surveys, &set.models, NULL, &document);
    if (set.families.count > 0)
        document_paragraph(&document, "Times are in microseconds, each at the algorithm's best shape.");
    for (size_t i = 0; i < set.families.count; i++)
        add_family_table(&set, &set.families.groups[i], &document);
    for (const group_t *series = set.series.groups; series < set.series.groups + set.series.count; series++) {
        if (count_rows(series, row_has_time) == 0 || is_in_family(&set, series->rows[0]))
            continue;
        if (!has_legend)
            add_standings_legend(&document);
        has_legend = true;
        document_heading(&document, 2, "%s", series_name(&set, series->rows[0]));
        add_standings(&set, series->rows[0], MOST_SIZES, &document);
        add_users_kernels(&set, series->rows[0], &document);
    }
    *out = document.text;
    series_set_free(&set);
}

static void tabulate_checks(const group_t *rows, document_t *document)
{
    grouping_t tested = group_rows(rows, BY_PRIMITIVE | BY_ALGORITHM, NULL);
    text_table_t text_table = {.alignment = "llrrrrrR"};
    table_cells(&text_table, "primitive|algorithm|ok|wrong|failed|timeout|skipped|max error");
    for (const group_t *group = tested.groups; group < tested.groups + tested.count; group++) {
        table_cell(&text_table, "%s", group->rows[0]->primitive);
        table_cell(&text_table, "%s", group->rows[0]->algorithm);
        for (size_t status = 0; status < COUNT_OF(statuses); status++) {
            size_t count = 0;
            for (size_t i = 0; i < group->count; i++)
                count += strcmp(group->rows[i]->status, statuses[status]) == 0;
            table_cell(&text_table, "%zu", count);
        }
        double max_error = NAN;
        for (size_t i = 0; i < group->count; i++)
            max_error = fmax(max_error, group->rows[i]->max_error);
        table_cell(&text_table, isnan(max_error) ? "-" : "%.2g", max_error);
    }
    document_heading(document, 2, "%s (%s)", rows->rows[0]->device, rows->rows[0]->backend);
    document_table(document, &text_table);
    grouping_free(&tested);
}

void summarise_checks(const table_t *table, text_t *out)
{
    grouping_t devices = group_table(table, BY_DEVICE, NULL);
    document_t document = {.text = *out, .width = output_width()};
    for (size_t i = 0; i < devices.count; i++)
        tabulate_checks(&devices.groups[i], &document);
    *out = document.text;
    grouping_free(&devices);
}

static void describe_problem(const row_t *row, text_t *out)
{
    text_printf(out, "%s: %s on %s (%s): %s, n=%" PRIu64 "%s\n  %s\n", row->status, row->algorithm,
                row->device, row->backend, task_name(row), row->n, shape_words(row), row->reason);
}

static void summarise_skips(const table_t *table, text_t *out)
{
    enum { MOST_SHOWN = 12 };
    grouping_t reasons = group_table(table, BY_REASON, row_was_skipped);
    for (size_t i = 0; i < reasons.count && i < MOST_SHOWN; i++)
        text_printf(out, "skipped %zu: %s\n", reasons.groups[i].count, reasons.groups[i].rows[0]->reason);
    if (reasons.count > MOST_SHOWN)
        text_printf(out, "skipped for %zu more reasons, which the CSV has\n", reasons.count - MOST_SHOWN);
    grouping_free(&reasons);
}

static void list_outcomes(const table_t *table, text_t *out)
{
    enum { MOST_SHOWN = 20 };
    size_t counts[COUNT_OF(statuses)] = {0}, problems = 0, throttled = 0, roughly_timed = 0, warned = 0;
    for (const row_t *row = table->rows; row < table->rows + table->count; row++) {
        for (size_t status = 0; status < COUNT_OF(statuses); status++)
            counts[status] += strcmp(row->status, statuses[status]) == 0;
        if (row_is_problem(row) && ++problems <= MOST_SHOWN)
            describe_problem(row, out);
        throttled += *row->throttling && strcmp(row->throttling, "none") != 0;
        roughly_timed += strcmp(row->timer, "wall") == 0;
        warned += *row->warning != '\0';
    }
    if (problems > MOST_SHOWN)
        text_printf(out, "and %zu more, which the CSV has\n", problems - MOST_SHOWN);
    summarise_skips(table, out);
    note_defied_ceilings(table, out);
    if (throttled)
        text_printf(out, "the card was throttled during %zu cases: see the throttling column\n", throttled);
    if (roughly_timed)
        text_printf(out, "%zu times are by the wall clock, since the device's timer disagreed with it\n",
                    roughly_timed);
    text_printf(out, "%zu case%s:", table->count, table->count == 1 ? "" : "s");
    for (size_t status = 0; status < COUNT_OF(statuses); status++)
        text_printf(out, "%s %zu %s", status ? "," : "", counts[status], statuses[status]);
    if (warned)
        text_printf(out, "; %zu with a warning", warned);
    text_printf(out, "\n");
}

void summarise_outcomes(const table_t *table, text_t *out)
{
    text_t lines = {0};
    list_outcomes(table, &lines);
    for (char *rest = lines.chars; *rest;) {
        char *line = strsep(&rest, "\n");
        size_t indent = *line == ' ' && line[1] == ' ' ? 2 : 0;
        append_wrapped(out, indent ? "  " : "", line + indent, stated_width());
        text_add(out, "\n");
    }
    text_free(&lines);
}
