// Text with one number a line, as an editor or a spreadsheet saves it.
#include "data_files.h"

#include "base/base.h"
#include "base/line_reader.h"
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

// The line's one cell, without quotes, or the empty cells that a spreadsheet leaves after it.
static char *cell_of(char *line)
{
    char *cell = trim(line);
    size_t length = strlen(cell);
    while (length > 0 && strchr(",;\t ", cell[length - 1]))
        cell[--length] = '\0';
    if (length >= 2 && cell[0] == '"' && cell[length - 1] == '"') {
        cell[length - 1] = '\0';
        cell = trim(cell + 1);
    }
    static const char unicode_minus[] = "\xe2\x88\x92";
    if (strncmp(cell, unicode_minus, 3) == 0) {
        cell += 2;
        *cell = '-';
    }
    return cell;
}

// A header starts with a word. A mistyped first number, such as "1O" or "$5", must not vanish as one.
static bool is_header(const char *cell)
{
    static const char *const missing_values[] = {"NA", "N/A", "null", "None"};
    double value = 0;
    for (size_t i = 0; i < COUNT_OF(missing_values); i++)
        if (strcasecmp(cell, missing_values[i]) == 0)
            return false;
    const char *word = cell + strcspn(cell, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789");
    return !parse_real(cell, &value) && (isalpha((unsigned char)*word) || (!*word && (*cell & 0x80)));
}

// Spreadsheets write their errors as "#N/A" and "#DIV/0!", which are no comments.
static bool is_comment(const char *cell)
{
    if (cell[0] != '#')
        return false;
    return strcmp(cell, "#N/A") != 0 && (strchr(cell, ' ') || !strchr("!?", cell[strlen(cell) - 1]));
}

static status_t append_value(dataset_t *dataset, uint64_t *capacity, const char *cell, fault_t *fault)
{
    bits_t bits = 0;
    if (convert_text(dataset->type, cell, &bits, fault) != STATUS_OK)
        return FAIL(fault, STATUS_USAGE, "'%.60s' %s", cell, fault->message);
    if (dataset->n == *capacity) {
        *capacity = max_u64(1024, 2 * *capacity);
        void *moved = reallocarray(dataset->values, *capacity, dataset->type->bytes);
        if (!moved)
            return FAIL(fault, STATUS_USAGE, "host memory has no room for more values");
        dataset->values = moved;
    }
    set_element(dataset->type, dataset->values, dataset->n++, bits);
    return STATUS_OK;
}

static status_t read_lines(dataset_t *dataset, line_reader_t *reader, fault_t *note, fault_t *fault)
{
    uint64_t capacity = 0;
    bool seen_header = false;
    for (;;) {
        TRY(line_reader_next(reader, fault));
        if (!reader->line)
            break;
        const char *cell = cell_of(reader->line);
        if (!*cell || is_comment(cell))
            continue;
        if (dataset->n == 0 && !seen_header && *cell != '#' && is_header(cell)) {
            seen_header = true;
            fault_describe(note, "%s:%" PRIu64 ": took '%.60s' as a header", reader->path, reader->number,
                           cell);
        } else if (append_value(dataset, &capacity, cell, fault) != STATUS_OK) {
            return line_reader_blame(reader, fault);
        }
    }
    if (dataset->n == 0 && seen_header)
        return FAIL(fault, STATUS_USAGE, "%s, and no number follows it", note->message);
    if (dataset->n == 0)
        return FAIL(fault, STATUS_USAGE, "%s holds no numbers (--size 0 runs on an empty input)",
                    reader->path);
    return STATUS_OK;
}

status_t read_text_values(dataset_t *dataset, const char *path, fault_t *note, fault_t *fault)
{
    line_reader_t reader;
    TRY(line_reader_open(&reader, path, fault));
    status_t status = read_lines(dataset, &reader, note, fault);
    line_reader_close(&reader);
    return status;
}
