// Lays cells out as an aligned table or as CSV.
#include "document.h"

#include "base/base.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

void layout_cell(layout_t *layout, const char *format, ...)
{
    text_t cell = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&cell, format, arguments);
    va_end(arguments);
    text_append_printable(&layout->cells, text_chars(&cell));
    text_append(&layout->cells, "\n", 1);
    text_free(&cell);
}

void layout_number(layout_t *layout, int decimals, double value, const char *unit)
{
    if (isfinite(value))
        text_printf(&layout->cells, "%.*f%s\n", decimals, value, unit);
    else
        text_add(&layout->cells, "-\n");
}

void layout_cells(layout_t *layout, const char *words)
{
    for (;; words++) {
        int length = (int)strcspn(words, "|");
        layout_cell(layout, "%.*s", length, words);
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
    size_t width = 0;
    for (; *cell && *cell != '\n'; cell++)
        width += (*cell & 0xc0) != 0x80;
    return width;
}

void layout_as_table(layout_t *layout, text_t *out)
{
    static const char spaces[] = "                ";
    size_t columns = strlen(layout->alignment), index = 0;
    size_t *widths = allocate_zeroed(columns, sizeof *widths);
    for (const char *cell = text_chars(&layout->cells); *cell; cell += strcspn(cell, "\n") + 1, index++)
        widths[index % columns] = max_u64(widths[index % columns], width_of(cell));

    char *rest = layout->cells.chars;
    size_t owed = 0; // spaces are written only when something follows them
    index = 0;
    for (char *cell; (cell = next_cell(&rest)); index++) {
        size_t column = index % columns, padding = widths[column] - width_of(cell);
        bool right = layout->alignment[column] == 'r';
        owed += 2 + (right ? padding : 0);
        for (; *cell && owed > 0; owed -= min_u64(owed, sizeof spaces - 1))
            text_append(out, spaces, min_u64(owed, sizeof spaces - 1));
        text_add(out, cell);
        owed += right ? 0 : padding;
        if (column + 1 == columns) {
            text_append(out, "\n", 1);
            owed = 0;
        }
    }
    free(widths);
    text_free(&layout->cells);
}

void layout_as_csv(layout_t *layout, text_t *out)
{
    size_t columns = strlen(layout->alignment), index = 0;
    char *rest = layout->cells.chars;
    for (char *cell; (cell = next_cell(&rest));) {
        csv_append_text(out, cell);
        text_printf(out, "%s", ++index % columns ? "," : "\r\n");
    }
    text_free(&layout->cells);
}
