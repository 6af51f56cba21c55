// Which pictures the rows allow.
#include "gnuplot.h"

#include "base/base.h"

const char *const plot_needs[] = {
    [PLOT_RATIOS] = "two runs, or surveys of two devices, with cases in common",
    [PLOT_SHARES] = "drawn or named problems, beside their ceilings",
    [PLOT_DEVICES] = "two devices that ran the same primitive, type and operator",
    [PLOT_LENGTHS] = "several values of --shape or --segments, beside their ceilings",
    [PLOT_BANDWIDTH] = "a scan or reduce row with a time",
    [PLOT_TIME] = "a scan or reduce row with a time",
    [PLOT_SPEEDUP] = "an algorithm that ran beside cub or boost-compute",
    [PLOT_SHAPES] = "an algorithm that ran with several values of --wg or --items",
    [PLOT_LAUNCHES] = "a profile with the times of its launches",
};

void gallery_add(gallery_t *gallery, const collection_t *collection, plot_kind_t kind)
{
    const series_set_t *set = gallery->set;
    gallery->chosen.by = set->series.by;
    while (gallery->chosen.count < min_u64(set->ranked.count, gallery->most_series))
        grouping_add(&gallery->chosen, set->ranked.rows[gallery->chosen.count]);
    if (kind == PLOT_LAUNCHES) {
        for (size_t i = 0; i < min_u64(collection->profile_count, gallery->most_series); i++)
            add_launch_picture(gallery, &collection->profiles[i]);
        return;
    }
    static void (*const of_many_series[])(gallery_t *) = {[PLOT_RATIOS] = add_ratio_pictures,
                                                          [PLOT_SHARES] = add_share_pictures,
                                                          [PLOT_DEVICES] = add_device_pictures,
                                                          [PLOT_LENGTHS] = add_length_pictures};
    if (kind < COUNT_OF(of_many_series)) {
        of_many_series[kind](gallery);
        return;
    }
    for (const group_t *series = set->series.groups; series < set->series.groups + set->series.count;
         series++) {
        if (!grouping_find(&gallery->chosen, series->rows[0]))
            continue;
        if (kind == PLOT_SHAPES)
            add_shape_picture(gallery, series);
        else
            add_curve_picture(gallery, series, kind);
    }
}
