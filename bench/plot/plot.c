// Which pictures the rows allow.
#include "gnuplot.h"

#include <stdlib.h>

const char *const plot_needs[] = {
    [PLOT_DEVICES] = "two devices that ran the same primitive, type and operator",
    [PLOT_BANDWIDTH] = "a scan or reduce row with a time",
    [PLOT_TIME] = "a scan or reduce row with a time",
    [PLOT_SPEEDUP] = "an algorithm that ran beside cub or boost-compute",
    [PLOT_SHAPES] = "an algorithm that ran with several values of --wg or --items",
    [PLOT_LAUNCHES] = "a profile with the times of its launches",
};

static sorted_rows_t sort_rows(const table_t *table)
{
    sorted_rows_t sorted = {
        .all_series.by = BY_SERIES, .baselines.by = BY_BASELINE, .references.by = BY_REFERENCE};
    group_t firsts = {0};
    for (const row_t *row = table->rows; row < table->rows + table->count; row++) {
        if (!row_has_time(row) || row->n == 0)
            continue;
        if (row_is_baseline(row))
            grouping_add(&sorted.baselines, row);
        else if (row->bytes > 0)
            grouping_add(&sorted.all_series, row);
        if (row_is_reference(row) && row->bytes > 0 && *row->device_id)
            grouping_add(&sorted.references, row);
    }
    for (size_t i = 0; i < sorted.all_series.count; i++)
        group_add(&firsts, sorted.all_series.groups[i].rows[0]);
    sorted.models = group_models(&firsts);
    free(firsts.rows);
    return sorted;
}

void gallery_add(gallery_t *gallery, const collection_t *collection, plot_kind_t kind)
{
    if (kind == PLOT_LAUNCHES) {
        for (size_t i = 0; i < collection->profile_count; i++)
            add_launch_picture(gallery, &collection->profiles[i]);
        return;
    }
    sorted_rows_t sorted = sort_rows(&collection->table);
    if (kind == PLOT_DEVICES)
        add_device_pictures(gallery, &sorted);
    else if (kind == PLOT_SHAPES)
        add_shape_pictures(gallery, &sorted);
    else
        add_curve_pictures(gallery, &sorted, kind);
    grouping_free(&sorted.all_series);
    grouping_free(&sorted.baselines);
    grouping_free(&sorted.models);
    grouping_free(&sorted.references);
}
