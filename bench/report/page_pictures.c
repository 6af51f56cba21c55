// The report's pictures.
#include "page.h"

#include <string.h>

enum { MOST_PICTURED_SERIES = 48 };

status_t add_picture(const picture_t *picture, document_t *page, fault_t *fault)
{
    text_t script = {0}, image = {0};
    picture_script(picture, "svg", &script);
    status_t status = gnuplot_draw(&script, &image, fault);
    text_add(&page->text, "<img alt=\"");
    document_text(page, picture->caption.chars);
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

// With no `models`, the picture of the devices that ran this series; else the series' own pictures.
static status_t add_pictures_of(const gallery_t *gallery, const row_t *first, const grouping_t *models,
                                bool unfolded, document_t *page, fault_t *fault)
{
    bool of_devices = !models;
    text_t title = {0};
    if (!of_devices)
        describe_device(first, models, &title);
    text_add(&title, of_devices ? "Devices side by side: " : ": ");
    describe_task(first, &title);
    open_fold(page, title.chars, unfolded);
    text_free(&title);
    text_add(&page->text, "<div class=\"pictures\">\n");
    for (const picture_t *picture = gallery->pictures; picture < gallery->pictures + gallery->count;
         picture++)
        if ((picture->kind == PLOT_DEVICES) == of_devices && rows_match(picture->subject, first, BY_SERIES))
            TRY(add_picture(picture, page, fault));
    text_add(&page->text, "</div></details>\n");
    return STATUS_OK;
}

// A curve of one point says less than the tables do, so those are drawn only where there are no others.
static status_t add_gallery(const gallery_t *gallery, const grouping_t *models, document_t *page,
                            fault_t *fault)
{
    size_t least_sizes = 1, counts[2] = {0, 0}, left_out = 0; // by whether they are of devices
    for (size_t i = 0; i < gallery->count; i++)
        least_sizes = gallery->pictures[i].sizes > 1 ? 2 : least_sizes;
    for (const picture_t *picture = gallery->pictures; picture < gallery->pictures + gallery->count;
         picture++) {
        bool of_devices = picture->kind == PLOT_DEVICES;
        if (!of_devices && picture->kind != PLOT_BANDWIDTH)
            continue;
        if (picture->sizes < least_sizes || counts[of_devices] == MOST_PICTURED_SERIES) {
            left_out += !of_devices;
            continue;
        }
        bool unfolded = counts[of_devices]++ < (of_devices ? 2U : 1U);
        TRY(add_pictures_of(gallery, picture->subject, of_devices ? NULL : models, unfolded, page, fault));
    }
    if (left_out > 0)
        document_paragraph(page,
                           "%zu more series, of one size or past the first %d, are not drawn here; "
                           "bench-run plot draws them all.",
                           left_out, MOST_PICTURED_SERIES);
    return STATUS_OK;
}

status_t add_plots(const collection_t *collection, const grouping_t *models, document_t *page, fault_t *fault)
{
    gallery_t gallery = {0};
    for (plot_kind_t kind = 0; kind < PLOT_LAUNCHES; kind++)
        gallery_add(&gallery, collection, kind);
    text_add(&page->text, "<section id=\"plots\">\n");
    document_heading(page, 2, "Plots");
    if (gallery.count == 0)
        document_paragraph(page, "There are no times to draw.");
    status_t status = add_gallery(&gallery, models, page, fault);
    text_add(&page->text, "</section>\n");
    gallery_free(&gallery);
    return status;
}
