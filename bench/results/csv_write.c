// Rows as RFC 4180 text.
#include "columns.h"

#include "base/base.h"
#include <csv.h>
#include <stdlib.h>
#include <string.h>

static void quote_from(text_t *csv, size_t start)
{
    size_t length = csv->length - start, size = csv_write(NULL, 0, csv->chars + start, length);
    char *quoted = allocate_zeroed(size, 1);
    csv_write(quoted, size, csv->chars + start, length);
    csv->length = start;
    text_append(csv, quoted, size);
    free(quoted);
}

void csv_append_text(text_t *csv, const char *cell)
{
    size_t start = csv->length;
    // Any of these spaces could hide a formula, and each becomes a plain one.
    text_add(csv, looks_like_formula(cell + strspn(cell, " \t\n\v\f\r")) ? "'" : "");
    text_append_printable(csv, cell);
    // A semicolon separates cells for a spreadsheet in many locales.
    if (strpbrk(csv->chars + start, ",;\""))
        quote_from(csv, start);
}

void csv_append_cell(text_t *csv, const row_t *row, const column_t *column)
{
    if (column->kind == CELL_TEXT)
        csv_append_text(csv, CELL(const char *, row, column));
    else
        append_cell(csv, row, column);
}

void csv_append_header(text_t *csv)
{
    for (size_t i = 0; i < column_count; i++)
        text_printf(csv, "%s%s", columns[i].name, i + 1 < column_count ? "," : "\r\n");
}

void csv_append_row(text_t *csv, const row_t *row)
{
    for (size_t i = 0; i < column_count; i++) {
        csv_append_cell(csv, row, &columns[i]);
        text_add(csv, i + 1 < column_count ? "," : "\r\n");
    }
}
