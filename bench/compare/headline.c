// The figures that sum up one side against another. Most sizes of a sweep are small, and their times are
// those of a launch, so one mean over all sizes would say little about large arrays.
#include "compare_text.h"

#include "base/base.h"
#include "winners.h"
#include <math.h>

enum { LARGE, MIDDLE, SMALL, SIZE_CLASSES };
static const char *const class_names[] = {"bandwidth-bound, from 64 MiB", "in between",
                                          "launch-bound, up to 1 MiB"};

static size_t class_of(const row_t *row)
{
    return row->bytes >= 64 * MIB ? LARGE : row->bytes > MIB ? MIDDLE : SMALL;
}

typedef struct {
    double log_ratios;
    size_t count;
    const row_t *with_host; // one whose time includes the host's, if any does
} mean_t;

typedef struct {
    mean_t cases, winners;
    tally_t tally;
} size_class_t;

static void add_ratio(mean_t *mean, const row_t *before, const row_t *after)
{
    mean->log_ratios += log(after->median_us / before->median_us);
    mean->count++;
    mean->with_host = row_includes_host(before) ? before : row_includes_host(after) ? after : mean->with_host;
}

static void add_winners(const matchup_t *matchup, size_class_t *classes)
{
    const grouping_t *winners = &matchup->after->winners;
    for (const group_t *own = winners->groups; own < winners->groups + winners->count; own++) {
        const group_t *other = grouping_find(&matchup->before->winners, own->rows[0]);
        if (other)
            add_ratio(&classes[class_of(own->rows[0])].winners, other->rows[0], own->rows[0]);
    }
}

// As "1.32x faster"; NULL for a tie.
static const char *speed_of(mean_t mean, const char *mark, double margin)
{
    double change = mean.count ? mean.log_ratios / (double)mean.count : 0, times = exp(fabs(change));
    return times <= 1 + margin ? NULL
                               : intern("%.*fx%s %s", times < 10 ? 2 : times < 100, times, mark,
                                        change < 0 ? "faster" : "slower");
}

static void speed_cell(text_table_t *text_table, mean_t mean, double margin)
{
    const char *mark = host_mark(text_table, mean.with_host), *speed = speed_of(mean, mark, margin);
    table_cell(text_table, "%s%s", speed ? speed : mean.count ? "a tie" : "-", speed ? "" : mark);
}

static void tabulate(const file_comparison_t *comparison, const size_class_t *classes, document_t *document)
{
    text_table_t text_table = {.alignment = comparison->of_runs ? "lrrrrr" : "lrrRR"};
    table_cells(&text_table, comparison->of_runs ? "sizes|on average|faster|same|unclear|slower"
                                                 : "sizes|best to best|case by case|faster|slower");
    size_t header = text_table.cells.length;
    for (size_t i = 0; i < SIZE_CLASSES; i++) {
        if (classes[i].tally.cases + classes[i].winners.count == 0)
            continue;
        table_cell(&text_table, "%s", class_names[i]);
        if (!comparison->of_runs)
            speed_cell(&text_table, classes[i].winners, comparison->margin);
        speed_cell(&text_table, classes[i].cases, comparison->margin);
        for (verdict_t verdict = VERDICT_FASTER; verdict <= VERDICT_SLOWER; verdict++)
            if (comparison->of_runs || verdict == VERDICT_FASTER || verdict == VERDICT_SLOWER)
                table_cell(&text_table, "%zu", classes[i].tally.verdicts[verdict]);
    }
    if (text_table.cells.length > header)
        document_table(document, &text_table);
    text_free(&text_table.cells);
}

static void add_count(text_t *text, size_t count, const char *words)
{
    if (count > 0)
        text_printf(text, "%s%zu %s", text->length ? ", " : "", count, words);
}

static tally_t sort_into_classes(const file_comparison_t *comparison, const matchup_t *matchup,
                                 size_class_t *classes)
{
    tally_t tally = {0};
    for (const pair_t *pair = matchup->pairs; pair < matchup->pairs + matchup->count; pair++) {
        tally_pair(&tally, pair);
        // The host loops time the machine, and an empty launch has no size.
        if (isnan(pair->ratio) || row_ran_on_host(pair->after) || pair->after->bytes == 0)
            continue;
        size_class_t *class = &classes[class_of(pair->after)];
        tally_pair(&class->tally, pair);
        if (row_competes(pair->before) && row_competes(pair->after))
            add_ratio(&class->cases, pair->before, pair->after);
    }
    if (!comparison->of_runs)
        add_winners(matchup, classes);
    return tally;
}

static void state_changes(const matchup_t *matchup, const tally_t *tally, text_t *lines)
{
    text_t counts = {0};
    add_count(&counts, tally->verdicts[VERDICT_BROKEN], "broken");
    for (verdict_t verdict = VERDICT_SLOWER + 1; verdict-- > VERDICT_FASTER;)
        add_count(&counts, tally->verdicts[verdict], verdict_names[verdict]);
    add_note(lines, "Cases of %s against %s: %s.", matchup->after->label, matchup->before->label,
             text_chars(&counts));
    text_free(&counts);
    const pair_t *slowest = NULL, *fastest = NULL; // the surest of each
    for (const pair_t *pair = matchup->pairs; pair < matchup->pairs + matchup->count; pair++) {
        if (pair->verdict == VERDICT_SLOWER && !row_is_baseline(pair->after) &&
            (!slowest || pair->low > slowest->low))
            slowest = pair;
        if (pair->verdict == VERDICT_FASTER && !row_is_baseline(pair->after) &&
            (!fastest || pair->high < fastest->high))
            fastest = pair;
    }
    const pair_t *most = slowest ? slowest : fastest;
    if (most)
        add_note(lines, "%s takes %.2f times as long as before%s, for %s.", algorithm_label(most->after),
                 most->ratio,
                 row_includes_host(most->before) || row_includes_host(most->after)
                     ? ", the host's time included"
                     : "",
                 problem_name(most->after));
}

void state_headline(const file_comparison_t *comparison, const matchup_t *matchup, text_t *lines)
{
    size_class_t classes[SIZE_CLASSES] = {0};
    tally_t tally = sort_into_classes(comparison, matchup, classes);
    if (comparison->of_runs)
        state_changes(matchup, &tally, lines);
    for (size_t i = 0; i < SIZE_CLASSES && !comparison->of_runs; i++) {
        if (classes[i].winners.count == 0)
            continue;
        const char *speed = speed_of(classes[i].winners, "", comparison->margin);
        add_note(lines, "%s %s %s on %s arrays%s.", matchup->after->label,
                 speed ? intern("is %s than", speed) : "ties with", matchup->before->label,
                 (const char *[]){"large", "middling", "small"}[i],
                 classes[i].winners.with_host ? ", the host's time included" : "");
        break;
    }
}

void describe_headline(const file_comparison_t *comparison, const matchup_t *matchup, document_t *document)
{
    size_class_t classes[SIZE_CLASSES] = {0};
    tally_t tally = sort_into_classes(comparison, matchup, classes);
    text_t rest = {0};
    grouping_t models = comparison->of_runs ? group_models(&matchup->after->rows) : (grouping_t){0};
    bool has_one_device = models.count == 1 && models.groups[0].count == 1;
    document_heading(document, 2 + (document->style == STYLE_HTML), "%s against %s%s", matchup->after->label,
                     matchup->before->label,
                     has_one_device ? intern(", on %s", device_label(matchup->after->rows.rows[0], &models))
                                    : "");
    tabulate(comparison, classes, document);
    add_count(&rest, tally.verdicts[VERDICT_BROKEN], "broken");
    if (comparison->of_runs) {
        add_count(&rest, tally.gone, "gone");
        add_count(&rest, tally.added, "new");
    } else {
        add_count(&rest, tally.gone + tally.added, "on one side only");
    }
    add_count(&rest, tally.untimed, "untimed");
    if (rest.length > 0) {
        bool follows_table =
            document->style == STYLE_PLAIN && ends_with_any_case(document->text.chars, "\n\n");
        document->text.length -= follows_table;
        document_paragraph(document, "%sOf %zu cases: %s.", document->style == STYLE_PLAIN ? "  " : "",
                           tally.cases, rest.chars);
    }
    grouping_free(&models);
    text_free(&rest);
}
