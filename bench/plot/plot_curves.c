// The data of the pictures against size.
#include "gnuplot.h"

#include "base/base.h"
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { HEIGHT = 560, KEY_LINE_HEIGHT = 24, MOST_IN_LEGEND = 32, MOST_IN_DEVICE_LEGEND = 44 };
// As many as the scripts have styles for.
enum { MOST_ALGORITHMS = 15, MOST_DEVICES = 12 };

static double value_of(const row_t *row, plot_kind_t kind)
{
    if (kind == PLOT_SPEEDUP)
        return row->speedup_vs_reference;
    return kind == PLOT_TIME ? row->median_us : row_bandwidth(row);
}

static bool can_draw(const row_t *row, plot_kind_t kind)
{
    return row_has_time(row) && !row_defies_ceiling(row) && row->n > 0 &&
           (row->bytes > 0 || row_is_baseline(row)) && value_of(row, kind) > 0;
}

static void thin_curves(gallery_t *gallery, picture_t *picture, group_t *curves, size_t count)
{
    size_t most = 0;
    for (size_t i = 0; i < count; i++) {
        most = max_u64(most, curves[i].count);
        keep_evenly(&curves[i], gallery->most_points);
    }
    if (most > gallery->most_points)
        add_remark(picture, intern("%zu of up to %zu sizes are drawn; --size chooses others",
                                   gallery->most_points, most));
    gallery->thinned |= most > gallery->most_points;
}

static void write_points(picture_t *picture, const group_t *curves, size_t count)
{
    text_t *data = &picture->data;
    uint64_t smallest = UINT64_MAX, largest = 0;
    double lowest = INFINITY, highest = 0, lowest_peak = INFINITY;
    bool has_ceiling = false;
    remark_on_host(picture, curves, count);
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
            has_ceiling |= !isnan(row->pct_of_ceiling);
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
        text_printf(data, "lowest_peak = %#g\nhas_ceiling = %d\n", lowest_peak, has_ceiling);
}

void label_curves(text_t *data, const char *const *names, const size_t *tints, size_t count, size_t most)
{
    text_printf(data, "curves = %zu\narray labels[curves]\narray tints[curves]\n", count);
    gnuplot_set_names(data, "labels", names, count, most);
    for (size_t i = 0; i < count; i++)
        text_printf(data, "tints[%zu] = %zu\n", i + 1, tints[i]);
}

// Where some sizes have one reference and some another, the picture is of the first choice.
static const char *reference_of(const group_t *series)
{
    const char *reference = "";
    for (size_t i = 0; i < series->count; i++) {
        const row_t *row = series->rows[i];
        if (can_draw(row, PLOT_SPEEDUP) && strcmp(row->algorithm, row->reference) != 0 &&
            strcmp(reference, "cub") != 0)
            reference = row->reference;
    }
    return reference;
}

// Returns how many rows it added.
static size_t add_rows(grouping_t *curves, const group_t *group, plot_kind_t kind, const char *reference)
{
    size_t added = 0;
    for (size_t i = 0; group && i < group->count; i++) {
        const row_t *row = group->rows[i];
        if (can_draw(row, kind) && (kind != PLOT_SPEEDUP || strcmp(row->reference, reference) == 0)) {
            grouping_add(curves, row);
            added++;
        }
    }
    return added;
}

// Those that reach the largest size come first, and of them the fastest.
static int compare_curves(const void *a, const void *b)
{
    const group_t *x = a, *y = b;
    const row_t *x_last = x->rows[x->count - 1], *y_last = y->rows[y->count - 1];
    return x_last->n != y_last->n ? (x_last->n > y_last->n ? -1 : 1)
                                  : compare_size_then_time(&x_last, &y_last);
}

static void remark_on_ceilings(picture_t *picture, const group_t *series)
{
    const row_t *example = NULL;
    size_t count = 0;
    for (size_t i = 0; i < series->count; i++)
        if (row_defies_ceiling(series->rows[i]) && count++ == 0)
            example = series->rows[i];
    if (example)
        add_remark(picture, intern("left out, as far beyond the ceiling: %zu case%s (%.40s)", count,
                                   count == 1 ? "" : "s", example->algorithm));
}

static void draw_algorithms(gallery_t *gallery, picture_t *picture, grouping_t *curves)
{
    size_t limits = row_is_baseline(curves->groups[0].rows[0]), algorithms = curves->count - limits;
    size_t count = limits + min_u64(algorithms, MOST_ALGORITHMS), tints[MOST_ALGORITHMS + 1];
    const char *names[MOST_ALGORITHMS + 1];
    for (size_t i = 0; i < curves->count; i++)
        keep_fastest_by_size(&curves->groups[i]);
    if (algorithms > MOST_ALGORITHMS) {
        qsort(curves->groups + limits, algorithms, sizeof(group_t), compare_curves);
        add_remark(picture, intern("the %d fastest of %zu algorithms are drawn; --algorithm chooses others",
                                   MOST_ALGORITHMS, algorithms));
    }
    for (size_t i = 0; i < count; i++) {
        names[i] = curves->groups[i].rows[0]->algorithm;
        tints[i] = tint_of(names[i]);
    }
    label_curves(&picture->data, names, tints, count, MOST_IN_LEGEND);
    thin_curves(gallery, picture, curves->groups, count);
    write_points(picture, curves->groups, count);
}

void add_curve_picture(gallery_t *gallery, const group_t *series, plot_kind_t kind)
{
    const row_t *first = series->rows[0];
    const char *reference = reference_of(series);
    if (kind == PLOT_SPEEDUP && !*reference)
        return;
    grouping_t curves = {.by = BY_ALGORITHM};
    if (kind != PLOT_SPEEDUP)
        add_rows(&curves, rows_beside(gallery->set, first, kind == PLOT_TIME ? "empty" : ceiling_name(first)),
                 kind, reference);
    add_rows(&curves, rows_beside(gallery->set, first, "cub"), kind,
             reference); // beside OpenCL's kernels too
    if (add_rows(&curves, series, kind, reference) > 0) {
        picture_t *picture = start_picture(gallery, kind, first, device_label(first, &gallery->set->models),
                                           task_name(first), HEIGHT);
        if (kind == PLOT_SPEEDUP)
            gnuplot_set_text(&picture->data, "reference", reference, MOST_IN_LEGEND);
        remark_on_ceilings(picture, series);
        draw_algorithms(gallery, picture, &curves);
    }
    grouping_free(&curves);
}

static group_t best_curve(const group_t *series)
{
    group_t curve = {0};
    for (size_t i = 0; i < series->count; i++)
        if (can_draw(series->rows[i], PLOT_DEVICES))
            group_add(&curve, series->rows[i]);
    return curve;
}

// `task` has one row of each device's series. `cards` numbers the cards, so each keeps its colour
// throughout.
static void add_device_picture(gallery_t *gallery, const group_t *task, grouping_t *cards)
{
    group_t curves[MOST_DEVICES];
    const char *names[MOST_DEVICES];
    size_t tints[MOST_DEVICES], count = 0, seen = 0;
    for (; seen < task->count && count < MOST_DEVICES; seen++) {
        curves[count] = best_curve(grouping_find(&gallery->set->series, task->rows[seen]));
        if (curves[count].count == 0)
            continue;
        keep_fastest_by_size(&curves[count]);
        names[count] = device_label(task->rows[seen], &gallery->set->models);
        tints[count++] = grouping_add(cards, task->rows[seen]);
    }
    if (count > 1) {
        picture_t *picture =
            start_picture(gallery, PLOT_DEVICES, task->rows[0], "The best algorithm on each device",
                          task_name(task->rows[0]), HEIGHT - 60 + divide_up(count, 2) * KEY_LINE_HEIGHT);
        if (seen < task->count)
            add_remark(picture,
                       intern("%zu of %zu devices are drawn; --device chooses others", count, task->count));
        label_curves(&picture->data, names, tints, count, MOST_IN_DEVICE_LEGEND);
        thin_curves(gallery, picture, curves, count);
        write_points(picture, curves, count);
    }
    for (size_t i = 0; i < count; i++)
        free(curves[i].rows);
}

void add_device_pictures(gallery_t *gallery)
{
    grouping_t tasks = group_rows(&gallery->set->ranked, BY_TASK, NULL), cards = {.by = BY_MODEL | BY_CARD};
    for (size_t i = 0; i < tasks.count && grouping_find(&gallery->chosen, tasks.groups[i].rows[0]); i++)
        add_device_picture(gallery, &tasks.groups[i], &cards);
    grouping_free(&tasks);
    grouping_free(&cards);
}
