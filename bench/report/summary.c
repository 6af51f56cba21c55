// The tables that close a run.
#include "report.h"

#include "base/base.h"
#include "compare/winners.h"
#include <inttypes.h>
#include <math.h>
#include <string.h>

static const char *const statuses[] = {"ok", "wrong", "failed", "timeout", "skipped"};

static void summarise_series(group_t *series, text_t *out)
{
    const row_t *first = series->rows[0];
    const char *reference = "cub";
    keep_fastest_by_size(series);
    for (size_t i = 0; i < series->count; i++)
        if (*series->rows[i]->reference)
            reference = series->rows[i]->reference;

    text_printf(out, "%s (%s): ", first->device, first->backend);
    describe_task(first, out);
    text_printf(out, "\n");
    layout_t layout = {.alignment = "rlrrrrrr"};
    layout_cells(&layout, "n|winner|wg|items|time (us)|GB/s");
    layout_cell(&layout, "of %s ceiling", ceiling_name(first));
    layout_cell(&layout, "vs %s", reference);
    for (size_t i = 0; i < series->count; i++) {
        layout_cell(&layout, "%s", format_size(series->rows[i]->n).chars);
        winner_cells(&layout, series->rows[i]);
        layout_number(&layout, 2, series->rows[i]->speedup_vs_reference, "x");
    }
    layout_as_table(&layout, out);
    text_printf(out, "\n");
}

void summarise_winners(const table_t *table, text_t *out)
{
    grouping_t all_series = {.by = BY_SERIES};
    for (const row_t *row = table->rows; row < table->rows + table->count; row++)
        if (row_has_time(row) && !row_is_baseline(row))
            grouping_add(&all_series, row);
    for (size_t i = 0; i < all_series.count; i++)
        summarise_series(&all_series.groups[i], out);
    grouping_free(&all_series);
}

void summarise_checks(const table_t *table, text_t *out)
{
    grouping_t algorithms = {.by = BY_DEVICE | BY_PRIMITIVE | BY_ALGORITHM};
    for (const row_t *row = table->rows; row < table->rows + table->count; row++)
        grouping_add(&algorithms, row);
    layout_t layout = {.alignment = "lllrrrrrr"};
    layout_cells(&layout, "device|primitive|algorithm|ok|wrong|failed|timeout|skipped|max error");
    for (const group_t *group = algorithms.groups; group < algorithms.groups + algorithms.count; group++) {
        const row_t *first = group->rows[0];
        layout_cell(&layout, "%s (%s)", first->device, first->backend);
        layout_cell(&layout, "%s", first->primitive);
        layout_cell(&layout, "%s", first->algorithm);
        for (size_t status = 0; status < COUNT_OF(statuses); status++) {
            size_t count = 0;
            for (size_t i = 0; i < group->count; i++)
                count += strcmp(group->rows[i]->status, statuses[status]) == 0;
            layout_cell(&layout, "%zu", count);
        }
        double max_error = NAN;
        for (size_t i = 0; i < group->count; i++)
            max_error = fmax(max_error, group->rows[i]->max_error);
        layout_cell(&layout, isnan(max_error) ? "-" : "%.2g", max_error);
    }
    layout_as_table(&layout, out);
    text_printf(out, "\n");
    grouping_free(&algorithms);
}

static void describe_problem(const row_t *row, text_t *out)
{
    text_printf(out, "%s: %s on %s (%s): ", row->status, row->algorithm, row->device, row->backend);
    describe_task(row, out);
    text_printf(out, ", n=%" PRIu64, row->n);
    describe_shape(row, out);
    text_printf(out, "\n  %s\n", row->reason);
}

static void summarise_skips(const table_t *table, text_t *out)
{
    enum { MOST_SHOWN = 12 };
    grouping_t reasons = {.by = BY_REASON};
    for (const row_t *row = table->rows; row < table->rows + table->count; row++)
        if (strcmp(row->status, "skipped") == 0)
            grouping_add(&reasons, row);
    for (size_t i = 0; i < reasons.count && i < MOST_SHOWN; i++)
        text_printf(out, "skipped %zu: %s\n", reasons.groups[i].count, reasons.groups[i].rows[0]->reason);
    if (reasons.count > MOST_SHOWN)
        text_printf(out, "skipped for %zu more reasons, which the CSV has\n", reasons.count - MOST_SHOWN);
    grouping_free(&reasons);
}

void summarise_outcomes(const table_t *table, text_t *out)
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
