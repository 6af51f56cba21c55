// The frame of a page, and the report's pictures.
#include "page.h"

#include "base/embedded.h"
#include <string.h>

// What a browser still handles briskly.
enum { MOST_SERIES = 48, MOST_POINTS = 100, MOST_BYTES = 8 << 20 };

void open_page(document_t *page, const char *title, const char *images)
{
    text_printf(&page->text,
                "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src %s; "
                "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
                "<title>%s</title>\n<style>\n%s</style>\n</head>\n<body>\n<h1>%s</h1>\n",
                images, title, embedded_text("bench/report/page/page.css"), title);
}

status_t add_picture(const picture_t *picture, unsigned width, document_t *page, fault_t *fault)
{
    text_t script = {0}, image = {0};
    picture_script(picture, "svg", width, &script);
    status_t status = gnuplot_draw(&script, &image, fault);
    text_add(&page->text, "<img alt=\"");
    document_text(page, picture->caption);
    text_add(&page->text, "\" src=\"data:image/svg+xml,");
    for (const unsigned char *next = (const unsigned char *)text_chars(&image); *next; next++) {
        if (*next < ' ' || *next > '~' || strchr("\"#%&<>", *next))
            text_printf(&page->text, "%%%02X", *next);
        else
            text_append(&page->text, (const char *)next, 1);
    }
    text_add(&page->text, "\">\n");
    text_free(&script);
    text_free(&image);
    return status;
}

static bool is_of_many_series(const picture_t *picture)
{
    return picture->kind <= PLOT_LENGTHS && picture->kind != PLOT_DEVICES;
}

// The picture of the devices that ran the task of a series, or else the series' own pictures.
static status_t add_pictures_of(const gallery_t *gallery, size_t rank, bool of_devices, bool unfolded,
                                document_t *page, fault_t *fault)
{
    const row_t *row = gallery->set->ranked.rows[rank];
    open_fold(page,
              of_devices ? intern("Devices side by side: %s", task_name(row))
                         : series_name(gallery->set, row),
              unfolded);
    text_add(&page->text, "<div class=\"pictures\">\n");
    for (const picture_t *picture = gallery->pictures; picture < gallery->pictures + gallery->count;
         picture++)
        if ((picture->kind == PLOT_DEVICES) == of_devices && !is_of_many_series(picture) &&
            picture->rank == rank)
            TRY(add_picture(picture, FULL_WIDTH, page, fault));
    text_add(&page->text, "</div></details>\n");
    return STATUS_OK;
}

static size_t sizes_in(const gallery_t *gallery, size_t rank, plot_kind_t kind)
{
    for (size_t i = 0; i < gallery->count; i++)
        if (gallery->pictures[i].rank == rank && gallery->pictures[i].kind == kind)
            return gallery->pictures[i].sizes;
    return 0;
}

// A curve of one point says less than the tables do, so those are drawn only where there are no others.
static status_t add_gallery(const gallery_t *gallery, document_t *page, fault_t *fault)
{
    size_t least_sizes = 1, start = page->text.length, rank = 0, of_one_size = 0;
    size_t counts[2] = {0, 0}; // by whether they are of devices
    for (size_t i = 0; i < gallery->count; i++)
        least_sizes = gallery->pictures[i].sizes > 1 ? 2 : least_sizes;
    text_add(&page->text, "<div class=\"pictures\">\n");
    for (size_t i = 0; i < gallery->count && page->text.length - start < MOST_BYTES; i++)
        if (is_of_many_series(&gallery->pictures[i]))
            TRY(add_picture(&gallery->pictures[i], FULL_WIDTH, page, fault));
    text_add(&page->text, "</div>\n");
    for (; rank < gallery->chosen.count && page->text.length - start < MOST_BYTES; rank++) {
        for (int of_devices = 1; of_devices >= 0; of_devices--) {
            size_t sizes = sizes_in(gallery, rank, of_devices ? PLOT_DEVICES : PLOT_BANDWIDTH);
            of_one_size += !of_devices && sizes > 0 && sizes < least_sizes;
            if (sizes >= least_sizes)
                TRY(add_pictures_of(gallery, rank, of_devices, counts[of_devices]++ < (of_devices ? 2U : 1U),
                                    page, fault));
        }
    }
    text_t notes = {0};
    if (of_one_size > 0)
        add_note(
            &notes,
            "Curves of a single size are not drawn here, which leaves out %zu; bench-run plot draws them.",
            of_one_size);
    note_series_left_out(gallery->set, rank, "drawn", &notes);
    document_list(page, &notes);
    text_free(&notes);
    return STATUS_OK;
}

gallery_t make_gallery(const collection_t *collection, const series_set_t *set,
                       const file_comparison_t *comparison)
{
    gallery_t gallery = {set, comparison, .most_series = MOST_SERIES, .most_points = MOST_POINTS};
    for (plot_kind_t kind = 0; kind < PLOT_LAUNCHES; kind++)
        gallery_add(&gallery, collection, kind);
    return gallery;
}

status_t add_plots(const gallery_t *gallery, document_t *page, fault_t *fault)
{
    text_add(&page->text, "<section id=\"plots\">\n");
    document_heading(page, 2, "Plots");
    if (gallery->count == 0)
        document_paragraph(page, "There are no times to draw.");
    status_t status = add_gallery(gallery, page, fault);
    text_add(&page->text, "</section>\n");
    return status;
}
