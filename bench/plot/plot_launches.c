// The data of a profile's picture: the time of each launch, and the gap before it.
#include "gnuplot.h"

#include "base/base.h"
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_LAUNCHES = 100, MOST_IN_LABEL = 32 };

typedef struct {
    const metric_t *time, *gap;
} launch_t;

// A measured figure is drawn where there is one.
static void consider(const metric_t **chosen, const metric_t *metric)
{
    if (isfinite(metric->value) && strcmp(metric->unit, "us") == 0 &&
        (!*chosen || strcmp(metric->source, "measured") == 0))
        *chosen = metric;
}

static void write_launches(const launch_t *launches, size_t count, text_t *data)
{
    text_printf(data, "launches = %zu\narray labels[launches]\n", count);
    for (size_t i = 0; i < count; i++)
        gnuplot_set_tic(data, "labels", i,
                        intern("%" PRIu64 ". %s", launches[i].time->launch, launches[i].time->kernel),
                        MOST_IN_LABEL);
    double now = 0, total = 1e-3;
    text_add(data, "$launches << END\n");
    for (size_t i = 0; i < count; i++) {
        double gap = launches[i].gap ? launches[i].gap->value : 0; // below 0 where launches overlap
        text_printf(data, "%zu %.6g %.6g %.6g\n", i + 1, now + gap, fmax(gap, 0), launches[i].time->value);
        now += gap + launches[i].time->value;
        total = fmax(total, now);
    }
    text_printf(data, "END\ntotal = %#g\n", total);
}

void add_launch_picture(gallery_t *gallery, const profile_t *profile)
{
    launch_t launches[MOST_LAUNCHES + 1] = {{0}};
    bool has_more = false;
    for (const metric_t *metric = profile->metrics; metric < profile->metrics + profile->count; metric++) {
        bool is_time = strcmp(metric->name, "time") == 0;
        if (metric->launch <= MOST_LAUNCHES && (is_time || strcmp(metric->name, "gap_before") == 0))
            consider(is_time ? &launches[metric->launch].time : &launches[metric->launch].gap, metric);
        has_more |= is_time && metric->launch > MOST_LAUNCHES && metric->launch != NO_COUNT;
    }
    size_t count = 0;
    const char *source = "measured";
    for (size_t i = 0; i <= MOST_LAUNCHES; i++) {
        if (!launches[i].time)
            continue;
        source = strcmp(launches[i].time->source, "measured") ? launches[i].time->source : source;
        launches[count++] = launches[i];
    }
    if (count == 0)
        return;
    const row_t *subject = &profile->subject;
    const char *device = intern("%s (%s)%s%s", subject->device, subject->backend,
                                strcmp(source, "measured") != 0 ? intern(", %s", source) : "",
                                has_more ? intern(", the first %d launches", MOST_LAUNCHES) : "");
    picture_t *picture =
        start_picture(gallery, PLOT_LAUNCHES, NULL, device, profile_name(profile), 190 + 30 * count);
    gnuplot_set_text(&picture->data, "algorithm", subject->algorithm, MOST_IN_LABEL);
    text_printf(&picture->data, "tint = %u\n", tint_of(subject->algorithm));
    write_launches(launches, count, &picture->data);
}
