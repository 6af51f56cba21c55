#include "standings.h"

#include "base/base.h"
#include "compare/winners.h"
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ALGORITHMS = 40, MOST_IN_NAME = 24 };

// Where the shapes go, in order of preference. The last leaves out those that algorithms choose for
// themselves.
typedef enum { SHAPES_BESIDE, SHAPES_BELOW, CHOSEN_SHAPES_BELOW } shape_place_t;

typedef struct {
    grouping_t curves;  // each algorithm's best row at each size
    grouping_t winners; // from group_winners
    group_t ceiling;
    const char *names[MOST_ALGORITHMS];
    size_t shown; // of the curves
} standings_t;

static const row_t *row_at(const group_t *curve, uint64_t n)
{
    for (size_t i = 0; i < curve->count; i++)
        if (curve->rows[i]->n == n)
            return curve->rows[i];
    return NULL;
}

static grouping_t group_curves(const group_t *series)
{
    grouping_t curves = group_rows(series, BY_ALGORITHM, NULL);
    for (size_t i = 0; i < curves.count; i++)
        keep_fastest_by_size(&curves.groups[i]);
    return curves;
}

static const char *mark_of(const standings_t *standings, const row_t *row)
{
    if (row_defies_ceiling(row))
        return "!";
    const group_t *at_size =
        row_competes(row) && standings->curves.count > 1 ? grouping_find(&standings->winners, row) : NULL;
    if (!at_size || !times_tie(at_size->rows[0], row, USUAL_MARGIN))
        return "";
    return row != at_size->rows[0] || winner_is_tied(at_size, USUAL_MARGIN) ? "=" : "*";
}

static int decimals_for(double value)
{
    return value < 9.995 ? 2 : value < 99.95;
}

static void time_cell(const standings_t *standings, const row_t *row, text_table_t *text_table)
{
    if (row && row_has_time(row))
        table_cell(text_table, "%s%.*f%s", mark_of(standings, row), decimals_for(row->median_us),
                   row->median_us, host_mark(text_table, row));
    else if (row && row_was_skipped(row))
        table_cell(text_table, "skip");
    else
        table_cell(text_table, "%s", row && row_is_problem(row) ? row->status : "-");
}

static const char *shape_of(const row_t *row, shape_place_t place)
{
    if (!row || !row_has_time(row) || row_is_baseline(row) ||
        !*(place == CHOSEN_SHAPES_BELOW ? case_of(row).wg : row->wg))
        return "";
    return intern(row->items == NO_COUNT ? "%.16s" : "%.16s/%" PRIu64, row->wg, row->items);
}

static void curve_lines(const standings_t *standings, const group_t *curve, const char *name,
                        const group_t *sizes, shape_place_t place, text_table_t *text_table)
{
    bool has_row = false, has_shape = false;
    for (size_t i = 0; i < sizes->count; i++) {
        const row_t *row = row_at(curve, sizes->rows[i]->n);
        has_row |= row != NULL;
        has_shape |= *shape_of(row, place) != '\0';
    }
    if (!has_row)
        return;
    table_cell(text_table, "%s", name);
    for (size_t i = 0; i < sizes->count; i++) {
        const row_t *row = row_at(curve, sizes->rows[i]->n);
        time_cell(standings, row, text_table);
        if (place == SHAPES_BESIDE)
            table_cell(text_table, "%s", shape_of(row, place));
    }
    for (size_t i = 0; i <= sizes->count && has_shape && place != SHAPES_BESIDE; i++)
        table_cell(text_table, "%s", i ? shape_of(row_at(curve, sizes->rows[i - 1]->n), place) : "");
}

typedef enum { BANDWIDTH, OF_CEILING, SPEEDUP } figure_t;

// `sizes` has each size's best row. `reference` is for SPEEDUP.
static void figure_line(const group_t *sizes, figure_t figure, const char *reference, shape_place_t place,
                        text_table_t *text_table)
{
    size_t start = text_table->cells.length;
    bool has_figure = false;
    if (figure == OF_CEILING)
        table_cell(text_table, "of %s ceiling", ceiling_name(sizes->rows[0]));
    else
        table_cell(text_table, figure == SPEEDUP ? "vs %s" : "fastest: GB/s", reference);
    for (size_t i = 0; i < sizes->count; i++) {
        const row_t *row = sizes->rows[i];
        const double values[] = {row_bandwidth(row), row->pct_of_ceiling,
                                 strcmp(row->reference, reference) ? NAN : row->speedup_vs_reference};
        double value = row_competes(row) ? values[figure] : NAN;
        table_number(text_table, figure == OF_CEILING ? 0 : decimals_for(value), value,
                     intern("%s%s", (const char *[]){"", "%", "x"}[figure], host_mark(text_table, row)));
        if (place == SHAPES_BESIDE)
            table_cell(text_table, "%s", "");
        has_figure |= isfinite(value);
    }
    if (!has_figure)
        text_table->cells.chars[text_table->cells.length = start] = '\0';
}

static text_table_t lay_out(const standings_t *standings, const group_t *sizes, shape_place_t place)
{
    text_table_t text_table = {0};
    text_t alignment = {0};
    text_add(&alignment, "l");
    table_cell(&text_table, "n");
    const char *reference = "";
    for (size_t i = 0; i < sizes->count; i++) {
        text_add(&alignment, place == SHAPES_BESIDE ? "rl" : "r");
        table_cell(&text_table, "%s", format_size(sizes->rows[i]->n).chars);
        if (place == SHAPES_BESIDE)
            table_cell(&text_table, "%s", "");
        reference = *sizes->rows[i]->reference ? sizes->rows[i]->reference : reference;
    }
    text_table.alignment = intern_text(&alignment);
    for (size_t i = 0; i < standings->shown; i++)
        curve_lines(standings, &standings->curves.groups[i],
                    shortened_apart(standings->names, standings->shown, i, MOST_IN_NAME), sizes, place,
                    &text_table);
    curve_lines(standings, &standings->ceiling, intern("%s (ceiling)", ceiling_name(sizes->rows[0])), sizes,
                place, &text_table);
    for (figure_t figure = BANDWIDTH; figure <= SPEEDUP; figure++)
        figure_line(sizes, figure, reference, place, &text_table);
    return text_table;
}

// Adds one table of the sizes if it fits in some way, or if it `must`.
static bool try_table(const standings_t *standings, group_t sizes, bool must, document_t *document)
{
    bool fits = false;
    for (shape_place_t place = document->width ? SHAPES_BESIDE : SHAPES_BELOW;
         place <= CHOSEN_SHAPES_BELOW && !fits; place++) {
        text_table_t text_table = lay_out(standings, &sizes, place);
        // Shapes beside their times need the room of wide gaps.
        size_t width = table_width(&text_table) + (place == SHAPES_BESIDE ? 2 * sizes.count : 0);
        fits = !document->width || width <= document->width || (must && place == CHOSEN_SHAPES_BELOW);
        if (fits)
            document_table(document, &text_table);
        text_free(&text_table.cells);
    }
    return fits;
}

// Splits the sizes evenly among as few tables as fit.
static void add_tables(const standings_t *standings, const group_t *sizes, document_t *document)
{
    for (size_t first = 0, count = 0; first < sizes->count; first += count) {
        size_t parts = 1;
        do
            count = divide_up(sizes->count - first, parts++);
        while (!try_table(standings, (group_t){sizes->rows + first, count, count}, count == 1, document));
    }
}

// Keeps the largest, and those that at least half as many algorithms ran as any other.
static void thin_sizes(const standings_t *standings, group_t *sizes, size_t most)
{
    grouping_t counts = {.by = BY_SIZE};
    size_t fullest = 0, kept = 0;
    for (const group_t *curve = standings->curves.groups;
         curve < standings->curves.groups + standings->curves.count; curve++) {
        for (size_t i = 0; i < curve->count; i++) {
            size_t number = grouping_add(&counts, curve->rows[i]);
            fullest = max_u64(fullest, counts.groups[number].count);
        }
    }
    for (size_t i = 0; i < sizes->count; i++)
        if (i + 1 == sizes->count || 2 * grouping_find(&counts, sizes->rows[i])->count >= fullest)
            sizes->rows[kept++] = sizes->rows[i];
    sizes->count = kept;
    keep_evenly(sizes, most);
    grouping_free(&counts);
}

static group_t fastest_by_size(const group_t *rows)
{
    group_t fastest = {0};
    for (size_t i = 0; rows && i < rows->count; i++)
        group_add(&fastest, rows->rows[i]);
    if (fastest.count > 0)
        keep_fastest_by_size(&fastest);
    return fastest;
}

void add_standings_legend(document_t *document)
{
    document_paragraph(document, "Times are in microseconds, each at the algorithm's best shape (wg/items). "
                                 "The fastest has a *, and those that tie for it have an =.");
}

void add_standings(const series_set_t *set, const row_t *row, size_t most_sizes, document_t *document)
{
    const group_t *series = grouping_find(&set->series, row);
    standings_t standings = {.curves = group_curves(series),
                             .winners = group_winners(series),
                             .ceiling = fastest_by_size(rows_beside(set, row, ceiling_name(row)))};
    standings.shown = min_u64(standings.curves.count, MOST_ALGORITHMS);
    for (size_t i = 0; i < standings.shown; i++)
        standings.names[i] = standings.curves.groups[i].rows[0]->algorithm;
    group_t sizes = fastest_by_size(series);
    size_t all_sizes = sizes.count;
    if (sizes.count > most_sizes)
        thin_sizes(&standings, &sizes, most_sizes);
    add_tables(&standings, &sizes, document);
    if (sizes.count < all_sizes)
        document_paragraph(document, "These are %zu of the %zu sizes; report --size chooses others.",
                           sizes.count, all_sizes);
    if (standings.shown < standings.curves.count)
        document_paragraph(document,
                           "These are %zu of the %zu algorithms; report --algorithm chooses others.",
                           standings.shown, standings.curves.count);
    free(sizes.rows);
    free(standings.ceiling.rows);
    grouping_free(&standings.curves);
    grouping_free(&standings.winners);
}

static void compare_with(const row_t *own, const row_t *other, text_t *clauses)
{
    if (!other || !row_competes(other))
        return;
    bool is_faster = own->median_us < other->median_us;
    const row_t *faster = is_faster ? own : other, *slower = is_faster ? other : own;
    text_add(clauses, clauses->length ? ", and " : " It ");
    if (times_tie(faster, slower, USUAL_MARGIN))
        text_printf(clauses, "ties with %s", other->algorithm);
    else
        text_printf(clauses, is_faster ? "is %.2f times as fast as %s" : "takes %.2f times as long as %s",
                    slower->median_us / faster->median_us, other->algorithm);
    if (row_includes_host(other))
        text_add(clauses, " (whose time includes the host's)");
}

static const row_t *fastest_of(const group_t *rows, const char *algorithm, uint64_t n)
{
    const row_t *fastest = NULL;
    for (size_t i = 0; rows && i < rows->count; i++)
        if (rows->rows[i]->n == n && strcmp(rows->rows[i]->algorithm, algorithm) == 0 &&
            (!fastest || compare_size_then_time(&rows->rows[i], &fastest) < 0))
            fastest = rows->rows[i];
    return fastest;
}

bool is_host_bound(const row_t *row)
{
    return row->host_us > row->median_us && !row_includes_host(row);
}

static void describe_kernel(const series_set_t *set, const group_t *series, const row_t *row, text_t *lines)
{
    text_t sentence = {0}, clauses = {0};
    text_printf(&sentence, "%s takes %.*f us%s at n = %s%s%s", row->algorithm, decimals_for(row->median_us),
                row->median_us, row_includes_host(row) ? ", the host's time included," : "",
                format_size(row->n).chars, *row->wg ? " with" : "", shape_words(row));
    if (!isnan(row->pct_of_ceiling))
        text_printf(&sentence, ", which is %.*f%% of the %s ceiling", row->pct_of_ceiling < 10,
                    row->pct_of_ceiling, ceiling_name(row));
    if (row_defies_ceiling(row)) {
        text_add(&clauses, " That is too fast to be true");
    } else {
        const row_t *reference = fastest_of(series, row->reference, row->n);
        compare_with(row, fastest_of(series, "tuned", row->n), &clauses);
        compare_with(row, reference ? reference : fastest_of(rows_beside(set, row, "cub"), "cub", row->n),
                     &clauses);
    }
    text_add(&clauses, clauses.length ? "." : "");
    if (is_host_bound(row))
        text_printf(&clauses,
                    " The host spends %.*f us on each launch, which is longer than the device's time.",
                    decimals_for(row->host_us), row->host_us);
    add_note(lines, "%s.%s", sentence.chars, text_chars(&clauses));
    text_free(&sentence);
    text_free(&clauses);
}

void add_users_kernels(const series_set_t *set, const row_t *row, document_t *document)
{
    const group_t *series = grouping_find(&set->series, row);
    grouping_t curves = group_curves(series);
    text_t lines = {0};
    for (size_t i = 0, said = 0; i < curves.count && said < MOST_ALGORITHMS; i++) {
        const group_t *curve = &curves.groups[i];
        size_t end = curve->count;
        while (end > 0 && !row_has_time(curve->rows[end - 1]))
            end--;
        if (end > 0 && row_is_users_kernel(curve->rows[end - 1])) {
            describe_kernel(set, series, curve->rows[end - 1], &lines);
            said++;
        }
    }
    document_list(document, &lines);
    text_free(&lines);
    grouping_free(&curves);
}
