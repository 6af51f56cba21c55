#include "remarks.h"

#include "base/base.h"
#include "results/columns.h"
#include "verdict.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_VALUES = 6 };

typedef struct {
    const char *column, *name;
    bool only_in_runs; // devices differ in these as a matter of course
    const char *remark;
} method_t;

static const method_t methods[] = {
    {"cache", "cache mode", false, "; cases match only where it is the same"},
    {"input", "input", false, "; cases match only where it is the same, or is not stated beside random"},
    {"in_place", "in-place setting", false, "; cases match only where it is the same"},
    {"offset", "offset", false, "; cases match only where it is the same"},
    {"scanbench_version", "scanbench version", false, ""},
    {"device_id", "card", true, ""},
    {"driver", "driver", true, ""},
    {"cub_version", "CUB version", true, ""},
    {"seed", "seed", true, ""},
};

static int compare_texts(const void *a, const void *b)
{
    return strcmp(((const text_t *)a)->chars, ((const text_t *)b)->chars);
}

const char *list_values(const group_t *rows, const char *name)
{
    const column_t *column = find_column(name);
    const row_t *examples[MOST_VALUES];
    text_t values[MOST_VALUES] = {{0}}, list = {0};
    size_t count = 0;
    for (size_t i = 0; i < rows->count && count < MOST_VALUES; i++) {
        size_t known = 0;
        while (known < count && !same_cell(examples[known], rows->rows[i], column))
            known++;
        if (known == count) {
            examples[count] = rows->rows[i];
            text_clear(&values[count]);
            append_cell(&values[count++], rows->rows[i], column);
        }
    }
    qsort(values, count, sizeof *values, compare_texts);
    for (size_t i = 0; i < count; i++) {
        if (values[i].length > 0)
            text_printf(&list, "%s%.100s", list.length ? " and " : "", values[i].chars);
        text_free(&values[i]);
    }
    return intern_text(&list);
}

static bool is_imported(const row_t *row)
{
    return strcmp(row->status, "unverified") == 0;
}

static bool was_throttled(const row_t *row)
{
    return *row->throttling && strcmp(row->throttling, "none") != 0;
}

static bool has_other_warning(const row_t *row)
{
    return *row->warning && !row_defies_ceiling(row);
}

static bool is_by_wall_clock(const row_t *row)
{
    return strcmp(row->timer, "wall") == 0;
}

static bool lacks_interval(const row_t *row)
{
    return (isnan(row->ci_low_us) || isnan(row->ci_high_us)) && row_has_time(row);
}

static bool is_noisy(const row_t *row)
{
    return row->ci_high_us > 1.2 * row->ci_low_us && !row_ran_on_host(row);
}

void note_caveats(const group_t *rows, const char *label, text_t *notes)
{
    static const struct {
        row_kind_t test;
        const char *words;
        double least_share; // of the rows, below which it is not worth saying
    } caveats[] = {
        {is_imported, "are imported: nothing checked their results, and their times are means", 0},
        {has_other_warning, "have a warning, in the column of that name", 0},
        {was_throttled, "ran while the card was throttled", 0},
        {is_by_wall_clock, "were timed by the wall clock, since the device's timer disagreed with it", 0},
        {lacks_interval, "have no interval, so 5% either way is assumed", 0},
        {is_noisy, "have an interval over 20% wide; a quiet machine or a longer --sample-time narrows it",
         0.25},
    };
    for (size_t i = 0; i < COUNT_OF(caveats); i++) {
        size_t count = count_rows(rows, caveats[i].test);
        if ((double)count > caveats[i].least_share * (double)rows->count)
            add_note(notes, "In %s, %zu of %zu cases %s.", label, count, rows->count, caveats[i].words);
    }
}

void note_methods(const matchup_t *matchup, bool of_runs, text_t *notes)
{
    for (const method_t *method = methods; method < methods + COUNT_OF(methods); method++) {
        if (method->only_in_runs && !of_runs)
            continue;
        const char *before = list_values(&matchup->before->rows, method->column);
        const char *after = list_values(&matchup->after->rows, method->column);
        bool matters_if_unstated = has_word("cache input", method->column);
        if (strcmp(before, after) != 0 && (matters_if_unstated || (*before && *after)))
            add_note(notes, "The %s differs: %s in %s, and %s in %s%s.", method->name,
                     *before ? before : "not stated", matchup->before->label, *after ? after : "not stated",
                     matchup->after->label, method->remark);
    }
}

typedef struct {
    size_t shared, slower, faster;
    double log_ratios;
} standing_t;

static bool can_rank(const row_t *row)
{
    return *row->device_id && row_has_time(row) && !is_imported(row) && !row_ran_on_host(row) &&
           !row_defies_ceiling(row);
}

// Judges each time of one case against the median of the others.
static void rank_case(group_t *times, const grouping_t *cards, double margin, standing_t *standings)
{
    sort_by_size_then_time(times);
    for (size_t i = 0; i < times->count && times->count > 1; i++) {
        size_t middle = (times->count - 2) / 2;
        const row_t *own = times->rows[i], *other = times->rows[middle + (middle >= i)];
        if (rows_match(own, other, BY_CARD))
            continue;
        pair_t pair = judge_rows(other, own, margin);
        standing_t *standing = &standings[grouping_find(cards, own) - cards->groups];
        standing->shared++;
        standing->slower += pair.verdict == VERDICT_SLOWER;
        standing->faster += pair.verdict == VERDICT_FASTER;
        standing->log_ratios += log(pair.ratio);
    }
}

void note_slow_cards(const table_t *table, double margin, text_t *notes)
{
    grouping_t cards = {.by = BY_MODEL | BY_CARD}, models = {.by = BY_MODEL};
    const row_t *previous = NULL;
    for (const row_t *row = table->rows; row < table->rows + table->count; row++) {
        if ((previous && rows_match(previous, row, cards.by)) || !can_rank(row))
            continue;
        grouping_add(&cards, row);
        grouping_add(&models, row);
        previous = row;
    }
    standing_t *standings = allocate_zeroed(cards.count, sizeof *standings);
    if (cards.count > models.count) {
        grouping_t cases = group_table(table, BY_CASE & ~BY_CARD, can_rank);
        for (size_t i = 0; i < cases.count; i++)
            rank_case(&cases.groups[i], &cards, margin, standings);
        grouping_free(&cases);
    }
    for (size_t i = 0; i < cards.count; i++) {
        // Slow memory shows only at the larger sizes, so a tenth of the cases is enough, if few say
        // otherwise.
        const standing_t *card = &standings[i];
        if (10 * card->slower >= card->shared && card->slower > 4 * card->faster)
            add_note(
                notes,
                "The card %s is slower than the others of its model, %s, in %zu of %zu cases; over all of "
                "them it takes %.3f times as long.",
                cards.groups[i].rows[0]->device_id, cards.groups[i].rows[0]->device, card->slower,
                card->shared, exp(card->log_ratios / (double)card->shared));
    }
    free(standings);
    grouping_free(&cards);
    grouping_free(&models);
}
