// The data of the picture of shapes and segments: the share of the ceiling against a segment's mean length.
#include "gnuplot.h"

#include "base/base.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { HEIGHT = 480, MOST_ALGORITHMS = 15, MOST_IN_LEGEND = 32 };
typedef enum { PANEL_ROWS, PANEL_COLUMNS, PANEL_RAGGED, PANEL_COUNT } panel_t;

static panel_t panel_of(const row_t *row)
{
    uint64_t last_axis = 0;
    for (const char *letter = row->shape; *letter; letter++)
        last_axis += *letter == 'x';
    return !*row->shape ? PANEL_RAGGED : row->axis == last_axis ? PANEL_ROWS : PANEL_COLUMNS;
}

static double mean_length(const row_t *row)
{
    return (double)row->n / (double)row->segment_count;
}

static bool can_draw(const row_t *row)
{
    return row_competes(row) && row->pct_of_ceiling > 0 && row->n > 0 && row->segment_count > 0 &&
           row->segment_count != NO_COUNT;
}

static int compare_points(const void *first, const void *second)
{
    const row_t *a = *(const row_t *const *)first, *b = *(const row_t *const *)second;
    if (panel_of(a) != panel_of(b))
        return panel_of(a) < panel_of(b) ? -1 : 1;
    return (mean_length(a) > mean_length(b)) - (mean_length(a) < mean_length(b));
}

// Adds each algorithm's fastest row of the series, at the series' largest size.
static void add_points(const group_t *series, uint64_t least_n, grouping_t *curves)
{
    grouping_t algorithms = {.by = BY_ALGORITHM};
    for (size_t i = 0; i < series->count; i++)
        if (can_draw(series->rows[i]) && series->rows[i]->n >= least_n)
            grouping_add(&algorithms, series->rows[i]);
    for (group_t *each = algorithms.groups; each < algorithms.groups + algorithms.count; each++) {
        keep_fastest_by_size(each);
        grouping_add(curves, each->rows[each->count - 1]);
    }
    grouping_free(&algorithms);
}

static void write_curves(picture_t *picture, grouping_t *curves)
{
    text_t *data = &picture->data;
    size_t count = min_u64(curves->count, MOST_ALGORITHMS), tints[MOST_ALGORITHMS];
    const char *names[MOST_ALGORITHMS];
    double shortest = INFINITY, longest = 0;
    bool has_panel[PANEL_COUNT] = {false};
    if (count < curves->count)
        add_remark(picture, intern("%zu of %zu algorithms are drawn; --algorithm chooses others", count,
                                   curves->count));
    remark_on_host(picture, curves->groups, count);
    text_add(data, "$points << END\n");
    for (size_t i = 0; i < count; i++) {
        group_t *curve = &curves->groups[i];
        names[i] = curve->rows[0]->algorithm;
        tints[i] = tint_of(names[i]);
        qsort(curve->rows, curve->count, sizeof(row_t *), compare_points);
        for (const row_t **row = curve->rows; row < curve->rows + curve->count; row++) {
            text_printf(data, "%.6g %.4g %d\n", mean_length(*row), (*row)->pct_of_ceiling,
                        (int)panel_of(*row) + 1);
            has_panel[panel_of(*row)] = true;
            shortest = fmin(shortest, mean_length(*row));
            longest = fmax(longest, mean_length(*row));
        }
        picture->sizes = max_u64(picture->sizes, curve->count);
        text_add(data, "\n\n");
    }
    text_printf(data,
                "END\nsmallest = %#g\nlargest = %#g\nlowest = 1.0\nhighest = 100.0\narray has_panel[3] = "
                "[%d, %d, %d]\n",
                shortest, longest, has_panel[PANEL_ROWS], has_panel[PANEL_COLUMNS], has_panel[PANEL_RAGGED]);
    label_curves(data, names, tints, count, MOST_IN_LEGEND);
}

static void add_length_picture(gallery_t *gallery, const group_t *family)
{
    const series_set_t *set = gallery->set;
    uint64_t largest = 0;
    for (size_t i = 0; i < family->count; i++) {
        const group_t *series = grouping_find(&set->series, family->rows[i]);
        for (size_t k = 0; k < series->count; k++)
            largest = max_u64(largest, can_draw(series->rows[k]) ? series->rows[k]->n : 0);
    }
    // Shapes of about one size seldom have the same n.
    grouping_t curves = {.by = BY_ALGORITHM};
    for (size_t i = 0; i < family->count; i++)
        add_points(grouping_find(&set->series, family->rows[i]), largest / 2 + 1, &curves);
    if (curves.count > 0) {
        row_t flat = without_layout(family->rows[0]);
        const char *task = intern("%s, n up to %s", task_name(&flat), format_size(largest).chars);
        write_curves(start_picture(gallery, PLOT_LENGTHS, family->rows[0], device_label(&flat, &set->models),
                                   task, HEIGHT),
                     &curves);
    }
    grouping_free(&curves);
}

void add_length_pictures(gallery_t *gallery)
{
    for (size_t i = 0; i < min_u64(gallery->set->families.count, gallery->most_series); i++)
        add_length_picture(gallery, &gallery->set->families.groups[i]);
}
