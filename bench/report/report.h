// The tables that close a run, and the report page, made from result rows.
#ifndef SCANBENCH_REPORT_H
#define SCANBENCH_REPORT_H

#include "document/document.h"
#include "plot/pictures.h"
#include "sweep/grid.h"

// Every algorithm against size, and a sentence for each user's kernel. These fit the terminal.
void summarise_winners(const table_t *table, text_t *out);
// In place of that, for drawn or listed problems. The grid says where users' files are.
void summarise_survey(const table_t *table, const grid_t *grid, text_t *out);
// How many cases of each algorithm ended in each way.
void summarise_checks(const table_t *table, text_t *out);
// Every case that went wrong, the reasons for skipping, and the totals.
void summarise_outcomes(const table_t *table, text_t *out);

// Appends the collection as one HTML page that needs no other file.
status_t write_page(const collection_t *collection, text_t *page, fault_t *fault);

#define PICTURE_INDEX_TITLE "scanbench pictures"
// Appends a page that shows the gallery's files, which end in `ending` and lie beside it.
void write_picture_index(const gallery_t *gallery, const char *ending, const text_t *notes, text_t *out);

#endif
