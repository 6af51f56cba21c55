// The sections of the report page.
#ifndef SCANBENCH_PAGE_H
#define SCANBENCH_PAGE_H

#include "plot/pictures.h"
#include "report.h"

// What went wrong, then each series' winners. `models` is from group_models().
void add_answer(const collection_t *collection, const group_t *rows, const grouping_t *models,
                document_t *page);
status_t add_plots(const collection_t *collection, const grouping_t *models, document_t *page,
                   fault_t *fault);
status_t add_profiles(const collection_t *collection, document_t *page, fault_t *fault);

// As an image, in which nothing can run or reach the rest of the page.
status_t add_picture(const picture_t *picture, document_t *page, fault_t *fault);

#endif
