#include "winners.h"

#include "base/base.h"
#include "verdict.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

bool times_tie(const row_t *faster, const row_t *slower, double margin)
{
    const double widest_tie = 1.25; // on a noisy machine, even a threefold gap may be unclear
    return slower->median_us <= widest_tie * faster->median_us &&
           judge_rows(faster, slower, margin).verdict != VERDICT_SLOWER;
}

grouping_t group_winners(const group_t *rows)
{
    grouping_t winners = group_rows(rows, BY_TASK | BY_SIZE, row_competes);
    for (size_t i = 0; i < winners.count; i++)
        sort_by_size_then_time(&winners.groups[i]);
    return winners;
}

bool winner_is_tied(const group_t *at_size, double margin)
{
    const row_t *winner = at_size->rows[0];
    for (size_t i = 1; i < at_size->count; i++)
        if (strcmp(at_size->rows[i]->algorithm, winner->algorithm) != 0)
            return times_tie(winner, at_size->rows[i], margin);
    return false;
}

void winner_cells(text_table_t *text_table, const row_t *row, bool tied)
{
    table_cell(text_table, "%s%s", row->algorithm, tied ? " (tie)" : "");
    table_cell(text_table, "%s", *row->wg ? row->wg : "-");
    table_number(text_table, 0, row->items == NO_COUNT ? NAN : (double)row->items, "");
    table_number(text_table, 2, row->median_us, host_mark(text_table, row));
    table_number(text_table, 1, row->bytes > 0 ? row_bandwidth(row) : NAN, "");
    table_number(text_table, 1, row->pct_of_ceiling, "%");
}

const char *algorithm_label(const row_t *row)
{
    row_t chosen = case_of(row);
    return intern("%s%s", row->algorithm, shape_words(&chosen));
}

void outcome_cell(text_table_t *text_table, const row_t *row)
{
    if (row && row_has_time(row))
        table_number(text_table, 2, row->median_us,
                     intern("%s%s", host_mark(text_table, row), row_defies_ceiling(row) ? "!" : ""));
    else
        table_cell(text_table, "%s", row ? row->status : "-");
}

// The sizes through which one name leads.
typedef struct {
    const char *name, *tied_with;
    size_t sizes, ties;
} lead_t;

static const named_row_t *first_row(const named_row_t *rows, const named_row_t *end, const char *name,
                                    bool same)
{
    for (; rows < end; rows++)
        if ((strcmp(rows->name, name) == 0) == same)
            return rows;
    return NULL;
}

static void close_lead(const lead_t *lead, text_t *text)
{
    if (lead->ties > 0 && lead->ties == lead->sizes)
        text_printf(text, " (a tie with %s)", lead->tied_with);
    else if (lead->ties > 0)
        text_printf(text, " (a tie at %zu of %zu sizes)", lead->ties, lead->sizes);
}

const char *name_leaders(const named_row_t *rows, size_t count, double margin)
{
    enum { MOST_CHANGES = 8 };
    text_map_t last_places = {0};
    for (size_t i = 0; i < count; i++)
        text_map_add(&last_places, rows[i].name)->value = i;
    lead_t lead = {0};
    text_t text = {0};
    size_t changes = 0;
    for (const named_row_t *first = rows, *end = rows; first < rows + count; first = end) {
        while (end < rows + count && end->row->n == first->row->n)
            end++;
        const named_row_t *own = lead.name ? first_row(first, end, lead.name, true) : NULL;
        bool retired = lead.name && rows + text_map_add(&last_places, lead.name)->value < first;
        if (!lead.name || retired || (own && !times_tie(first->row, own->row, margin))) {
            close_lead(&lead, &text);
            if (++changes > MOST_CHANGES)
                break;
            text_printf(&text, "%s%s from %s", lead.name ? ", " : "", first->name,
                        format_size(first->row->n).chars);
            if (retired)
                text_printf(&text, " (where %s did not run)", lead.name);
            lead = (lead_t){.name = first->name};
            own = first;
        }
        const named_row_t *other = own ? first_row(first, end, lead.name, false) : NULL;
        lead.sizes += own != NULL;
        if (other && times_tie(own->row, other->row, margin)) {
            lead.tied_with = other->name;
            lead.ties++;
        }
    }
    if (changes > MOST_CHANGES)
        text_add(&text, ", and so on");
    else
        close_lead(&lead, &text);
    text_map_free(&last_places);
    return intern_text(&text);
}

const char *name_winning_algorithms(const group_t *series, double margin)
{
    named_row_t *rows = allocate_zeroed(series->count, sizeof *rows);
    size_t count = 0;
    for (size_t i = 0; i < series->count; i++)
        if (row_competes(series->rows[i]))
            rows[count++] = (named_row_t){series->rows[i], series->rows[i]->algorithm};
    qsort(rows, count, sizeof *rows, compare_size_then_time); // each starts with its row
    const char *leaders = count ? name_leaders(rows, count, margin) : "none";
    free(rows);
    return leaders;
}
