// A comparison for people: the totals first, then the cases that stand out.
#include "compare_text.h"

#include "base/base.h"
#include "verdict.h"
#include "winners.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

static void totals_row(const file_comparison_t *comparison, const matchup_t *matchup, layout_t *layout)
{
    size_t counts[VERDICT_COUNT] = {0}, untimed = 0, averaged = 0;
    double log_ratios = 0;
    for (const pair_t *pair = matchup->pairs; pair < matchup->pairs + matchup->count; pair++) {
        bool is_untimed = pair->verdict == VERDICT_SAME && isnan(pair->ratio);
        untimed += is_untimed;
        counts[pair->verdict] += !is_untimed;
        if (!isnan(pair->ratio) && !row_is_baseline(pair->before)) {
            log_ratios += log(pair->ratio);
            averaged++;
        }
    }
    layout_cell(layout, "%s", matchup->after->label.chars);
    layout_cell(layout, "%s", matchup->before->label.chars);
    layout_number(layout, 3, averaged ? exp(log_ratios / (double)averaged) : NAN, "");
    if (!comparison->of_runs)
        layout_number(layout, 3, best_against_best(matchup), "");
    for (size_t i = 0; i < VERDICT_COUNT; i++)
        layout_cell(layout, "%zu", counts[i]);
    layout_cell(layout, "%zu", untimed);
}

static void describe_totals(const file_comparison_t *comparison, document_t *document)
{
    document_heading(document, 2, "%s", comparison->of_runs ? "Runs" : "Devices");
    layout_t layout = {.alignment = comparison->of_runs ? "llrrrrrrrr" : "llrrrrrrrrr"};
    layout_cells(&layout,
                 comparison->of_runs ? "run|against|time ratio" : "device|against|time ratio|best to best");
    for (size_t i = 0; i < VERDICT_COUNT; i++)
        layout_cell(&layout, "%s", verdict_names[i]);
    layout_cell(&layout, "untimed");
    for (size_t i = 0; i < comparison->matchup_count; i++)
        totals_row(comparison, &comparison->matchups[i], &layout);
    document_table(document, &layout);
    document_paragraph(
        document,
        "The time ratio is a geometric mean over the matched scans and reductions%s. Under 1 is faster.",
        comparison->of_runs ? "" : ", and best to best is one over each size's winners");
    if (comparison->notes.length > 0) {
        document_heading(document, 2, "Take note");
        document_list(document, &comparison->notes);
    }
}

// Broken cases, then the surest slowdowns, then the surest gains.
static int compare_by_urgency(const void *a, const void *b)
{
    static const int ranks[] = {[VERDICT_BROKEN] = 0,  [VERDICT_SLOWER] = 1, [VERDICT_FASTER] = 2,
                                [VERDICT_UNCLEAR] = 3, [VERDICT_SAME] = 4,   [VERDICT_MISSING] = 5};
    const pair_t *x = *(const pair_t *const *)a, *y = *(const pair_t *const *)b;
    if (x->verdict != y->verdict)
        return ranks[x->verdict] - ranks[y->verdict];
    if (x->verdict == VERDICT_SLOWER && x->low != y->low)
        return x->low > y->low ? -1 : 1;
    if (x->verdict == VERDICT_FASTER && x->high != y->high)
        return x->high < y->high ? -1 : 1;
    return (x > y) - (x < y);
}

static void pair_row(const pair_t *pair, const grouping_t *models, layout_t *layout)
{
    text_t device = {0};
    describe_device(pair->after, models, &device);
    layout_cell(layout, "%s", device.chars);
    text_free(&device);
    case_cells(layout, pair->after);
    outcome_cell(layout, pair->before);
    outcome_cell(layout, pair->after);
    layout_number(layout, 3, pair->ratio, "");
    if (isnan(pair->ratio))
        layout_cell(layout, "-");
    else
        layout_cell(layout, "%.3f to %.3f", pair->low, pair->high);
    const char *reason = pair->verdict == VERDICT_BROKEN ? pair->after->reason : "";
    layout_cell(layout, "%s%s%s", verdict_names[pair->verdict], *reason ? ": " : "", reason);
}

static bool stands_out(const pair_t *pair, bool of_runs, bool all)
{
    if (pair->verdict == VERDICT_BROKEN || !of_runs || pair->verdict == VERDICT_MISSING)
        return pair->verdict == VERDICT_BROKEN;
    return all || pair->verdict == VERDICT_SLOWER || pair->verdict == VERDICT_FASTER;
}

static void describe_pairs(const file_comparison_t *comparison, const matchup_t *matchup, bool all,
                           document_t *document)
{
    const pair_t **pairs = allocate_zeroed(matchup->count, sizeof(const pair_t *));
    size_t count = 0;
    for (const pair_t *pair = matchup->pairs; pair < matchup->pairs + matchup->count; pair++)
        if (stands_out(pair, comparison->of_runs, all))
            pairs[count++] = pair;
    qsort(pairs, count, sizeof(const pair_t *), compare_by_urgency);
    size_t shown = all ? count : min_u64(count, MOST_LISTED);
    if (count > 0) {
        grouping_t models = group_models(&matchup->after->rows);
        document_heading(document, 2, "%s: %s against %s",
                         all && comparison->of_runs ? "Matched cases" : "Cases that stand out",
                         matchup->after->label.chars, matchup->before->label.chars);
        layout_t layout = {.alignment = "lllrrrrrl"};
        layout_cells(&layout, "device|" CASE_HEADINGS "|before (us)|after (us)|ratio|interval|verdict");
        for (size_t i = 0; i < shown; i++)
            pair_row(pairs[i], &models, &layout);
        document_table(document, &layout);
        say_what_is_left_out(document, shown, count);
        grouping_free(&models);
    }
    free(pairs);
}

static void describe_sizes(group_t *series, bool all, text_t *text)
{
    enum { MOST_SIZES = 5 };
    keep_fastest_by_size(series);
    if (!all && series->count > MOST_SIZES)
        text_printf(text, "%zu from %s to %s", series->count, format_size(series->rows[0]->n).chars,
                    format_size(series->rows[series->count - 1]->n).chars);
    else
        for (size_t i = 0; i < series->count; i++)
            text_printf(text, "%s%s", i ? ", " : "", format_size(series->rows[i]->n).chars);
}

static void series_row(group_t *series, const char *only_in, const char *elsewhere, bool all,
                       layout_t *layout)
{
    const row_t *first = series->rows[0];
    text_t text = {0};
    layout_cell(layout, "%s", only_in);
    layout_cell(layout, "%s", elsewhere);
    describe_task(first, &text);
    layout_cell(layout, "%s", text.chars);
    layout_cell(layout, "%s (%s)", first->algorithm, first->backend);
    layout_cell(layout, "%s", first->status);
    layout_cell(layout, "%zu", series->count);
    text_clear(&text);
    describe_sizes(series, all, &text);
    layout_cell(layout, "%s", text.chars);
    text_free(&text);
}

// Whole algorithms or sizes go missing at a time, so the cases are gathered into series.
static void describe_one_sided(const matchup_t *matchup, bool all, document_t *document)
{
    // By whether the earlier side has the row, and whether the other has one too.
    const roles_t by = BY_SERIES | BY_ALGORITHM | BY_STATUS;
    grouping_t kinds[] = {{.by = by}, {.by = by}, {.by = by}, {.by = by}};
    for (const pair_t *pair = matchup->pairs; pair < matchup->pairs + matchup->count; pair++) {
        if (pair->verdict != VERDICT_MISSING)
            continue;
        bool is_earlier = !pair->after || (pair->before && row_has_time(pair->before));
        grouping_add(&kinds[(is_earlier ? 0 : 2) + (pair->before && pair->after)],
                     is_earlier ? pair->before : pair->after);
    }
    layout_t layout = {.alignment = "lllllrl"};
    layout_cells(&layout, "only in|the other side|case|algorithm|status|cases|sizes");
    size_t shown = 0, count = 0;
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
        const side_t *side = kind < 2 ? matchup->before : matchup->after;
        for (size_t i = 0; i < kinds[kind].count; i++) {
            count += kinds[kind].groups[i].count;
            if (!all && i >= MOST_LISTED / 3)
                continue;
            shown += kinds[kind].groups[i].count;
            series_row(&kinds[kind].groups[i], side->label.chars, kind % 2 ? "no time" : "no row", all,
                       &layout);
        }
        grouping_free(&kinds[kind]);
    }
    if (count > 0) {
        document_heading(document, 2, "Missing on one side: %s against %s", matchup->after->label.chars,
                         matchup->before->label.chars);
        document_table(document, &layout);
        say_what_is_left_out(document, shown, count);
    }
    text_free(&layout.cells);
}

void comparison_describe(const file_comparison_t *comparison, bool all, document_t *document)
{
    describe_totals(comparison, document);
    for (size_t i = 0; i < comparison->matchup_count; i++)
        describe_pairs(comparison, &comparison->matchups[i], all, document);
    if (!comparison->of_runs) {
        describe_best_by_size(comparison, document);
        describe_side_by_side(comparison, all, document);
    }
    for (size_t i = 0; i < comparison->matchup_count; i++)
        describe_one_sided(&comparison->matchups[i], all, document);
}
