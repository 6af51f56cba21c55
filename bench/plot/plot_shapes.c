// The data of the heat maps of work-group size by items.
#include "gnuplot.h"

#include "base/base.h"
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PANELS = 24, MOST_TICS = 32, MOST_IN_LABEL = 30 };

// Only where the user chose the shape.
static bool can_draw(const row_t *row)
{
    return *case_of(row).wg && row->items != NO_COUNT && row_competes(row) && row->bytes > 0;
}

// The algorithms that have several shapes at the largest size where any has. Each keeps one row a shape.
static grouping_t gather_panels(const group_t *series)
{
    grouping_t shapes = group_rows(series, BY_SIZE | BY_ALGORITHM | BY_WORK_GROUP, can_draw);
    grouping_t sets = {.by = BY_SIZE | BY_ALGORITHM}, panels = {.by = BY_ALGORITHM};
    for (size_t i = 0; i < shapes.count; i++) {
        keep_fastest_by_size(&shapes.groups[i]);
        grouping_add(&sets, shapes.groups[i].rows[0]);
    }
    uint64_t n = 0;
    for (const group_t *set = sets.groups; set < sets.groups + sets.count; set++)
        n = set->count > 1 ? max_u64(n, set->rows[0]->n) : n;
    for (const group_t *set = sets.groups; set < sets.groups + sets.count && panels.count < MOST_PANELS;
         set++)
        for (size_t i = 0; set->count > 1 && set->rows[0]->n == n && i < set->count; i++)
            grouping_add(&panels, set->rows[i]);
    grouping_free(&shapes);
    grouping_free(&sets);
    return panels;
}

// "32x8" is 256.
static double work_items_in(const char *wg)
{
    const char *times = strchr(wg, 'x');
    return (double)strtoull(wg, NULL, 10) * (times ? (double)strtoull(times + 1, NULL, 10) : 1);
}

static int compare_wg(const void *a, const void *b)
{
    const char *x = (*(const row_t *const *)a)->wg, *y = (*(const row_t *const *)b)->wg;
    double difference = work_items_in(x) - work_items_in(y);
    return difference != 0 ? (difference > 0) - (difference < 0) : strcmp(x, y);
}

static int compare_items(const void *a, const void *b)
{
    uint64_t x = (*(const row_t *const *)a)->items, y = (*(const row_t *const *)b)->items;
    return (x > y) - (x < y);
}

// One row for each value along an axis, in order.
typedef struct {
    int (*compare)(const void *, const void *);
    const row_t *rows[MOST_TICS];
    size_t count;
    bool overflowed;
} tics_t;

static size_t place_on(const tics_t *tics, const row_t *row)
{
    const row_t *const *found = bsearch(&row, tics->rows, tics->count, sizeof(const row_t *), tics->compare);
    return found ? (size_t)(found - tics->rows) + 1 : 0;
}

static void find_tics(tics_t *tics, const grouping_t *panels)
{
    for (const group_t *panel = panels->groups; panel < panels->groups + panels->count; panel++) {
        for (size_t i = 0; i < panel->count; i++) {
            if (place_on(tics, panel->rows[i]))
                continue;
            tics->overflowed = tics->count == MOST_TICS;
            if (tics->overflowed)
                return;
            tics->rows[tics->count++] = panel->rows[i];
            qsort(tics->rows, tics->count, sizeof(const row_t *), tics->compare);
        }
    }
}

static void write_panels(const grouping_t *panels, const tics_t *wgs, const tics_t *items, text_t *data)
{
    text_printf(data, "panels = %zu\nwg_count = %zu\nitem_count = %zu\n", panels->count, wgs->count,
                items->count);
    text_add(data, "array labels[panels]\narray wgs[wg_count]\narray items[item_count]\n");
    const char *names[MOST_PANELS];
    for (size_t i = 0; i < panels->count; i++)
        names[i] = panels->groups[i].rows[0]->algorithm;
    gnuplot_set_names(data, "labels", names, panels->count, MOST_IN_LABEL);
    for (size_t i = 0; i < wgs->count; i++)
        gnuplot_set_tic(data, "wgs", i, wgs->rows[i]->wg, MOST_IN_LABEL);
    for (size_t i = 0; i < items->count; i++)
        text_printf(data, "items[%zu] = \"%" PRIu64 "\"\n", i + 1, items->rows[i]->items);
    double highest = 0;
    text_add(data, "$cells << END\n");
    for (const group_t *panel = panels->groups; panel < panels->groups + panels->count; panel++) {
        for (size_t i = 0; i < panel->count; i++) {
            const row_t *row = panel->rows[i];
            text_printf(data, "%zu %zu %.6g\n", place_on(wgs, row), place_on(items, row), row_bandwidth(row));
            highest = fmax(highest, row_bandwidth(row));
        }
        text_add(data, "\n\n");
    }
    text_printf(data, "END\nhighest = %#g\n", highest);
}

static void draw_panels(gallery_t *gallery, const grouping_t *panels)
{
    const row_t *first = panels->groups[0].rows[0];
    tics_t wgs = {.compare = compare_wg}, items = {.compare = compare_items};
    find_tics(&wgs, panels);
    find_tics(&items, panels);
    const char *task = intern("%s, n = %s, in GB/s%s", task_name(first), format_size(first->n).chars,
                              wgs.overflowed || items.overflowed ? " (not every shape fits)" : "");
    size_t across = min_u64(panels->count, wgs.count <= 4 ? 3 : wgs.count <= 7 ? 2 : 1);
    size_t height = 60 + divide_up(panels->count, across) * (120 + 40 * items.count);
    picture_t *picture =
        start_picture(gallery, PLOT_SHAPES, first, device_label(first, &gallery->set->models), task, height);
    remark_on_host(picture, panels->groups, panels->count);
    text_printf(&picture->data, "across = %zu\n", across);
    write_panels(panels, &wgs, &items, &picture->data);
}

void add_shape_picture(gallery_t *gallery, const group_t *series)
{
    grouping_t panels = gather_panels(series);
    if (panels.count > 0)
        draw_panels(gallery, &panels);
    grouping_free(&panels);
}
