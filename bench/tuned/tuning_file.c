// Reads tuning files. docs/tuning.md describes the format.
#include "tuning.h"

#include "base/base.h"
#include "base/embedded.h"
#include "base/line_reader.h"
#include <stdlib.h>

typedef struct {
    tuning_entry_t entry;    // holds the present device between lines
    tuning_line_kind_t kind; // of the latest line
    bool has_signature, has_device;
} parser_t;

static char *next_word(char **rest)
{
    char *word = *rest + strspn(*rest, " \t");
    *rest = word + strcspn(word, " \t");
    if (**rest)
        *(*rest)++ = '\0';
    return word;
}

static status_t parse_device(char *rest, tuning_entry_t *entry, fault_t *fault)
{
    const char *backend = next_word(&rest), *arch = next_word(&rest);
    for (entry->backend = 0; entry->backend < BACKEND_COUNT; entry->backend++)
        if (strcmp(backend, backends[entry->backend]->name) == 0)
            break;
    uint64_t number = 0;
    bool has_arch = strcmp(arch, "-") == 0 ||
                    (strncmp(arch, "sm_", 3) == 0 && parse_count(arch + 3, &number) && number < 10000);
    if (entry->backend == BACKEND_COUNT || !has_arch)
        return FAIL(fault, STATUS_USAGE,
                    "a device line is as 'device cuda sm_90 NAME' or 'device opencl - NAME'");
    entry->nvidia_arch = (unsigned)number;
    copy_text(entry->device, sizeof entry->device, trim(rest));
    return STATUS_OK;
}

// Reads what follows the first slash of "scan/rows:2^12/shifted". With no slash, `text` is NULL.
static status_t parse_layout(char *text, tuned_layout_t *layout, fault_t *fault)
{
    char *first = strsep(&text, "/"), *measure = first;
    bool is_flat = !first || (!text && strcmp(first, "shifted") == 0);
    *layout = (tuned_layout_t){.is_shifted = is_flat ? first != NULL : text != NULL};
    if (is_flat)
        return STATUS_OK;
    strsep(&measure, ":");
    for (tuned_kind_t kind = TUNED_ROWS; kind < TUNED_KIND_COUNT; kind++)
        if (strcmp(first, tuned_kind_names[kind]) == 0)
            layout->kind = kind;
    if (layout->kind == TUNED_FLAT || !measure || !parse_size(measure, &layout->measure) ||
        layout->measure == 0 || (text && strcmp(text, "shifted") != 0))
        return FAIL(fault, STATUS_USAGE,
                    "a layout is as in scan/rows:2^12, scan/columns:3, scan/ragged:16 or scan/keys:4, and "
                    "may end in /shifted");
    *layout = round_layout(*layout);
    return STATUS_OK;
}

static status_t parse_type(const char *name, const type_t **type, fault_t *fault)
{
    for (*type = types; *type < types + TYPE_COUNT; ++*type)
        if (strcmp((*type)->name, name) == 0)
            return STATUS_OK;
    return FAIL(fault, STATUS_USAGE, "'%.40s' is not a type", name);
}

static status_t parse_choice(char *rest, tuning_entry_t *entry, fault_t *fault)
{
    char *out_type = next_word(&rest);
    TRY(parse_type(strsep(&out_type, ":"), &entry->type, fault));
    entry->out_type = NULL;
    if (out_type)
        TRY(parse_type(out_type, &entry->out_type, fault));

    const char *op = next_word(&rest);
    if (!find_op(op) && !ends_with_any_case(op, ".h"))
        return FAIL(fault, STATUS_USAGE, "'%.40s' is not an operator, nor a file's name that ends in .h", op);
    copy_text(entry->op, sizeof entry->op, op);

    char *range = next_word(&rest), *dots = strstr(range, "..");
    entry->last = UINT64_MAX;
    if (dots)
        *dots = '\0';
    if (!dots || !parse_size(range, &entry->first) || (dots[2] && !parse_size(dots + 2, &entry->last)) ||
        entry->first > entry->last)
        return FAIL(fault, STATUS_USAGE, "the sizes are not a range, as 2^10+1..2^12 or 2^28..");
    rest = trim(rest);
    if (!*rest)
        return FAIL(fault, STATUS_USAGE, "no choices follow the sizes");
    TRY(check_tuned_params(rest, fault));
    copy_text(entry->params, sizeof entry->params, rest);
    return STATUS_OK;
}

static status_t parse_line(parser_t *parser, char *line, fault_t *fault)
{
    // Text that is pasted from a web page has no-break spaces.
    for (char *space = line; (space = strstr(space, "\xc2\xa0"));) {
        *space = ' ';
        memmove(space + 1, space + 2, strlen(space + 1));
    }
    char *rest = trim(line);
    char *word = next_word(&rest);
    parser->kind = LINE_OTHER;
    if (!*word || *word == '#')
        return STATUS_OK;
    if (strcmp(word, TUNING_SIGNATURE) == 0) {
        uint64_t format = 0;
        parser->has_signature = parse_count(trim(rest), &format) && format == TUNING_FORMAT;
        return parser->has_signature
                   ? STATUS_OK
                   : FAIL(fault, STATUS_USAGE, "the format is '%.20s', and this bench-run reads only %d",
                          rest, TUNING_FORMAT);
    }
    if (!parser->has_signature)
        return FAIL(fault, STATUS_USAGE, "not a tuning file: it does not start with '%s %d'",
                    TUNING_SIGNATURE, TUNING_FORMAT);
    if (strcmp(word, "device") == 0) {
        parser->has_device = true;
        parser->kind = LINE_DEVICE;
        return parse_device(rest, &parser->entry, fault);
    }
    if (parser->entry.shipped && strcmp(word, "default") == 0) {
        copy_text(parser->entry.device, sizeof parser->entry.device, next_word(&rest));
        parser->entry.units = (unsigned)strtoul(rest, &rest, 10);
        parser->entry.bytes_per_cycle = (unsigned)strtoul(rest, NULL, 10);
        parser->has_device = true;
        return STATUS_OK;
    }
    char *layout = word;
    strsep(&layout, "/");
    if (!has_word("scan reduce", word))
        return FAIL(fault, STATUS_USAGE, "a line starts with device, scan or reduce, not '%.40s'", word);
    if (!parser->has_device)
        return FAIL(fault, STATUS_USAGE, "a device line must come first");
    parser->entry.is_scan = strcmp(word, "scan") == 0;
    parser->kind = LINE_CHOICE;
    TRY(parse_layout(layout, &parser->entry.layout, fault));
    return parse_choice(rest, &parser->entry, fault);
}

void insert_tuning_line(tuning_lines_t *file, size_t place, tuning_line_kind_t kind, const char *text,
                        const tuning_entry_t *entry)
{
    text_t copy = {0};
    if (text)
        text_add(&copy, text);
    file->lines = grow(file->lines, file->count, &file->capacity, sizeof *file->lines);
    memmove(&file->lines[place + 1], &file->lines[place], (file->count++ - place) * sizeof *file->lines);
    file->lines[place] = (tuning_line_t){kind, copy.chars, *entry};
}

void tuning_lines_free(tuning_lines_t *file)
{
    for (size_t i = 0; i < file->count; i++)
        free(file->lines[i].text);
    free(file->lines);
}

status_t tuning_read_lines(tuning_lines_t *file, const char *path, fault_t *fault)
{
    parser_t parser = {0};
    line_reader_t reader;
    TRY(line_reader_open(&reader, path, fault));
    status_t status = STATUS_OK;
    while (status == STATUS_OK && (status = line_reader_next(&reader, fault)) == STATUS_OK && reader.line) {
        insert_tuning_line(file, file->count, LINE_OTHER, reader.line,
                           &parser.entry); // before parsing cuts it up
        if (parse_line(&parser, reader.line, fault) != STATUS_OK)
            status = line_reader_blame(&reader, fault);
        file->lines[file->count - 1].kind = parser.kind;
        file->lines[file->count - 1].entry = parser.entry;
    }
    line_reader_close(&reader);
    file->has_signature = parser.has_signature;
    return status;
}

status_t tuning_read(tuning_table_t *table, const char *path, fault_t *fault)
{
    tuning_lines_t file = {0};
    status_t status = tuning_read_lines(&file, path, fault);
    for (size_t i = 0; i < file.count && status == STATUS_OK; i++)
        if (file.lines[i].kind == LINE_CHOICE)
            tuning_set(table, &file.lines[i].entry);
    tuning_lines_free(&file);
    return status;
}

status_t read_embedded_tuning(bool defaults, void (*take)(void *context, const tuning_entry_t *entry),
                              void *context, fault_t *fault)
{
    for (const embedded_file_t *file = embedded_files; file->path; file++) {
        if (!ends_with_any_case(file->path, ".tuning") ||
            ends_with_any_case(file->path, "defaults.tuning") != defaults)
            continue;
        parser_t parser = {.entry.shipped = true};
        for (const char *rest = file->text; *rest; rest += *rest == '\n') {
            char line[256];
            size_t length = strcspn(rest, "\n");
            copy_text(line, min_u64(length + 1, sizeof line), rest);
            rest += length;
            if (parse_line(&parser, line, fault) != STATUS_OK)
                return FAIL(fault, STATUS_FAILED, "%s: %s", file->path, fault->message);
            if (parser.kind == LINE_CHOICE)
                take(context, &parser.entry);
        }
    }
    return STATUS_OK;
}

static void set_entry(void *table, const tuning_entry_t *entry)
{
    tuning_set(table, entry);
}

status_t tuning_read_shipped(tuning_table_t *table, fault_t *fault)
{
    return read_embedded_tuning(false, set_entry, table, fault);
}
