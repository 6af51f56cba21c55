// The data of the pictures against size.
#include "gnuplot.h"

#include "base/base.h"
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { HEIGHT = 560, KEY_LINE_HEIGHT = 24, MOST_IN_LEGEND = 52, MOST_CURVES = 100 };

static double value_of(const row_t *row, plot_kind_t kind)
{
    if (kind == PLOT_SPEEDUP)
        return row->speedup_vs_reference;
    return kind == PLOT_TIME ? row->median_us : row_bandwidth(row);
}

static void write_points(picture_t *picture, const group_t *curves, size_t count)
{
    text_t *data = &picture->data;
    uint64_t smallest = UINT64_MAX, largest = 0;
    double lowest = INFINITY, highest = 0, lowest_peak = INFINITY;
    text_add(data, "$points << END\n");
    for (const group_t *curve = curves; curve < curves + count; curve++) {
        double peak = 0;
        for (size_t i = 0; i < curve->count; i++) {
            const row_t *row = curve->rows[i];
            double value = value_of(row, picture->kind);
            text_printf(data, "%" PRIu64 " %.6g", row->n, value);
            if (picture->kind == PLOT_DEVICES)
                text_printf(data, isnan(row->pct_of_ceiling) ? " NaN" : " %.4g", row->pct_of_ceiling);
            text_add(data, "\n");
            smallest = min_u64(smallest, row->n);
            largest = max_u64(largest, row->n);
            lowest = fmin(lowest, value);
            peak = fmax(peak, value);
        }
        highest = fmax(highest, peak);
        lowest_peak = fmin(lowest_peak, peak);
        picture->sizes = max_u64(picture->sizes, curve->count);
        text_add(data, "\n\n");
    }
    text_printf(data, "END\nsmallest = %" PRIu64 ".0\nlargest = %" PRIu64 ".0\nlowest = %#g\nhighest = %#g\n",
                smallest, largest, lowest, highest);
    if (picture->kind == PLOT_DEVICES)
        text_printf(data, "lowest_peak = %#g\n", lowest_peak);
}

static void declare_curves(text_t *data, size_t count)
{
    text_printf(data, "curves = %zu\narray labels[curves]\narray tints[curves]\n", count);
}

static void label_curve(text_t *data, size_t index, const char *label, size_t tint)
{
    gnuplot_set_element(data, "labels", index, label, MOST_IN_LEGEND);
    text_printf(data, "tints[%zu] = %zu\n", index + 1, tint);
}

// Where some sizes have one reference and some another, the picture is of the first choice.
static const char *reference_of(const group_t *series)
{
    const char *reference = "";
    for (size_t i = 0; i < series->count; i++) {
        const row_t *row = series->rows[i];
        if (row->speedup_vs_reference > 0 && strcmp(row->algorithm, row->reference) != 0 &&
            strcmp(reference, "cub") != 0)
            reference = row->reference;
    }
    return reference;
}

static void add_rows(grouping_t *curves, const group_t *group, plot_kind_t kind, const char *reference)
{
    for (size_t i = 0; group && i < group->count; i++) {
        const row_t *row = group->rows[i];
        if (value_of(row, kind) > 0 && (kind != PLOT_SPEEDUP || strcmp(row->reference, reference) == 0))
            grouping_add(curves, row);
    }
}

static grouping_t gather_curves(const sorted_rows_t *sorted, const group_t *series, plot_kind_t kind,
                                const char *reference)
{
    grouping_t curves = {.by = BY_ALGORITHM};
    row_t other = *series->rows[0];
    other.algorithm = kind == PLOT_TIME ? "empty" : ceiling_name(&other);
    if (kind != PLOT_SPEEDUP)
        add_rows(&curves, grouping_find(&sorted->baselines, &other), kind, reference);
    other.algorithm = "cub";
    add_rows(&curves, grouping_find(&sorted->references, &other), kind, reference);
    add_rows(&curves, series, kind, reference);
    for (size_t i = 0; i < curves.count; i++)
        keep_fastest_by_size(&curves.groups[i]);
    return curves;
}

static void add_curve_picture(gallery_t *gallery, const sorted_rows_t *sorted, const group_t *series,
                              plot_kind_t kind)
{
    const row_t *first = series->rows[0];
    const char *reference = reference_of(series);
    if (kind == PLOT_SPEEDUP && !*reference)
        return;
    grouping_t curves = gather_curves(sorted, series, kind, reference);
    size_t count = min_u64(curves.count, MOST_CURVES);
    text_t device = {0}, description = {0};
    describe_device(first, &sorted->models, &device);
    describe_task(first, &description);
    if (count < curves.count)
        text_printf(&description, ", the first %zu of %zu algorithms", count, curves.count);
    picture_t *picture = start_picture(gallery, kind, first, device.chars, description.chars,
                                       max_u64(HEIGHT, (count + 6) * KEY_LINE_HEIGHT));
    if (kind == PLOT_SPEEDUP)
        gnuplot_set_text(&picture->data, "reference", reference, MOST_IN_LEGEND);
    declare_curves(&picture->data, count);
    for (size_t i = 0; i < count; i++)
        label_curve(&picture->data, i, curves.groups[i].rows[0]->algorithm,
                    tint_of(curves.groups[i].rows[0]->algorithm));
    write_points(picture, curves.groups, count);
    grouping_free(&curves);
    text_free(&device);
    text_free(&description);
}

void add_curve_pictures(gallery_t *gallery, const sorted_rows_t *sorted, plot_kind_t kind)
{
    for (size_t i = 0; i < sorted->all_series.count; i++)
        add_curve_picture(gallery, sorted, &sorted->all_series.groups[i], kind);
}

// `task` has one row of each device's series. `cards` numbers the cards, so each keeps its colour
// throughout.
static void add_device_picture(gallery_t *gallery, const sorted_rows_t *sorted, const group_t *task,
                               grouping_t *cards)
{
    size_t count = min_u64(task->count, MOST_CURVES);
    text_t text = {0};
    describe_task(task->rows[0], &text);
    if (count < task->count)
        text_printf(&text, ", the first %zu of %zu devices", count, task->count);
    picture_t *picture =
        start_picture(gallery, PLOT_DEVICES, task->rows[0], "The best algorithm on each device", text.chars,
                      HEIGHT - 60 + divide_up(count, 2) * KEY_LINE_HEIGHT);
    declare_curves(&picture->data, count);
    group_t *curves = allocate_zeroed(count, sizeof *curves);
    for (size_t i = 0; i < count; i++) {
        const group_t *series = grouping_find(&sorted->all_series, task->rows[i]);
        curves[i] =
            (group_t){allocate_zeroed(series->count, sizeof(const row_t *)), series->count, series->count};
        memcpy(curves[i].rows, series->rows, series->count * sizeof(const row_t *));
        keep_fastest_by_size(&curves[i]);
        text_clear(&text);
        describe_device(task->rows[i], &sorted->models, &text);
        label_curve(&picture->data, i, text.chars, grouping_add(cards, task->rows[i]));
    }
    write_points(picture, curves, count);
    for (size_t i = 0; i < count; i++)
        free(curves[i].rows);
    free(curves);
    text_free(&text);
}

void add_device_pictures(gallery_t *gallery, const sorted_rows_t *sorted)
{
    grouping_t tasks = {.by = BY_TASK}, cards = {.by = BY_MODEL | BY_CARD};
    for (size_t i = 0; i < sorted->all_series.count; i++)
        grouping_add(&tasks, sorted->all_series.groups[i].rows[0]);
    for (size_t i = 0; i < tasks.count; i++)
        if (tasks.groups[i].count > 1)
            add_device_picture(gallery, sorted, &tasks.groups[i], &cards);
    grouping_free(&tasks);
    grouping_free(&cards);
}
