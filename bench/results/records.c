#include "records.h"

#include "base/base.h"
#include "base/line_reader.h"
#include <csv.h>
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_TITLE_LINES = 100 };

typedef struct {
    const csv_format_t *formats, *format; // the latter is NULL above the first header
    size_t format_count, header_cells;
    const char *no_header; // as read_own_records takes it; else NULL
    file_report_t *report;
    line_reader_t lines;
    struct csv_parser parser;
    uint64_t rows;

    // The record being parsed, which spans lines where a quoted cell does.
    record_t record;
    char chars[2 * MAX_LINE_BYTES + 2 * MAX_CELLS];
    size_t used, longest_cell, filled; // `filled` counts up to the last cell that is not empty
    bool open;

    // A line above the first header that may be a row, and a part of a row that may prove to be the last.
    uint64_t widest_title_line, fragment_line;
    size_t widest_title;
    fault_t fragment_fault;
    uint64_t fragments;
} reader_t;

name_t plain_name(const char *cell)
{
    name_t name = {""};
    size_t length = 0;
    for (const unsigned char *next = (const unsigned char *)cell; *next && length + 1 < sizeof name.chars;
         next++)
        if (isalnum(*next) || (length > 0 && isalnum(next[1])))
            name.chars[length++] = (char)(isalnum(*next) ? tolower(*next) : '_');
    return name;
}

status_t find_in_header(const record_t *header, const char *name, bool required, size_t *place,
                        fault_t *fault)
{
    *place = NOT_FOUND;
    for (size_t i = 0; i < header->count; i++) {
        if (strcmp(plain_name(header->cells[i]).chars, name) != 0)
            continue;
        if (*place != NOT_FOUND)
            return FAIL(fault, STATUS_USAGE, "the header has two '%s' columns", name);
        *place = i;
    }
    if (*place == NOT_FOUND && required)
        return FAIL(fault, STATUS_USAGE, "the header has no '%s' column", name);
    return STATUS_OK;
}

static void on_cell(void *chars, size_t length, void *context)
{
    reader_t *reader = context;
    record_t *record = &reader->record;
    reader->longest_cell = max_u64(reader->longest_cell, length);
    if (record->count++ >= MAX_CELLS || reader->used + length >= sizeof reader->chars)
        return;
    char *cell = reader->chars + reader->used;
    if (length > 0)
        memcpy(cell, chars, length);
    reader->used += length + 1;
    record->cells[record->count - 1] = cell = trim_span(cell, length);
    reader->filled = *cell ? record->count : reader->filled;
}

static void on_record(int terminator, void *context)
{
    (void)terminator;
    ((reader_t *)context)->open = false;
}

static void start_record(reader_t *reader)
{
    reader->record.count = reader->used = reader->longest_cell = reader->filled = 0;
    reader->record.line = reader->lines.number;
    reader->record.cut_short = false;
}

static bool feed(reader_t *reader, const char *line)
{
    size_t length = strlen(line);
    reader->open = true;
    return csv_parse(&reader->parser, line, length, on_cell, on_record, reader) == length &&
           csv_parse(&reader->parser, "\n", 1, on_cell, on_record, reader) == 1;
}

static void reset_parser(reader_t *reader, char separator, bool strict)
{
    csv_free(&reader->parser);
    csv_init(&reader->parser, (strict ? CSV_STRICT : 0) | CSV_REPALL_NL);
    csv_set_delim(&reader->parser, (unsigned char)separator);
    reader->open = false;
}

static const csv_format_t *format_of(const reader_t *reader)
{
    for (const csv_format_t *format = reader->formats; format < reader->formats + reader->format_count;
         format++) {
        unsigned telling = 0;
        for (size_t i = 0; i < reader->record.count; i++)
            telling += has_word(format->telling, plain_name(reader->record.cells[i]).chars);
        if (telling >= (reader->no_header ? 1 : 2))
            return format;
    }
    return NULL;
}

// The separator is the one that makes a header of the line. If there is one, the record is that header.
static const csv_format_t *sniff_header(reader_t *reader, const char *line)
{
    for (const char *separator = ",;\t|"; *separator; separator++) {
        start_record(reader);
        reset_parser(reader, *separator, false);
        bool parsed = feed(reader, line) && !reader->open && reader->record.count <= MAX_CELLS;
        const csv_format_t *format = parsed ? format_of(reader) : NULL;
        if (format) {
            reader->record.separator = *separator;
            reset_parser(reader, *separator, !format->never_quoted);
            return format;
        }
    }
    reset_parser(reader, reader->record.separator, !reader->format || !reader->format->never_quoted);
    return NULL;
}

static void leave_out_fragment(reader_t *reader)
{
    if (!reader->fragment_line)
        return;
    fault_t *note = &reader->report->note;
    if (reader->fragments++ == 0)
        fault_describe(note, "%s:%" PRIu64 ": the last row was cut short, and is left out",
                       reader->lines.path, reader->fragment_line);
    else
        append_text(note->message, sizeof note->message, "; so is line %" PRIu64, reader->fragment_line);
    reader->fragment_line = 0;
}

static void mark_intact(reader_t *reader)
{
    reader->report->intact_bytes = reader->lines.offset;
    reader->report->ends_in_newline = reader->lines.terminated;
}

static status_t take_header(reader_t *reader, const csv_format_t *format, fault_t *fault)
{
    record_t *header = &reader->record;
    // Sorting a whole sheet moves its header among its rows.
    if (!reader->format && 2 * reader->widest_title > reader->filled) {
        header->line = reader->widest_title_line;
        return FAIL(fault, STATUS_USAGE,
                    "this looks like a row, but the header is below it, on line %" PRIu64,
                    reader->lines.number);
    }
    leave_out_fragment(reader);
    reader->format = format;
    reader->header_cells = header->count;
    header->least_cells = reader->filled;
    header->decimal_mark = 0;
    header->as_written = false;
    TRY(format->take_header(format->state, header, fault));
    reader->report->same_layout = header->as_written && header->separator == ',' && !reader->lines.decoded;
    reader->report->columns = header->count;
    mark_intact(reader);
    return STATUS_OK;
}

static size_t count_filled_cells(const char *line)
{
    size_t count = 0;
    for (; *(line += strspn(line, ",;\t|\" ")); line += strcspn(line, ",;\t|"))
        count++;
    return count;
}

static status_t not_a_result_file(reader_t *reader, fault_t *fault)
{
    reader->record.line = 1;
    if (reader->no_header)
        return FAIL(fault, STATUS_USAGE, "%s", reader->no_header);
    return FAIL(
        fault, STATUS_USAGE,
        "not a result file: expected a header with columns such as algorithm and median_us. " FORMATS_READ);
}

static status_t look_for_header(reader_t *reader, const char *line, fault_t *fault)
{
    const csv_format_t *format = sniff_header(reader, line);
    if (format)
        return take_header(reader, format, fault);
    if (count_filled_cells(line) > reader->widest_title) {
        reader->widest_title = count_filled_cells(line);
        reader->widest_title_line = reader->lines.number;
    }
    return reader->lines.number > MAX_TITLE_LINES ? not_a_result_file(reader, fault) : STATUS_OK;
}

static int bracket_depth(const char *cell)
{
    int depth = 0;
    for (; *cell; cell++)
        depth += (strchr("<([{", *cell) != NULL) - (strchr(">)]}", *cell) != NULL);
    return depth;
}

// Mends a cell such as pair<int, float>. The cells lie one after another, so each can grow over the next.
static void rejoin_brackets(reader_t *reader)
{
    record_t *row = &reader->record;
    for (size_t i = 0; i + 1 < row->count && row->count > reader->header_cells;) {
        if (bracket_depth(row->cells[i]) <= 0) {
            i++;
            continue;
        }
        char *end = strchr(row->cells[i], '\0');
        *end = ',';
        memmove(end + 1, row->cells[i + 1], strlen(row->cells[i + 1]) + 1);
        memmove(&row->cells[i + 1], &row->cells[i + 2], (row->count - i - 2) * sizeof(char *));
        row->count--;
        reader->filled -= reader->filled > i + 1;
    }
}

static status_t take_row(reader_t *reader, fault_t *fault)
{
    static char nothing[] = "";
    record_t *row = &reader->record;
    if (reader->format->never_quoted)
        rejoin_brackets(reader);
    row->cut_short = row->count < (row->terminated ? row->least_cells : reader->header_cells);
    if (row->cut_short || reader->filled > reader->header_cells)
        return FAIL(fault, STATUS_USAGE, "%zu cells, but the header has %zu%s", row->count,
                    reader->header_cells,
                    reader->format->never_quoted && !row->cut_short
                        ? "; nvbench does not quote a name that holds a comma, so put quotes around it"
                        : "");
    if (++reader->rows > MAX_FILE_ROWS)
        return FAIL(fault, STATUS_USAGE, "the limit is %d rows a file", MAX_FILE_ROWS);
    for (; row->count < reader->header_cells; row->count++)
        row->cells[row->count] = nothing;
    row->count = reader->header_cells;
    return reader->format->take_row(reader->format->state, row, fault);
}

static status_t parse_line(reader_t *reader, const char *line, fault_t *fault)
{
    if (!feed(reader, line))
        return FAIL(fault, STATUS_USAGE, "%s",
                    reader->record.line < reader->lines.number ? "a quote is never closed"
                                                               : "a quote is out of place");
    if (reader->record.count > MAX_CELLS)
        return FAIL(fault, STATUS_USAGE, "more than %d cells", MAX_CELLS);
    if (reader->longest_cell > MAX_CELL_BYTES)
        return FAIL(fault, STATUS_USAGE, "a cell is longer than %d bytes", MAX_CELL_BYTES);
    if (reader->open && csv_get_buffer_size(&reader->parser) > 2 * (size_t)MAX_CELL_BYTES)
        return FAIL(fault, STATUS_USAGE, "a quote is not closed within %d bytes", MAX_CELL_BYTES);
    if (reader->used > MAX_LINE_BYTES + MAX_CELLS)
        return FAIL(fault, STATUS_USAGE, "the row is longer than %d bytes", MAX_LINE_BYTES);
    reader->record.cut_short =
        reader->open && !reader->record.terminated && reader->record.line == reader->lines.number;
    return reader->record.cut_short ? FAIL(fault, STATUS_USAGE, "a quote is never closed") : STATUS_OK;
}

// Only what follows a fragment tells a crash, which ends a file, from damage in its middle.
static status_t blame_fragment(reader_t *reader, fault_t *fault)
{
    reader->record.line = reader->fragment_line;
    *fault = reader->fragment_fault;
    return STATUS_USAGE;
}

// Joining files with cat leaves headers among the rows. No header is a good row, so only bad rows need a
// look.
static status_t reconsider(reader_t *reader, const char *line, fault_t *fault)
{
    uint64_t first_line = reader->record.line;
    bool is_title = count_filled_cells(line) == 1, is_fragment = reader->record.cut_short || is_title;
    if (first_line < reader->lines.number)
        return STATUS_USAGE;
    const csv_format_t *format = sniff_header(reader, line);
    if (format)
        return take_header(reader, format, fault);
    if (reader->fragment_line)
        return blame_fragment(reader, fault);
    if (!is_fragment)
        return STATUS_USAGE;
    reader->fragment_line = first_line;
    reader->fragment_fault = *fault;
    reader->report->same_layout &= !reader->record.terminated; // it may be a remark, which must not be lost
    return STATUS_OK;
}

static status_t take_line(reader_t *reader, const char *line, bool terminated, fault_t *fault)
{
    if (!reader->format)
        return look_for_header(reader, line, fault);
    if (!reader->open)
        start_record(reader);
    reader->record.terminated = terminated;
    status_t status = parse_line(reader, line, fault);
    if (status == STATUS_OK && (reader->open || reader->filled == 0))
        return STATUS_OK;
    if (status == STATUS_OK)
        status = take_row(reader, fault);
    if (status != STATUS_OK)
        return reconsider(reader, line, fault);
    mark_intact(reader);
    return reader->fragment_line ? blame_fragment(reader, fault) : STATUS_OK;
}

// cat runs a last row that has no line ending into the next file's header.
static status_t take_joined_line(reader_t *reader, char *line, fault_t *fault)
{
    char *header = reader->format && !reader->open && *line == '1' ? strstr(line, "schema,device,") : NULL;
    if (!header || !strstr(header, ",median_us,"))
        return take_line(reader, line, reader->lines.terminated, fault);
    bool has_bom = header - line > 3 && memcmp(header - 3, "\xef\xbb\xbf", 3) == 0;
    header[has_bom ? -3 : 0] = '\0';
    TRY(take_line(reader, line, false, fault));
    *header = 's';
    return take_line(reader, header, reader->lines.terminated, fault);
}

static status_t too_large(const char *path, fault_t *fault)
{
    return FAIL(fault, STATUS_USAGE, "%s is larger than the limit of %s", path,
                format_bytes((double)MAX_FILE_BYTES).chars);
}

// Whether the file opens a JSON object. If so it is left at the brace, and otherwise as it was.
static bool starts_json(FILE *file)
{
    char start[64] = "";
    size_t length = fread(start, 1, sizeof start - 1, file);
    size_t brace = strspn(start, "\xef\xbb\xbf \t\r\n");
    bool is_json =
        start[brace] == '{' && strchr("\"}", start[brace + 1 + strspn(start + brace + 1, " \t\r\n")]);
    while (length > (is_json ? brace : 0))
        ungetc((unsigned char)start[--length], file);
    return is_json;
}

static status_t read_lines(reader_t *reader, fault_t *fault)
{
    line_reader_t *lines = &reader->lines;
    struct stat about;
    if (fstat(fileno(lines->file), &about) == 0 && (uint64_t)about.st_size > MAX_FILE_BYTES)
        return too_large(lines->path, fault);
    const csv_format_t *last = &reader->formats[reader->format_count - 1];
    if (last->take_json && starts_json(lines->file))
        return last->take_json(lines->file, lines->path, last, fault);
    status_t status = STATUS_OK;
    while (status == STATUS_OK) {
        TRY(line_reader_next(lines, fault));
        if (lines->offset > MAX_FILE_BYTES) // a pipe has no size to ask for
            return too_large(lines->path, fault);
        if (!lines->line)
            break;
        status = take_joined_line(reader, lines->line, fault);
    }
    if (status == STATUS_OK && !reader->format && reader->widest_title == 0)
        return FAIL(fault, STATUS_USAGE, "%s is empty", lines->path);
    if (status == STATUS_OK && !reader->format)
        status = not_a_result_file(reader, fault);
    if (status == STATUS_OK && reader->open)
        status = FAIL(fault, STATUS_USAGE, "a quote is never closed");
    if (status == STATUS_OK)
        leave_out_fragment(reader);
    lines->number = reader->record.line;
    return status == STATUS_OK ? status : line_reader_blame(lines, fault);
}

static status_t read_file(const char *path, const csv_format_t *formats, size_t format_count,
                          const char *no_header, file_report_t *report, fault_t *fault)
{
    *report = (file_report_t){0};
    reader_t *reader = allocate_zeroed(1, sizeof *reader);
    reader->formats = formats;
    reader->format_count = format_count;
    reader->no_header = no_header;
    reader->report = report;
    reader->record = (record_t){.path = path, .separator = ','};
    status_t status = line_reader_open(&reader->lines, path, fault);
    if (status == STATUS_OK) {
        csv_init(&reader->parser, 0);
        status = read_lines(reader, fault);
        csv_free(&reader->parser);
        line_reader_close(&reader->lines);
    }
    free(reader);
    return status;
}

status_t read_records(const char *path, const csv_format_t *formats, size_t format_count,
                      file_report_t *report, fault_t *fault)
{
    return read_file(path, formats, format_count, NULL, report, fault);
}

status_t read_own_records(const char *path, const csv_format_t *format, const char *no_header,
                          file_report_t *report, fault_t *fault)
{
    return read_file(path, format, 1, no_header, report, fault);
}
