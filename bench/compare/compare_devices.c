// The tables that set devices side by side.
#include "compare_text.h"

#include "base/base.h"
#include "winners.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

void say_what_is_left_out(document_t *document, size_t shown, size_t count)
{
    if (count > shown)
        document_paragraph(document, "And %zu more, which --all or --format csv lists.", count - shown);
}

// Each task and size, with the fastest row first.
static grouping_t group_winners(const group_t *rows)
{
    grouping_t winners = {.by = BY_TASK | BY_SIZE};
    for (size_t i = 0; i < rows->count; i++)
        if (row_competes(rows->rows[i]))
            grouping_add(&winners, rows->rows[i]);
    for (size_t i = 0; i < winners.count; i++)
        sort_by_size_then_time(&winners.groups[i]);
    return winners;
}

double best_against_best(const matchup_t *matchup)
{
    grouping_t before = group_winners(&matchup->before->rows), after = group_winners(&matchup->after->rows);
    double log_ratios = 0;
    size_t count = 0;
    for (const group_t *own = after.groups; own < after.groups + after.count; own++) {
        const group_t *other = grouping_find(&before, own->rows[0]);
        log_ratios += other ? log(own->rows[0]->median_us / other->rows[0]->median_us) : 0;
        count += other != NULL;
    }
    grouping_free(&before);
    grouping_free(&after);
    return count ? exp(log_ratios / (double)count) : NAN;
}

// One device's rows for one task.
typedef struct {
    size_t task;
    const side_t *side;
    group_t rows;
} part_t;

static int compare_parts(const void *a, const void *b)
{
    const part_t *x = a, *y = b;
    return x->task != y->task ? (x->task < y->task ? -1 : 1) : (x->side > y->side) - (x->side < y->side);
}

static int compare_named_rows(const void *a, const void *b)
{
    return compare_size_then_time(&((const named_row_t *)a)->row, &((const named_row_t *)b)->row);
}

static void tabulate_winners(const named_row_t *winners, size_t count, document_t *document)
{
    layout_t layout = {.alignment = "rllrrrrrr"};
    layout_cells(&layout, "n|device|best|" WINNER_HEADINGS "|time ratio");
    const row_t *fastest = NULL;
    for (const named_row_t *winner = winners; winner < winners + count; winner++) {
        fastest = fastest && fastest->n == winner->row->n ? fastest : winner->row;
        layout_cell(&layout, "%s", fastest == winner->row ? format_size(fastest->n).chars : "");
        layout_cell(&layout, "%s", winner->name);
        winner_cells(&layout, winner->row);
        layout_number(&layout, 2, winner->row->median_us / fastest->median_us, "");
    }
    document_table(document, &layout);
}

static void describe_winners(part_t *parts, size_t count, double margin, document_t *document)
{
    text_t text = {0};
    describe_task(parts[0].rows.rows[0], &text);
    document_heading(document, 2, "Best by size: %s", text.chars);
    text_clear(&text);
    named_row_t *winners = NULL;
    size_t winner_count = 0, capacity = 0;
    for (part_t *part = parts; part < parts + count; part++) {
        text_add(&text, "Winner on ");
        text_append_printable(&text, part->side->label.chars);
        text_add(&text, ": ");
        describe_winning_algorithms(&part->rows, margin, &text);
        text_add(&text, "\n");
        keep_fastest_by_size(&part->rows);
        for (size_t i = 0; i < part->rows.count; i++) {
            winners = grow(winners, winner_count, &capacity, sizeof *winners);
            winners[winner_count++] = (named_row_t){part->rows.rows[i], part->side->label.chars};
        }
    }
    if (winners && count > 1) {
        qsort(winners, winner_count, sizeof *winners, compare_named_rows);
        text_t leaders = {0};
        describe_leaders(winners, winner_count, margin, &leaders);
        add_note(&text, "Fastest device: %s", leaders.chars);
        text_free(&leaders);
    }
    tabulate_winners(winners, winner_count, document);
    document_list(document, &text);
    text_free(&text);
    free(winners);
}

void describe_best_by_size(const file_comparison_t *comparison, document_t *document)
{
    grouping_t tasks = {.by = BY_TASK};
    part_t *parts = NULL;
    size_t count = 0, capacity = 0;
    for (const side_t *side = comparison->sides; side < comparison->sides + comparison->side_count; side++) {
        grouping_t all_series = {.by = BY_TASK};
        for (size_t i = 0; i < side->rows.count; i++)
            if (row_competes(side->rows.rows[i]))
                grouping_add(&all_series, side->rows.rows[i]);
        for (group_t *series = all_series.groups; series < all_series.groups + all_series.count; series++) {
            parts = grow(parts, count, &capacity, sizeof *parts);
            parts[count++] = (part_t){grouping_add(&tasks, series->rows[0]), side, *series};
            series->rows = NULL;
        }
        grouping_free(&all_series);
    }
    grouping_free(&tasks);
    if (!parts)
        return;
    qsort(parts, count, sizeof *parts, compare_parts);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && parts[end].task == parts[first].task)
            end++;
        describe_winners(parts + first, end - first, comparison->margin, document);
    }
    for (size_t i = 0; i < count; i++)
        free(parts[i].rows.rows);
    free(parts);
}

enum { MOST_COLUMNS = 16 };

typedef struct {
    size_t count; // of sides
    grouping_t cases;
    const row_t **rows; // for each case, a row or NULL for each side
    size_t capacity;
} matrix_t;

static void fill_matrix(const file_comparison_t *comparison, matrix_t *matrix)
{
    for (size_t side = 0; side < matrix->count; side++) {
        const group_t *rows = &comparison->sides[side].rows;
        for (size_t i = 0; i < rows->count; i++) {
            size_t known = matrix->cases.count, number = grouping_add(&matrix->cases, rows->rows[i]);
            matrix->rows =
                grow(matrix->rows, number, &matrix->capacity, matrix->count * sizeof(const row_t *));
            if (number == known)
                memset(&matrix->rows[number * matrix->count], 0, matrix->count * sizeof(const row_t *));
            matrix->rows[number * matrix->count + side] = rows->rows[i];
        }
    }
}

static size_t count_times(const matrix_t *matrix, size_t number)
{
    size_t times = 0;
    for (size_t side = 0; side < matrix->count; side++) {
        const row_t *row = matrix->rows[number * matrix->count + side];
        times += row && row_has_time(row);
    }
    return times;
}

// Where not all are shown, the largest size that the most devices ran says the most.
static uint64_t choose_size(const matrix_t *matrix, size_t *matched)
{
    uint64_t n = 0;
    size_t most = 0;
    for (size_t i = 0; i < matrix->cases.count; i++) {
        size_t times = count_times(matrix, i);
        const row_t *row = matrix->cases.groups[i].rows[0];
        *matched += times > 1;
        if (!row_is_baseline(row) && !row_is_reference(row) && strcmp(row->algorithm, "tuned") != 0)
            times *= 2; // the whole ladder ran here
        if (count_times(matrix, i) > 1 && (times > most || (times == most && row->n > n))) {
            most = times;
            n = row->n;
        }
    }
    return n;
}

static size_t tabulate_matrix(const matrix_t *matrix, const uint64_t *only_size, document_t *document)
{
    char alignment[MOST_COLUMNS + 4] = "llr";
    memset(alignment + 3, 'r', matrix->count);
    layout_t layout = {.alignment = alignment};
    layout_cells(&layout, CASE_HEADINGS);
    for (size_t side = 0; side < matrix->count; side++)
        layout_cell(&layout, "%c (us)", (int)('A' + side));
    size_t shown = 0;
    for (size_t i = 0; i < matrix->cases.count && (!only_size || shown < 2 * (size_t)MOST_LISTED); i++) {
        if (count_times(matrix, i) < 2 || (only_size && matrix->cases.groups[i].rows[0]->n != *only_size))
            continue;
        case_cells(&layout, matrix->cases.groups[i].rows[0]);
        for (size_t side = 0; side < matrix->count; side++)
            outcome_cell(&layout, matrix->rows[i * matrix->count + side]);
        shown++;
    }
    document_table(document, &layout);
    return shown;
}

void describe_side_by_side(const file_comparison_t *comparison, bool all, document_t *document)
{
    matrix_t matrix = {.count = min_u64(comparison->side_count, MOST_COLUMNS),
                       .cases = {.by = BY_CASE & ~BY_DEVICE}};
    matrix.rows = grow(NULL, 0, &matrix.capacity, matrix.count * sizeof(const row_t *));
    fill_matrix(comparison, &matrix);
    size_t matched = 0;
    uint64_t n = choose_size(&matrix, &matched);
    if (matched > 0) {
        document_heading(document, 2, "Matched cases");
        text_t legend = {0};
        for (size_t side = 0; side < matrix.count; side++)
            add_note(&legend, "%c: %s", (int)('A' + side), comparison->sides[side].label.chars);
        if (comparison->side_count > matrix.count)
            add_note(&legend, "%zu more devices are in --format csv", comparison->side_count - matrix.count);
        document_list(document, &legend);
        text_free(&legend);
        bool fits = all || matched <= 2 * (size_t)MOST_LISTED;
        say_what_is_left_out(document, tabulate_matrix(&matrix, fits ? NULL : &n, document), matched);
    }
    grouping_free(&matrix.cases);
    free(matrix.rows);
}
