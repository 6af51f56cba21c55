// Text with one number a line, as an editor or a spreadsheet saves it.
#include "data_files.h"

#include "base/base.h"
#include "base/line_reader.h"
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

// Without the empty cells that a spreadsheet leaves at its end.
static char *trim_line(char *line)
{
    line = trim(line);
    for (size_t length = strlen(line); length > 0 && strchr(",;\t ", line[length - 1]);)
        line[--length] = '\0';
    return line;
}

// Spaces separate columns only among numbers, as NumPy's savetxt writes them.
static size_t count_cells(const char *line)
{
    const char *separator = strchr(line, '\t')                                   ? "\t"
                            : strchr(line, ';')                                  ? ";"
                            : strchr(line, ',') || isalpha((unsigned char)*line) ? ","
                                                                                 : " ";
    size_t count = 1;
    for (bool quoted = false; *line; line++) {
        quoted ^= *line == '"';
        count += !quoted && *line == *separator && !(*line == ' ' && line[1] == ' ');
    }
    return count;
}

static char *unquote(char *cell)
{
    char *closing = *cell == '"' ? strchr(cell + 1, '"') : NULL;
    if (closing && !closing[1])
        cell = trim_span(cell + 1, (size_t)(closing - cell - 1));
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

static status_t convert_cell(const type_t *type, const char *cell, bool was_quoted, bits_t *bits,
                             fault_t *fault)
{
    if (!*cell && type->kind != KIND_FLOAT)
        return FAIL(fault, STATUS_USAGE,
                    "\"\" is a missing value, which %s cannot hold (a float holds it as NaN)", type->name);
    if (convert_text(type, *cell ? cell : "nan", bits, fault) == STATUS_OK)
        return STATUS_OK;
    if (!was_quoted && count_cells(cell) > 1)
        return FAIL(fault, STATUS_USAGE,
                    "'%.60s' looks like %zu columns, and only one is read: save that column alone. If it is "
                    "one number, write it with a decimal point and no separators",
                    cell, count_cells(cell));
    return FAIL(fault, STATUS_USAGE, "'%.60s' %s", cell, fault->message);
}

static status_t append_value(dataset_t *dataset, uint64_t *capacity, bits_t bits, fault_t *fault)
{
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

// Lines of one kind that the user should hear of.
typedef struct {
    uint64_t count, first;
} tally_t;

static void tally(tally_t *lines, uint64_t count, uint64_t first)
{
    lines->first = lines->count ? lines->first : first;
    lines->count += count;
}

static void note_tally(const tally_t *lines, const char *path, const char *what, fault_t *note)
{
    if (lines->count > 0)
        append_text(note->message, sizeof note->message, "%s%s:%" PRIu64 ": %s (%" PRIu64 " in all)",
                    *note->message ? "\n" : "", path, lines->first, what, lines->count);
}

static status_t read_lines(dataset_t *dataset, line_reader_t *reader, fault_t *note, fault_t *fault)
{
    uint64_t capacity = 0, blanks = 0;
    tally_t missing = {0}, gaps = {0};
    bool seen_header = false;
    for (*note->message = '\0';;) {
        TRY(line_reader_next(reader, fault));
        if (!reader->line)
            break;
        char *line = trim_line(reader->line);
        bool is_blank = !*line, is_quoted = *line == '"' && count_cells(line) == 1;
        const char *cell = unquote(line);
        blanks += is_blank && dataset->n > 0;
        if (is_blank || is_comment(cell))
            continue;
        if (dataset->n == 0 && *cell != '#' && is_header(cell)) {
            if (seen_header)
                return FAIL(fault, STATUS_USAGE,
                            "%s, and line %" PRIu64 " ('%.60s') is not a number either; "
                            "keep one line above the numbers, or start the others with #",
                            note->message, reader->number, cell);
            seen_header = true;
            fault_describe(note, "%s:%" PRIu64 ": took '%.60s' as a header", reader->path, reader->number,
                           cell);
            continue;
        }
        bits_t bits = 0;
        if (convert_cell(dataset->type, cell, is_quoted, &bits, fault) != STATUS_OK ||
            append_value(dataset, &capacity, bits, fault) != STATUS_OK)
            return line_reader_blame(reader, fault);
        tally(&missing, !*cell, reader->number);
        tally(&gaps, blanks, reader->number);
        blanks = 0;
    }
    note_tally(&missing, reader->path, "took \"\" as NaN", note);
    // A spreadsheet saves an empty cell as a blank line.
    note_tally(&gaps, reader->path, "passed over a blank line above this value", note);
    if (dataset->n == 0 && seen_header)
        return FAIL(fault, STATUS_USAGE, "%s, and no number follows it", note->message);
    if (dataset->n == 0)
        return FAIL(fault, STATUS_USAGE, "%s holds no numbers", reader->path);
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
