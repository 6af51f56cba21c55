// Pictures' names and scripts.
#include "gnuplot.h"

#include "base/base.h"
#include "base/embedded.h"
#include "document/document.h"
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

const char *const plot_names[] = {"ratios", "shares",  "devices", "lengths", "bandwidth",
                                  "time",   "speedup", "shapes",  "launches"};

enum { MOST_IN_TITLE = 100 };

unsigned tint_of(const char *algorithm)
{
    return (unsigned)(hash_bytes(algorithm, strlen(algorithm), 0) % 4);
}

static const char *choose_name(gallery_t *gallery, const char *words)
{
    text_t name = {0};
    for (const unsigned char *next = (const unsigned char *)words; *next; next++)
        if (isalnum(*next) || isalnum(next[1]))
            text_printf(&name, "%c", isalnum(*next) ? tolower(*next) : '-');
    size_t uses = ++text_map_add(&gallery->names, text_chars(&name))->value;
    if (uses > 1)
        text_printf(&name, "--%zu", uses);
    return intern_text(&name);
}

picture_t *start_picture(gallery_t *gallery, plot_kind_t kind, const row_t *subject, const char *heading,
                         const char *subheading, size_t height)
{
    gallery->pictures = grow(gallery->pictures, gallery->count, &gallery->capacity, sizeof(picture_t));
    picture_t *picture = &gallery->pictures[gallery->count++];
    const group_t *chosen = subject ? grouping_find(&gallery->chosen, subject) : NULL;
    *picture = (picture_t){.kind = kind,
                           .rank = chosen                ? (size_t)(chosen - gallery->chosen.groups)
                                   : kind <= PLOT_SHARES ? 0
                                                         : SIZE_MAX};
    picture->name =
        choose_name(gallery, intern("%s %s %.120s", plot_names[kind],
                                    kind == PLOT_DEVICES ? "" : shortened(heading, 80), subheading));
    picture->caption = intern("%s: %s; %s", plot_names[kind], heading, subheading);
    gnuplot_set_text(&picture->data, "name", picture->name, SIZE_MAX);
    gnuplot_set_text(&picture->data, "heading", heading, MOST_IN_TITLE);
    gnuplot_set_text(&picture->data, "subheading", subheading, MOST_IN_TITLE);
    text_printf(&picture->data, "height = %zu\nremarks = \"\"\nremark_count = 0\n", height);
    return picture;
}

void add_remark(picture_t *picture, const char *remark)
{
    gnuplot_set_text(&picture->data, "remark", remark, MOST_IN_TITLE);
    text_add(&picture->data, "remarks = remarks.\"\\n\".remark\nremark_count = remark_count + 1\n");
    picture->caption = intern("%s; %s", picture->caption, remark);
}

void remark_on_host(picture_t *picture, const group_t *curves, size_t count)
{
    text_t names = {0};
    text_map_t named = {0};
    for (const group_t *curve = curves; curve < curves + count; curve++)
        for (size_t i = 0; i < curve->count; i++)
            if (row_includes_host(curve->rows[i]) &&
                text_map_add(&named, curve->rows[i]->algorithm)->value++ == 0)
                text_printf(&names, "%s%s", names.length ? ", " : "", curve->rows[i]->algorithm);
    if (names.length > 0)
        add_remark(picture, intern("with the host's time included: %s", names.chars));
    text_map_free(&named);
    text_free(&names);
}

void gallery_free(gallery_t *gallery)
{
    for (size_t i = 0; i < gallery->count; i++)
        text_free(&gallery->pictures[i].data);
    free(gallery->pictures);
    text_map_free(&gallery->names);
    grouping_free(&gallery->chosen);
    *gallery = (gallery_t){0};
}

void picture_script(const picture_t *picture, const char *format, unsigned width, text_t *script)
{
    text_printf(script, "pixels_across = %u\n", width);
    gnuplot_set_text(script, "format", format, SIZE_MAX);
    if (strcmp(format, "terminal") == 0)
        text_printf(script, "text_columns = %zu\n", (size_t)min_u64(output_width(), 160));
    text_printf(script, "%s\n%s\n", picture->data.chars, embedded_text("plots/style.gp"));
    if (picture->sizes > 0)
        text_printf(script, "%s\n", embedded_text("plots/curves.gp"));
    text_add(script, embedded_text(intern(
                         "plots/%s.gp", picture->kind <= PLOT_SHARES ? "cases" : plot_names[picture->kind])));
}
