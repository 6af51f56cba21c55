// The gallery: which pictures the rows allow, their names, and their scripts.
#include "gnuplot.h"

#include "base/base.h"
#include "base/embedded.h"
#include "compare/winners.h"
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

const char *const plot_names[] = {"devices", "bandwidth", "time", "speedup", "shapes", "launches"};
const char *const plot_needs[] = {
    [PLOT_DEVICES] = "two devices that ran the same primitive, type and operator",
    [PLOT_BANDWIDTH] = "a scan or reduce row with a time",
    [PLOT_TIME] = "a scan or reduce row with a time",
    [PLOT_SPEEDUP] = "an algorithm that ran beside cub or boost-compute",
    [PLOT_SHAPES] = "an algorithm that ran with several values of --wg or --items",
    [PLOT_LAUNCHES] = "a profile with the times of its launches",
};

unsigned tint_of(const char *algorithm)
{
    return (unsigned)(hash_bytes(algorithm, strlen(algorithm), 0) % 4);
}

static void choose_name(gallery_t *gallery, const char *words, text_t *name)
{
    for (const unsigned char *next = (const unsigned char *)words; *next; next++)
        if (isalnum(*next) || isalnum(next[1]))
            text_printf(name, "%c", isalnum(*next) ? tolower(*next) : '-');
    size_t uses = ++text_map_add(&gallery->names, text_chars(name))->value;
    if (uses > 1)
        text_printf(name, "--%zu", uses);
}

picture_t *start_picture(gallery_t *gallery, plot_kind_t kind, const row_t *subject, const char *heading,
                         const char *subheading, size_t height)
{
    enum { MOST_IN_TITLE = 100 };
    gallery->pictures = grow(gallery->pictures, gallery->count, &gallery->capacity, sizeof(picture_t));
    picture_t *picture = &gallery->pictures[gallery->count++];
    *picture = (picture_t){.kind = kind, .subject = subject};
    text_t words = {0};
    text_printf(&words, "%s %.80s %.120s", plot_names[kind], kind == PLOT_DEVICES ? "" : heading, subheading);
    choose_name(gallery, words.chars, &picture->name);
    text_free(&words);
    text_printf(&picture->caption, "%s: %s; %s", plot_names[kind], heading, subheading);
    gnuplot_set_text(&picture->data, "name", text_chars(&picture->name), SIZE_MAX);
    gnuplot_set_text(&picture->data, "heading", heading, MOST_IN_TITLE);
    gnuplot_set_text(&picture->data, "subheading", subheading, MOST_IN_TITLE);
    text_printf(&picture->data, "height = %zu\n", height);
    return picture;
}

static sorted_rows_t sort_rows(const table_t *table)
{
    sorted_rows_t sorted = {
        .contests.by = BY_SERIES, .baselines.by = BY_BASELINE, .references.by = BY_REFERENCE};
    group_t firsts = {0};
    for (const row_t *row = table->rows; row < table->rows + table->count; row++) {
        if (!row_has_time(row) || row->n == 0)
            continue;
        if (row_is_baseline(row))
            grouping_add(&sorted.baselines, row);
        else if (row->bytes > 0)
            grouping_add(&sorted.contests, row);
        if (row_is_reference(row) && row->bytes > 0 && *row->device_id)
            grouping_add(&sorted.references, row);
    }
    for (size_t i = 0; i < sorted.contests.count; i++)
        group_add(&firsts, sorted.contests.groups[i].rows[0]);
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
    grouping_free(&sorted.contests);
    grouping_free(&sorted.baselines);
    grouping_free(&sorted.models);
    grouping_free(&sorted.references);
}

void gallery_free(gallery_t *gallery)
{
    for (size_t i = 0; i < gallery->count; i++) {
        text_free(&gallery->pictures[i].name);
        text_free(&gallery->pictures[i].caption);
        text_free(&gallery->pictures[i].data);
    }
    free(gallery->pictures);
    text_map_free(&gallery->names);
    *gallery = (gallery_t){0};
}

void picture_script(const picture_t *picture, const char *format, text_t *script)
{
    text_t path = {0};
    text_printf(&path, "plots/%s.gp", plot_names[picture->kind]);
    gnuplot_set_text(script, "format", format, SIZE_MAX);
    text_printf(script, "%s\n%s\n", picture->data.chars, embedded_text("plots/style.gp"));
    if (picture->sizes > 0)
        text_printf(script, "%s\n", embedded_text("plots/curves.gp"));
    text_add(script, embedded_text(path.chars));
    text_free(&path);
}
