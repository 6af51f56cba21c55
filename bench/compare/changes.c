// The cases of a comparison that broke, changed or went missing.
#include "compare_text.h"

#include "base/base.h"
#include "winners.h"
#include <math.h>
#include <stdlib.h>

typedef struct {
    const pair_t *pair;
    size_t series; // numbered by their most urgent cases
} change_t;

// Broken cases, then the surest slowdowns, then the surest gains, and last the loops that time the host.
static int compare_changes(const void *a, const void *b)
{
    static const int ranks[] = {[VERDICT_BROKEN] = 0,  [VERDICT_SLOWER] = 1, [VERDICT_FASTER] = 2,
                                [VERDICT_UNCLEAR] = 3, [VERDICT_SAME] = 4,   [VERDICT_MISSING] = 5};
    const change_t *first = a, *second = b;
    const pair_t *x = first->pair, *y = second->pair;
    if (first->series != second->series)
        return first->series < second->series ? -1 : 1;
    if (row_ran_on_host(x->after) != row_ran_on_host(y->after) && x->verdict != VERDICT_BROKEN &&
        y->verdict != VERDICT_BROKEN)
        return row_ran_on_host(x->after) ? 1 : -1;
    if (x->verdict != y->verdict)
        return ranks[x->verdict] - ranks[y->verdict];
    if (x->verdict == VERDICT_SLOWER && x->low != y->low)
        return x->low > y->low ? -1 : 1;
    if (x->verdict == VERDICT_FASTER && x->high != y->high)
        return x->high < y->high ? -1 : 1;
    return (x > y) - (x < y);
}

static bool stands_out(const pair_t *pair, bool of_runs, bool all)
{
    if (pair->verdict == VERDICT_BROKEN || !of_runs || pair->verdict == VERDICT_MISSING)
        return pair->verdict == VERDICT_BROKEN;
    return all || pair->verdict == VERDICT_SLOWER || pair->verdict == VERDICT_FASTER;
}

static void change_row(const pair_t *pair, text_table_t *text_table)
{
    table_cell(text_table, "%s", algorithm_label(pair->after));
    table_cell(text_table, "%s", format_size(pair->after->n).chars);
    outcome_cell(text_table, pair->before);
    outcome_cell(text_table, pair->after);
    table_number(text_table, 3, pair->ratio, "");
    if (isfinite(pair->high))
        table_cell(text_table, "%.3f to %.3f", pair->low, pair->high);
    else
        table_cell(text_table, "-");
    table_cell(text_table, "%s", verdict_names[pair->verdict]);
}

// The problems of a survey are too long for a column, and too many for a heading each.
static void list_problems(const change_t *changes, size_t count, document_t *document)
{
    text_t lines = {0};
    for (const change_t *change = changes; change < changes + count; change++) {
        const row_t *before = change->pair->before, *after = change->pair->after;
        const char *what = intern("%s, %s", algorithm_label(after), problem_name(after));
        if (isnan(change->pair->ratio))
            add_note(&lines, "%s: %s: %s %s", verdict_names[change->pair->verdict], what, after->status,
                     after->reason);
        else
            add_note(
                &lines, "%s, %.2fx the time (%.1f to %.1f us%s): %s", verdict_names[change->pair->verdict],
                change->pair->ratio, before->median_us, after->median_us,
                row_includes_host(before) || row_includes_host(after) ? ", the host's included" : "", what);
    }
    document_list(document, &lines);
    text_free(&lines);
}

static void list_changes(const change_t *changes, size_t count, document_t *document)
{
    text_table_t text_table = {.alignment = "lrrrrRl"};
    table_cells(&text_table, "algorithm|n|before (us)|after (us)|ratio|interval|verdict");
    size_t header = text_table.cells.length;
    text_t broken = {0};
    for (const change_t *change = changes; change < changes + count; change++) {
        const row_t *row = change->pair->after;
        if (change->pair->verdict == VERDICT_BROKEN)
            add_note(&broken, "%s at %s is broken: %s%s%s%s", algorithm_label(row), format_size(row->n).chars,
                     row->reason, *row->reason ? " (" : "", row->status, *row->reason ? ")" : "");
        else
            change_row(change->pair, &text_table);
    }
    document_list(document, &broken);
    if (text_table.cells.length > header)
        document_table(document, &text_table);
    text_free(&text_table.cells);
    text_free(&broken);
}

static void add_heading(const file_comparison_t *comparison, const matchup_t *matchup, const row_t *row,
                        const grouping_t *models, document_t *document)
{
    bool names_device = !comparison->of_runs || models->count > 1 || models->groups[0].count > 1;
    bool names_run = comparison->of_runs && comparison->matchup_count > 1 && !(names_device && row->run);
    document_heading(document, 3, "%s%s%s", matchup->after->is_survey ? "Cases" : task_name(row),
                     names_device ? intern(", on %s", device_label(row, models)) : "",
                     names_run ? intern(", in %s", matchup->after->label) : "");
}

// Keeps the most urgent cases that fit, and sorts them into their series. Returns how many that is.
static size_t choose_changes(change_t *changes, size_t count, size_t lines, bool in_survey)
{
    enum { LINES_FOR_SERIES = 3, LEAST_SHOWN = 3 };
    qsort(changes, count, sizeof *changes, compare_changes);
    grouping_t series = {.by = in_survey ? BY_DEVICE : BY_SERIES};
    size_t kept = 0;
    for (size_t used = 0; kept < count; kept++) {
        size_t known = series.count;
        changes[kept].series = grouping_add(&series, changes[kept].pair->after);
        used += (changes[kept].pair->verdict == VERDICT_BROKEN || in_survey ? 2 : 1) +
                (series.count - known) * LINES_FOR_SERIES;
        if (used > lines && kept >= LEAST_SHOWN)
            break;
    }
    grouping_free(&series);
    qsort(changes, kept, sizeof *changes, compare_changes);
    return kept;
}

size_t describe_changes(const file_comparison_t *comparison, bool all, size_t most_lines,
                        document_t *document)
{
    size_t left_out = 0;
    bool has_listed = false;
    for (const matchup_t *matchup = comparison->matchups;
         matchup < comparison->matchups + comparison->matchup_count; matchup++) {
        change_t *changes = allocate_zeroed(matchup->count, sizeof *changes);
        size_t count = 0;
        for (const pair_t *pair = matchup->pairs; pair < matchup->pairs + matchup->count; pair++)
            if (stands_out(pair, comparison->of_runs, all))
                changes[count++].pair = pair;
        size_t lines =
            most_lines == SIZE_MAX ? SIZE_MAX : most_lines - min_u64(most_lines, document_lines(document));
        size_t kept =
            has_listed && lines == 0 ? 0 : choose_changes(changes, count, lines, matchup->after->is_survey);
        grouping_t models = kept ? group_models(&matchup->after->rows) : (grouping_t){0};
        for (size_t first = 0, end = 0; first < kept; first = end) {
            while (end < kept && changes[end].series == changes[first].series)
                end++;
            add_heading(comparison, matchup, changes[first].pair->after, &models, document);
            (matchup->after->is_survey ? list_problems : list_changes)(changes + first, end - first,
                                                                       document);
            has_listed = true;
        }
        left_out += count - kept;
        grouping_free(&models);
        free(changes);
    }
    return left_out;
}

static void list_curve(group_t *curve, text_t *lines)
{
    const row_t *first = curve->rows[0];
    text_t line = {0};
    text_printf(&line, "%s: %s (%s), %s, at ", task_name(first), first->algorithm, first->backend,
                first->status);
    keep_fastest_by_size(curve);
    for (size_t i = 0; i < curve->count; i++)
        text_printf(&line, "%s%s", i ? ", " : "", format_size(curve->rows[i]->n).chars);
    add_note(lines, "%s", line.chars);
    text_free(&line);
}

// Whole algorithms or sizes go missing at a time, so each line has one algorithm of one series.
void describe_one_sided(const matchup_t *matchup, document_t *document)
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
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
        const side_t *own = kind < 2 ? matchup->before : matchup->after,
                     *other = kind < 2 ? matchup->after : matchup->before;
        text_t lines = {0};
        for (size_t i = 0; i < kinds[kind].count; i++)
            list_curve(&kinds[kind].groups[i], &lines);
        if (lines.length > 0)
            document_heading(document, 2, "In %s, with no %s in %s", own->label, kind % 2 ? "time" : "row",
                             other->label);
        document_list(document, &lines);
        text_free(&lines);
        grouping_free(&kinds[kind]);
    }
}
