// The data of the pictures that have a point for every case, against the bytes that it reads and writes.
#include "gnuplot.h"

#include "base/base.h"
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { HEIGHT = 560, MOST_ALGORITHMS = 15, MOST_IN_LEGEND = 32, MOST_CASES = 2000, MOST_PICTURES = 8 };
enum { HIGHEST_SHARE = 125 }; // or one case that passes its ceiling would flatten the rest

// A point's value is in `values`, by its row's distance from `base`, or else is the row's share.
static void write_cases(picture_t *picture, grouping_t *curves, const row_t *base, const double *values)
{
    size_t count = min_u64(curves->count, MOST_ALGORITHMS), tints[MOST_ALGORITHMS], all = 0, drawn = 0,
           lowered = 0;
    const char *names[MOST_ALGORITHMS];
    double smallest = INFINITY, largest = 0, lowest = 1, highest = 1;
    text_add(&picture->data, "$points << END\n");
    for (size_t i = 0; i < curves->count; i++)
        all += curves->groups[i].count;
    for (size_t i = 0; i < count; i++) {
        group_t *curve = &curves->groups[i];
        names[i] = curve->rows[0]->algorithm;
        tints[i] = tint_of(names[i]);
        keep_evenly(curve, MOST_CASES);
        for (const row_t **row = curve->rows; row < curve->rows + curve->count; row++, drawn++) {
            double value = values ? values[*row - base] : (*row)->pct_of_ceiling,
                   bytes = fmax(1, (double)(*row)->bytes);
            if (!values && value > HIGHEST_SHARE)
                value = HIGHEST_SHARE, lowered++;
            text_printf(&picture->data, "%.0f %.4g\n", bytes, value);
            smallest = fmin(smallest, bytes);
            largest = fmax(largest, bytes);
            lowest = fmin(lowest, value);
            highest = fmax(highest, value);
        }
        text_add(&picture->data, "\n\n");
    }
    text_printf(&picture->data,
                "END\nsmallest = %#g\nlargest = %#g\nlowest = %#g\nhighest = %#g\nof_ratios = %d\n", smallest,
                largest, lowest, highest, values != NULL);
    picture->sizes = drawn;
    if (drawn < all)
        add_remark(picture, intern("%zu of %zu cases are drawn; filters choose others", drawn, all));
    if (lowered > 0)
        add_remark(picture, intern("shares above %d%% are drawn at that", HIGHEST_SHARE));
    remark_on_host(picture, curves->groups, count);
    label_curves(&picture->data, names, tints, count, MOST_IN_LEGEND);
}

void add_share_pictures(gallery_t *gallery)
{
    const series_set_t *set = gallery->set;
    for (size_t i = 0; i < min_u64(set->surveys.count, MOST_PICTURES); i++) {
        const group_t *survey = &set->surveys.groups[i];
        grouping_t curves = group_shares(survey);
        if (curves.count > 0)
            write_cases(start_picture(gallery, PLOT_SHARES, NULL, device_label(survey->rows[0], &set->models),
                                      "every case", HEIGHT),
                        &curves, NULL, NULL);
        grouping_free(&curves);
    }
}

void add_ratio_pictures(gallery_t *gallery)
{
    const file_comparison_t *comparison = gallery->comparison;
    for (size_t i = 0; comparison && i < min_u64(comparison->matchup_count, MOST_PICTURES); i++) {
        const matchup_t *matchup = &comparison->matchups[i];
        if (!comparison->of_runs && !matchup->after->is_survey)
            continue;
        const table_t *table = &comparison->collection->table;
        double *ratios = allocate_zeroed(table->count, sizeof *ratios);
        grouping_t curves = {.by = BY_ALGORITHM};
        for (const pair_t *pair = matchup->pairs; pair < matchup->pairs + matchup->count; pair++) {
            if (isfinite(pair->ratio) && row_competes(pair->before) && row_competes(pair->after)) {
                const row_t *row = row_includes_host(pair->before) ? pair->before : pair->after;
                ratios[row - table->rows] = pair->ratio;
                grouping_add(&curves, row);
            }
        }
        if (curves.count > 0)
            write_cases(start_picture(gallery, PLOT_RATIOS, NULL, matchup->after->label,
                                      intern("against %s", matchup->before->label), HEIGHT),
                        &curves, table->rows, ratios);
        grouping_free(&curves);
        free(ratios);
    }
}
