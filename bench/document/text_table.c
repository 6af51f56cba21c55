// Lays cells out as an aligned table or as CSV.
#include "document.h"

#include "base/base.h"
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { INDENT = 2, LEAST_CUT_WIDTH = 12 };

void table_cell(text_table_t *text_table, const char *format, ...)
{
    text_t cell = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&cell, format, arguments);
    va_end(arguments);
    text_append_printable(&text_table->cells, text_chars(&cell));
    text_append(&text_table->cells, "\n", 1);
    text_free(&cell);
}

void table_number(text_table_t *text_table, int decimals, double value, const char *unit)
{
    if (isfinite(value))
        text_printf(&text_table->cells, "%.*f%s\n", decimals, value, unit);
    else
        text_add(&text_table->cells, "-\n");
}

const char *host_mark(text_table_t *text_table, const row_t *row)
{
    bool is_marked = row && row_has_time(row) && row_includes_host(row);
    text_table->has_host_mark |= is_marked;
    return is_marked ? "+" : "";
}

void table_cells(text_table_t *text_table, const char *words)
{
    for (;; words++) {
        int length = (int)strcspn(words, "|");
        table_cell(text_table, "%.*s", length, words);
        words += length;
        if (!*words)
            return;
    }
}

// Cuts the next cell off; NULL after the last.
static char *next_cell(char **rest)
{
    return *rest && **rest ? strsep(rest, "\n") : NULL;
}

static size_t width_of(const char *cell)
{
    return characters_in(cell, strcspn(cell, "\n"));
}

// The caller frees them.
static size_t *measure_columns(const text_table_t *text_table)
{
    size_t columns = strlen(text_table->alignment), index = 0;
    size_t *widths = allocate_zeroed(columns, sizeof *widths);
    for (const char *cell = text_chars(&text_table->cells); *cell; cell += strcspn(cell, "\n") + 1, index++)
        widths[index % columns] = max_u64(widths[index % columns], width_of(cell));
    return widths;
}

// A column of no width takes no gap either.
static size_t line_width(const size_t *widths, size_t columns, size_t gap)
{
    size_t width = INDENT;
    for (size_t i = 0; i < columns; i++)
        width += widths[i] + (widths[i] && i ? gap : 0);
    return width;
}

size_t table_width(const text_table_t *text_table)
{
    size_t *widths = measure_columns(text_table),
           width = line_width(widths, strlen(text_table->alignment), 1);
    free(widths);
    return width;
}

// Returns the gap between columns.
static size_t fit_columns(const text_table_t *text_table, size_t *widths)
{
    size_t columns = strlen(text_table->alignment), room = text_table->width ? text_table->width : SIZE_MAX;
    for (size_t i = columns; i-- > 0 && line_width(widths, columns, 1) > room;)
        widths[i] = isupper((unsigned char)text_table->alignment[i]) ? 0 : widths[i];
    while (line_width(widths, columns, 1) > room) {
        size_t *widest = NULL;
        for (size_t i = 0; i < columns; i++)
            if (text_table->alignment[i] == 'l' && widths[i] > (widest ? *widest : LEAST_CUT_WIDTH))
                widest = &widths[i];
        if (!widest)
            break;
        --*widest;
    }
    return line_width(widths, columns, 2) > room ? 1 : 2;
}

void table_as_text(text_table_t *text_table, text_t *out)
{
    size_t columns = strlen(text_table->alignment), index = 0;
    size_t *widths = measure_columns(text_table), gap = fit_columns(text_table, widths);
    char *rest = text_table->cells.chars;
    size_t owed = 0; // spaces are written only when something follows them
    for (char *cell; (cell = next_cell(&rest)); index++) {
        size_t column = index % columns, width = widths[column],
               padding = width - min_u64(width, width_of(cell));
        bool right = tolower((unsigned char)text_table->alignment[column]) == 'r';
        owed = (column == 0 ? INDENT : width ? owed + gap : owed) + (right ? padding : 0);
        if (*cell && width > 0) {
            text_printf(out, "%*s%s", (int)owed, "", shortened(cell, width));
            owed = 0;
        }
        owed += right ? 0 : padding;
        if (column + 1 == columns)
            text_append(out, "\n", 1);
    }
    free(widths);
    text_free(&text_table->cells);
}

void table_as_csv(text_table_t *text_table, text_t *out)
{
    size_t columns = strlen(text_table->alignment), index = 0;
    char *rest = text_table->cells.chars;
    for (char *cell; (cell = next_cell(&rest));) {
        csv_append_text(out, cell);
        text_printf(out, "%s", ++index % columns ? "," : "\r\n");
    }
    text_free(&text_table->cells);
}
