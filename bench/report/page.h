// The sections of the report page.
#ifndef SCANBENCH_PAGE_H
#define SCANBENCH_PAGE_H

#include "plot/pictures.h"
#include "report.h"

// The answer to the question that the files pose, with one of the gallery's pictures beside it.
status_t add_opening(const gallery_t *gallery, const group_t *rows, document_t *page, fault_t *fault);
// What went wrong. `models` is from group_models().
void add_trouble(const collection_t *collection, const group_t *rows, const grouping_t *models,
                 document_t *page);
// How the algorithms stand in each series, family and survey.
void add_answer(const series_set_t *set, document_t *page);
gallery_t make_gallery(const collection_t *collection, const series_set_t *set,
                       const file_comparison_t *comparison);
status_t add_plots(const gallery_t *gallery, document_t *page, fault_t *fault);
status_t add_profiles(const collection_t *collection, document_t *page, fault_t *fault);

// Everything up to the first heading. `images` says where pictures may come from.
void open_page(document_t *page, const char *title, const char *images);
// As an image, in which nothing can run or reach the rest of the page.
status_t add_picture(const picture_t *picture, unsigned width, document_t *page, fault_t *fault);

#endif
