// Tables and documents for people, as plain text, Markdown or HTML.
#ifndef SCANBENCH_DOCUMENT_H
#define SCANBENCH_DOCUMENT_H

#include "results/results.h"

// Cells gathered row by row, to be laid out in columns; zero-initialise it and set `alignment`.
typedef struct {
    const char *alignment; // 'l' or 'r' for each column; in capitals, it is dropped where there is no room
    size_t width;          // to fit a table to, by then cutting its longest text too; 0 for no limit
    text_t cells;          // each ends with a newline
    bool has_host_mark;    // a document then says under the table what that means
} text_table_t;

void table_cell(text_table_t *text_table, const char *format, ...) PRINTF_LIKE(2);
// A dash where the value is NaN.
void table_number(text_table_t *text_table, int decimals, double value, const char *unit);
// What follows a figure that comes from the row's time: "+" if that includes the host's, else "".
const char *host_mark(text_table_t *text_table, const row_t *row);
// Adds a cell for each of the words that '|' separates.
void table_cells(text_table_t *text_table, const char *words);
// The characters in a line of the table, with nothing dropped or cut.
size_t table_width(const text_table_t *text_table);
// These empty the table.
void table_as_text(text_table_t *text_table, text_t *out);
void table_as_csv(text_table_t *text_table, text_t *out);

typedef enum { STYLE_PLAIN, STYLE_MARKDOWN, STYLE_HTML } style_t;

// Headings, paragraphs, lists and tables. Whatever they are given stays text in every style.
typedef struct {
    style_t style;
    text_t text;
    size_t width; // that plain text is wrapped and fitted to; 0 for no limit
} document_t;

// $COLUMNS, else the width of the terminal on standard output, else 0: messages in a log stay on one line.
size_t stated_width(void);
// For tables, which need some width: the same, else 80.
size_t output_width(void);
// In `length` bytes of UTF-8.
size_t characters_in(const char *chars, size_t length);
// `chars` itself, or if it is longer than `most` characters, which is 8 or more, a copy without its middle.
const char *shortened(const char *chars, size_t most);
// The same for one of several names, keeping the part that tells it from the others.
const char *shortened_apart(const char *const *names, size_t count, size_t which, size_t most);
// Appends `chars` as lines that fit the width, where its words allow. The first is behind `prefix`, and the
// others behind as many spaces.
void append_wrapped(text_t *text, const char *prefix, const char *chars, size_t width);

size_t document_lines(const document_t *document);
void document_text(document_t *document, const char *chars);
void document_heading(document_t *document, int level, const char *format, ...) PRINTF_LIKE(3);
void document_paragraph(document_t *document, const char *format, ...) PRINTF_LIKE(2);
// An item for each line.
void document_list(document_t *document, const text_t *lines);
// The first row is the header. This empties the table.
void document_table(document_t *document, text_table_t *text_table);
// In HTML, opens a part that the reader can fold; "</details>" closes it.
void open_fold(document_t *page, const char *summary, bool unfolded);

#endif
