// Reads and writes tuning files. docs/tuning.md describes the format.
#include "tuning.h"

#include "base/base.h"
#include "base/embedded.h"
#include "base/files.h"
#include "base/line_reader.h"
#include <stdlib.h>

static const char signature[] = "scanbench-tuning";

typedef struct {
    tuning_table_t *table;
    tuning_entry_t entry; // holds the present device between lines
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

static status_t parse_choice(char *rest, tuning_entry_t *entry, fault_t *fault)
{
    const char *type = next_word(&rest);
    for (entry->type = types; strcmp(entry->type->name, type) != 0; entry->type++)
        if (entry->type == &types[TYPE_COUNT - 1])
            return FAIL(fault, STATUS_USAGE, "'%.40s' is not a type", type);

    const char *op = next_word(&rest);
    for (entry->op = ops; strcmp(entry->op->name, op) != 0; entry->op++)
        if (entry->op == &ops[OP_COUNT - 1])
            return FAIL(fault, STATUS_USAGE, "'%.40s' is not an operator", op);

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
    char *rest = trim(line);
    const char *word = next_word(&rest);
    if (!*word || *word == '#')
        return STATUS_OK;
    if (strcmp(word, signature) == 0) {
        uint64_t format = 0;
        parser->has_signature = parse_count(trim(rest), &format) && format == TUNING_FORMAT;
        return parser->has_signature
                   ? STATUS_OK
                   : FAIL(fault, STATUS_USAGE, "the format is '%.20s', and this bench-run reads only %d",
                          rest, TUNING_FORMAT);
    }
    if (!parser->has_signature)
        return FAIL(fault, STATUS_USAGE, "not a tuning file: it does not start with '%s %d'", signature,
                    TUNING_FORMAT);
    if (strcmp(word, "device") == 0) {
        parser->has_device = true;
        return parse_device(rest, &parser->entry, fault);
    }
    if (!has_word("scan reduce", word))
        return FAIL(fault, STATUS_USAGE, "a line starts with device, scan or reduce, not '%.40s'", word);
    if (!parser->has_device)
        return FAIL(fault, STATUS_USAGE, "a device line must come first");
    parser->entry.is_scan = strcmp(word, "scan") == 0;
    TRY(parse_choice(rest, &parser->entry, fault));
    tuning_set(parser->table, &parser->entry);
    return STATUS_OK;
}

status_t tuning_read(tuning_table_t *table, const char *path, fault_t *fault)
{
    parser_t parser = {.table = table};
    line_reader_t reader;
    TRY(line_reader_open(&reader, path, fault));
    status_t status = STATUS_OK;
    while (status == STATUS_OK && (status = line_reader_next(&reader, fault)) == STATUS_OK && reader.line)
        if (parse_line(&parser, reader.line, fault) != STATUS_OK)
            status = line_reader_blame(&reader, fault);
    line_reader_close(&reader);
    return status;
}

status_t tuning_read_shipped(tuning_table_t *table, fault_t *fault)
{
    status_t status = STATUS_OK;
    for (const embedded_file_t *file = embedded_files; file->path && status == STATUS_OK; file++) {
        if (!ends_with_any_case(file->path, ".tuning"))
            continue;
        parser_t parser = {.table = table, .entry.shipped = true};
        text_t copy = {0};
        text_printf(&copy, "%s", file->text);
        for (char *rest = copy.chars, *line; status == STATUS_OK && (line = strsep(&rest, "\n"));)
            if (parse_line(&parser, line, fault) != STATUS_OK)
                status = FAIL(fault, STATUS_FAILED, "%s: %s", file->path, fault->message);
        text_free(&copy);
    }
    return status;
}

static int compare_devices(const tuning_entry_t *a, const tuning_entry_t *b)
{
    int by_name = strcmp(a->device, b->device);
    return by_name ? by_name : (int)a->backend - (int)b->backend;
}

static int compare_subjects(const tuning_entry_t *a, const tuning_entry_t *b)
{
    if (compare_devices(a, b))
        return compare_devices(a, b);
    if (a->is_scan != b->is_scan)
        return b->is_scan - a->is_scan;
    return (int)(a->type != b->type ? a->type - b->type : a->op - b->op);
}

static int compare_entries(const void *first, const void *second)
{
    const tuning_entry_t *a = first, *b = second;
    return compare_subjects(a, b) ? compare_subjects(a, b) : (a->first > b->first) - (a->first < b->first);
}

static void write_entry(text_t *file, const tuning_entry_t *entry, uint64_t last)
{
    char range[100] = "";
    short_text_t below = format_size(entry->first - 1);
    if (strchr(below.chars, '^'))
        append_text(range, sizeof range, "%s+1", below.chars);
    else
        append_text(range, sizeof range, "%s", format_size(entry->first).chars);
    append_text(range, sizeof range, "..%s", last == UINT64_MAX ? "" : format_size(last).chars);
    text_printf(file, "%-6s %-3s %s %-12s %s\n", entry->is_scan ? "scan" : "reduce", entry->type->name,
                entry->op->name, range, entry->params);
}

static void write_entries(text_t *file, const tuning_entry_t *entries, size_t count)
{
    text_printf(
        file,
        "%s %d\n# Written by `bench-run tune`. Primitive, type, operator, sizes, and choices as --params "
        "takes them.\n",
        signature, TUNING_FORMAT);
    for (size_t i = 0, next = 0; i < count; i = next) {
        const tuning_entry_t *entry = &entries[i];
        if (i == 0 || compare_devices(entry, entry - 1)) {
            text_printf(file, "\ndevice %s ", backends[entry->backend]->name);
            text_printf(file, entry->nvidia_arch ? "sm_%u" : "-", entry->nvidia_arch);
            text_printf(file, " %s\n", entry->device);
        }
        for (next = i + 1; next < count; next++)
            if (compare_subjects(entry, &entries[next]) ||
                entries[next].first - 1 != entries[next - 1].last ||
                strcmp(entry->params, entries[next].params) != 0)
                break;
        write_entry(file, entry, entries[next - 1].last);
    }
}

status_t tuning_write(tuning_table_t *table, const char *path, fault_t *fault)
{
    if (table->count > 0)
        qsort(table->entries, table->count, sizeof *table->entries, compare_entries);
    text_t text = {0};
    write_entries(&text, table->entries, table->count);
    status_t status = save_text(path, &text, true, fault);
    text_free(&text);
    return status;
}
