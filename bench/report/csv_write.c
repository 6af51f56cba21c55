// Rows as RFC 4180 text.
#include "columns.h"

#include "scanbench/base.h"
#include <csv.h>
#include <stdlib.h>
#include <string.h>

void csv_append_text(text_t *csv, const char *cell)
{
    text_t safe = {0};
    text_printf(&safe, "%s", looks_like_formula(cell) ? "'" : "");
    text_append_printable(&safe, cell);
    // A semicolon separates cells for a spreadsheet in many locales.
    if (strpbrk(text_chars(&safe), ",;\"")) {
        size_t size = csv_write(NULL, 0, safe.chars, safe.length);
        char *quoted = allocate_zeroed(size, 1);
        text_append(csv, quoted, csv_write(quoted, size, safe.chars, safe.length));
        free(quoted);
    } else {
        text_append(csv, text_chars(&safe), safe.length);
    }
    text_free(&safe);
}

static void end_cell(text_t *csv, size_t index)
{
    text_printf(csv, "%s", index + 1 < column_count ? "," : "\r\n");
}

void csv_append_header(text_t *csv)
{
    for (size_t i = 0; i < column_count; i++) {
        csv_append_text(csv, columns[i].name);
        end_cell(csv, i);
    }
}

void csv_append_row(text_t *csv, const row_t *row)
{
    for (size_t i = 0; i < column_count; i++) {
        if (columns[i].kind == CELL_TEXT)
            csv_append_text(csv, CELL(const char *, row, &columns[i]));
        else
            append_cell(csv, row, &columns[i]);
        end_cell(csv, i);
    }
}
