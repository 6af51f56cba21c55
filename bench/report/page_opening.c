// The report's first screen: the answer to the question that its files pose, beside one picture.
#include "page.h"

#include "base/base.h"
#include "compare/winners.h"
#include "standings.h"
#include "survey.h"
#include <math.h>
#include <stdlib.h>

enum { MOST_SERIES = 4 };

// Whether most of the times are of shapes and segments. If so, it adds their spread on each device.
static bool add_family_spreads(const series_set_t *set, document_t *page)
{
    group_t rows = {0};
    for (size_t i = 0; i < set->families.count; i++)
        add_family_rows(set, &set->families.groups[i], &rows);
    size_t all = 0;
    for (size_t i = 0; i < set->series.count; i++)
        all += set->series.groups[i].count;
    grouping_t devices = group_rows(&rows, BY_DEVICE | BY_RUN, NULL), shares = group_shares(&rows);
    bool is_most = 2 * rows.count > all && shares.count > 0;
    if (is_most) {
        document_heading(page, 2, "How near the ceiling these shapes come");
        add_survey_spreads(&devices, &set->models, page);
        add_survey_cases(&devices, &set->models, NULL, page);
    }
    grouping_free(&devices);
    grouping_free(&shares);
    free(rows.rows);
    return is_most;
}

static void add_winner(const series_set_t *set, const row_t *row, document_t *page)
{
    const group_t *series = grouping_find(&set->series, row);
    const row_t *best = NULL;
    for (size_t i = 0; i < series->count; i++) {
        const row_t *each = series->rows[i];
        if (row_competes(each) &&
            (!best || each->n > best->n || (each->n == best->n && each->median_us < best->median_us)))
            best = each;
    }
    document_heading(page, 3, "%s", series_name(set, row));
    add_users_kernels(set, row, page);
    if (best)
        document_paragraph(page, "The fastest is %s. At n = %s, %s takes %.4g us%s%s.",
                           name_winning_algorithms(series, USUAL_MARGIN), format_size(best->n).chars,
                           best->algorithm, best->median_us,
                           row_includes_host(best) ? ", the host's time included" : "",
                           isnan(best->pct_of_ceiling) ? ""
                                                       : intern(", which is %.0f%% of the %s ceiling",
                                                                best->pct_of_ceiling, ceiling_name(best)));
}

// The fullest series, and first those with a user's kernel. Returns the rank of the first.
static size_t add_winners(const series_set_t *set, document_t *page)
{
    size_t shown = 0, first = 0;
    document_heading(page, 2, "Which algorithm is fastest");
    for (int of_users = 1; of_users >= 0; of_users--) {
        for (size_t rank = 0; rank < set->ranked.count && shown < MOST_SERIES; rank++) {
            if ((count_rows(grouping_find(&set->series, set->ranked.rows[rank]), row_is_users_kernel) > 0) !=
                of_users)
                continue;
            first = shown++ ? first : rank;
            add_winner(set, set->ranked.rows[rank], page);
        }
    }
    if (shown == 0)
        document_paragraph(page, "No scan or reduction here has a time.");
    return first;
}

static void add_survey(const series_set_t *set, document_t *page)
{
    document_heading(page, 2, "How near the ceiling these problems come");
    add_survey_spreads(&set->surveys, &set->models, page);
    add_survey_cases(&set->surveys, &set->models, NULL, page);
}

// The first of this kind and rank; else the first of the kind; else the first of all.
static const picture_t *choose_picture(const gallery_t *gallery, plot_kind_t kind, size_t rank)
{
    const picture_t *chosen = gallery->pictures;
    for (const picture_t *picture = chosen; picture < gallery->pictures + gallery->count; picture++)
        if (picture->kind == kind &&
            (chosen->kind != kind || (picture->rank == rank && chosen->rank != rank)))
            chosen = picture;
    return chosen;
}

status_t add_opening(const gallery_t *gallery, const group_t *rows, document_t *page, fault_t *fault)
{
    const series_set_t *set = gallery->set;
    const file_comparison_t *comparison = gallery->comparison;
    size_t problems = count_rows(rows, row_is_problem), rank = 0;
    if (problems > 0)
        text_printf(&page->text,
                    "<p class=\"trouble\"><a href=\"#trouble\">%zu of %zu cases</a> were wrong, failed or "
                    "timed out.</p>\n",
                    problems, rows->count);
    document_t answer = {.style = STYLE_HTML};
    plot_kind_t kind = PLOT_BANDWIDTH;
    if (comparison) {
        comparison_answer(comparison, &answer);
        kind = comparison->of_runs || comparison->sides[0].is_survey ? PLOT_RATIOS : PLOT_DEVICES;
    } else if (set->surveys.count > 0) {
        add_survey(set, &answer);
        kind = PLOT_SHARES;
    } else if (add_family_spreads(set, &answer)) {
        kind = PLOT_LENGTHS;
    } else {
        rank = add_winners(set, &answer);
    }
    text_add(&page->text, "<div class=\"opening\">\n");
    status_t status = gallery->count
                          ? add_picture(choose_picture(gallery, kind, rank),
                                        kind == PLOT_DEVICES ? FULL_WIDTH : BESIDE_TEXT, page, fault)
                          : STATUS_OK;
    text_printf(&page->text, "%s</div>\n", intern_text(&answer.text));
    if (comparison)
        comparison_details(comparison, page);
    if (comparison && set->surveys.count > 0)
        add_survey(set, page);
    return status;
}
