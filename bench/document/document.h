// Tables and documents for people, as plain text, Markdown or HTML.
#ifndef SCANBENCH_DOCUMENT_H
#define SCANBENCH_DOCUMENT_H

#include "results/results.h"

// Cells gathered row by row, to be laid out in columns; zero-initialise it and set `alignment`.
typedef struct {
    const char *alignment; // 'l' or 'r' for each column
    text_t cells;          // each ends with a newline
} layout_t;

void layout_cell(layout_t *layout, const char *format, ...) PRINTF_LIKE(2);
// A dash where the value is NaN.
void layout_number(layout_t *layout, int decimals, double value, const char *unit);
// Adds a cell for each of the words that '|' separates.
void layout_cells(layout_t *layout, const char *words);
// These empty the layout.
void layout_as_table(layout_t *layout, text_t *out);
void layout_as_csv(layout_t *layout, text_t *out);

typedef enum { STYLE_PLAIN, STYLE_MARKDOWN, STYLE_HTML } style_t;

// Headings, paragraphs, lists and tables. Whatever they are given stays text in every style.
typedef struct {
    style_t style;
    text_t text;
} document_t;

void document_text(document_t *document, const char *chars);
void document_heading(document_t *document, int level, const char *format, ...) PRINTF_LIKE(3);
void document_paragraph(document_t *document, const char *format, ...) PRINTF_LIKE(2);
// An item for each line.
void document_list(document_t *document, const text_t *lines);
// The first row is the header. This empties the layout.
void document_table(document_t *document, layout_t *layout);
// In HTML, opens a part that the reader can fold; "</details>" closes it.
void open_fold(document_t *page, const char *summary, bool unfolded);

#endif
