// The page that `plot` writes beside its pictures.
#include "page.h"

#include "base/base.h"
#include <stdlib.h>

// Curves before single points, then the fullest series first, each with the devices that it is compared with.
static int compare_usefulness(const void *a, const void *b)
{
    const picture_t *x = *(const picture_t *const *)a, *y = *(const picture_t *const *)b;
    if ((x->sizes == 1) != (y->sizes == 1))
        return x->sizes == 1 ? 1 : -1;
    if (x->rank != y->rank)
        return x->rank < y->rank ? -1 : 1;
    return (x > y) - (x < y);
}

void write_picture_index(const gallery_t *gallery, const char *ending, const text_t *notes, text_t *out)
{
    const picture_t **order = allocate_zeroed(gallery->count, sizeof(const picture_t *));
    for (size_t i = 0; i < gallery->count; i++)
        order[i] = &gallery->pictures[i];
    qsort(order, gallery->count, sizeof(const picture_t *), compare_usefulness);
    document_t page = {.style = STYLE_HTML, .text = *out};
    open_page(&page, PICTURE_INDEX_TITLE, "'self' file:");
    document_paragraph(&page, "The most useful come first. Click a picture to see it whole.");
    document_list(&page, notes);
    text_add(&page.text, "<div class=\"index\">\n");
    for (size_t i = 0; i < gallery->count; i++) {
        const char *name = order[i]->name;
        text_printf(&page.text,
                    "<figure><a href=\"%s.%s\"><img loading=\"lazy\" alt=\"\" src=\"%s.%s\"></a><figcaption>",
                    name, ending, name, ending);
        document_text(&page, order[i]->caption);
        text_add(&page.text, "</figcaption></figure>\n");
    }
    text_add(&page.text, "</div>\n</body>\n</html>\n");
    *out = page.text;
    free(order);
}
