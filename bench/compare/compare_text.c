// A comparison for people: one screen with what matters most, or every table.
#include "compare_text.h"

#include "base/base.h"
#include "remarks.h"
#include "spread.h"
#include <string.h>

enum { SCREEN_LINES = 36, MARKDOWN_LINES = 120, MOST_HEADLINES = 3, MOST_NOTES = 3 };

static void describe_notes(const text_t *notes, size_t most, document_t *document)
{
    text_t shown = {0};
    size_t count = 0;
    for (const char *line = text_chars(notes); *line; line = strchr(line, '\n') + 1)
        if (++count <= most)
            text_append(&shown, line, strcspn(line, "\n") + 1);
    if (count > most)
        add_note(&shown, "--all has %zu more.", count - most);
    if (count > 0)
        document_heading(document, 2, "Take note");
    document_list(document, &shown);
    text_free(&shown);
}

// Between devices, the best algorithms. A survey has no sizes to go by, so there it is each side's spread.
static void describe_sides(const file_comparison_t *comparison, size_t most, document_t *document)
{
    for (size_t i = 0; i < min_u64(comparison->side_count, most) && !comparison->of_runs; i++)
        if (comparison->sides[i].is_survey)
            add_spread(&comparison->sides[i].rows, comparison->sides[i].label, document);
    if (!comparison->of_runs && !comparison->sides[0].is_survey)
        describe_best_at_largest(comparison, document);
}

static void describe_fully(const file_comparison_t *comparison, bool all, document_t *document)
{
    for (size_t i = 0; i < comparison->matchup_count; i++)
        describe_headline(comparison, &comparison->matchups[i], document);
    describe_notes(&comparison->notes, SIZE_MAX, document);
    describe_changes(comparison, all, SIZE_MAX, document);
    if (!comparison->of_runs) {
        if (comparison->sides[0].is_survey)
            describe_sides(comparison, SIZE_MAX, document);
        describe_best_by_size(comparison, document);
        describe_side_by_side(comparison, document);
    }
    for (size_t i = 0; i < comparison->matchup_count; i++)
        describe_one_sided(&comparison->matchups[i], document);
}

static void describe_briefly(const file_comparison_t *comparison, size_t most_lines, document_t *document)
{
    enum { CLOSING_LINES = 4 };
    size_t shown = document->style == STYLE_PLAIN ? MOST_HEADLINES : 4 * MOST_HEADLINES;
    shown = min_u64(shown, comparison->matchup_count);
    for (size_t i = 0; i < shown; i++)
        describe_headline(comparison, &comparison->matchups[i], document);
    describe_sides(comparison, MOST_HEADLINES + 1, document);
    describe_notes(&comparison->notes, MOST_NOTES, document);
    size_t left_out = describe_changes(comparison, false, most_lines - CLOSING_LINES, document);
    text_t more = {0};
    if (shown < comparison->matchup_count)
        text_printf(&more, "%zu more %s, ", comparison->matchup_count - shown,
                    comparison->of_runs ? "runs" : "devices");
    if (left_out > 0)
        text_printf(&more, "%zu more cases that changed, ", left_out);
    document_paragraph(document,
                       "--all adds %s%severy %s. To narrow it, give --device, --primitive, --algorithm, "
                       "--type, --op or --size.",
                       text_chars(&more), more.length ? "and " : "",
                       comparison->of_runs ? "other case" : "size and case");
    text_free(&more);
}

void comparison_describe(const file_comparison_t *comparison, bool all, document_t *document)
{
    enum { MOST_TO_TRY = 20000 };
    size_t most_lines = document->style == STYLE_PLAIN ? SCREEN_LINES : MARKDOWN_LINES;
    bool tries_all = all || comparison->collection->table.count <= MOST_TO_TRY;
    if (tries_all)
        describe_fully(comparison, all, document);
    if (!tries_all || (!all && document_lines(document) > most_lines)) {
        text_clear(&document->text);
        describe_briefly(comparison, most_lines, document);
    }
}

void comparison_answer(const file_comparison_t *comparison, document_t *document)
{
    size_t shown = min_u64(comparison->matchup_count, MOST_HEADLINES + 1);
    text_t lines = {0};
    for (size_t i = 0; i < shown; i++)
        state_headline(comparison, &comparison->matchups[i], &lines);
    if (shown < comparison->matchup_count)
        add_note(&lines, "bench-run compare --all has %zu more.", comparison->matchup_count - shown);
    document_heading(document, 2, comparison->of_runs ? "What changed" : "Which device is faster");
    document_list(document, &lines);
    for (size_t i = 0; i < shown; i++)
        describe_headline(comparison, &comparison->matchups[i], document);
    text_free(&lines);
}

void comparison_details(const file_comparison_t *comparison, document_t *document)
{
    describe_sides(comparison, 0, document); // the page has the spreads
    size_t left_out = describe_changes(comparison, false, document_lines(document) + SCREEN_LINES, document);
    if (left_out > 0)
        document_paragraph(document, "bench-run compare --all has %zu more cases that changed.", left_out);
    text_t notes = {0};
    for (size_t i = 0; i < min_u64(comparison->matchup_count, MOST_HEADLINES + 1); i++)
        note_methods(&comparison->matchups[i], comparison->of_runs, &notes);
    document_list(document, &notes);
    text_free(&notes);
}
