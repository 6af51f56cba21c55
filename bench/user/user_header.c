// Reads the `// key: value` lines that open a user's kernel.
#include "base/base.h"
#include "user_kernel.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

typedef enum {
    KEY_PRIMITIVE,
    KEY_SCHEDULE,
    KEY_TYPES,
    KEY_OPS,
    KEY_WG,
    KEY_ITEMS,
    KEY_SCRATCH,
    KEY_COUNT
} header_key_t;

static const char *const key_names[] = {"primitive", "schedule", "types", "ops", "wg", "items", "scratch"};
static const char *const schedule_names[] = {"per-tile", "single-launch"};

bool listed_allows(const listed_t *list, unsigned value)
{
    for (unsigned i = 0; i < list->count; i++)
        if (list->values[i] == value)
            return true;
    return list->count == 0;
}

// NULL after the last.
static const char *choice_of(header_key_t key, unsigned index)
{
    if (key == KEY_PRIMITIVE)
        return index < PRIMITIVE_COUNT ? primitive_names[index] : NULL;
    if (key == KEY_SCHEDULE)
        return index < COUNT_OF(schedule_names) ? schedule_names[index] : NULL;
    if (key == KEY_TYPES)
        return index < TYPE_COUNT ? types[index].name : NULL;
    return index < OP_COUNT ? ops[index]->name : NULL;
}

static status_t offer_choices(header_key_t key, fault_t *fault)
{
    for (unsigned i = 0; choice_of(key, i); i++)
        append_text(fault->message, sizeof fault->message, "%s %s", i ? "," : "", choice_of(key, i));
    return STATUS_USAGE;
}

static status_t parse_word(header_key_t key, const char *word, unsigned *value, fault_t *fault)
{
    enum { MOST = 1 << 16 };
    if (key == KEY_WG || key == KEY_ITEMS) {
        uint64_t number = 0;
        if (!parse_count(word, &number) || number < 1 || number > MOST)
            return FAIL(fault, STATUS_USAGE, "%s has '%.100s'; write whole numbers from 1 to %d, as 64, 128",
                        key_names[key], word, MOST);
        *value = (unsigned)number;
        return STATUS_OK;
    }
    for (*value = 0; choice_of(key, *value); ++*value)
        if (strcasecmp(word, choice_of(key, *value)) == 0)
            return STATUS_OK;
    fault_describe(fault, "%s has '%.100s'; write one of", key_names[key], word);
    return offer_choices(key, fault);
}

static status_t parse_list(header_key_t key, char *words, listed_t *list, fault_t *fault)
{
    if ((key == KEY_TYPES || key == KEY_OPS) && strcmp(words, "all") == 0) {
        for (; choice_of(key, list->count); list->count++)
            list->values[list->count] = list->count;
        return STATUS_OK;
    }
    for (char *word; (word = strsep(&words, ", \t"));) {
        unsigned value = 0;
        if (!*word)
            continue;
        TRY(parse_word(key, word, &value, fault));
        if (list->count > 0 && listed_allows(list, value))
            continue;
        if (list->count == MAX_LISTED)
            return FAIL(fault, STATUS_USAGE, "%s has more than %d values", key_names[key], MAX_LISTED);
        list->values[list->count++] = value;
    }
    if (list->count == 0)
        return FAIL(fault, STATUS_USAGE, "%s is empty; list its values, or remove the line", key_names[key]);
    return STATUS_OK;
}

static status_t parse_scratch(char *value, kernel_header_t *header, fault_t *fault)
{
    char *first = trim(strsep(&value, "+"));
    bool valid = parse_count(value ? trim(value) : first, &header->scratch_per_group) &&
                 (!value || parse_count(first, &header->scratch_in_all));
    if (!valid || header->scratch_per_group > 64 * KIB || header->scratch_in_all > 1024 * MIB)
        return FAIL(fault, STATUS_USAGE,
                    "scratch takes bytes for each work-group, as 8 (at most 65536), or bytes in all and "
                    "then for each, as 4 + 8 (at most 2^30 in all)");
    return STATUS_OK;
}

static status_t parse_value(header_key_t key, char *value, kernel_header_t *header, fault_t *fault)
{
    listed_t *lists[KEY_COUNT] = {[KEY_TYPES] = &header->types,
                                  [KEY_OPS] = &header->ops,
                                  [KEY_WG] = &header->wg,
                                  [KEY_ITEMS] = &header->items};
    if (lists[key])
        return parse_list(key, value, lists[key], fault);
    if (key == KEY_SCRATCH)
        return parse_scratch(value, header, fault);
    unsigned choice = 0;
    TRY(parse_word(key, value, &choice, fault));
    if (key == KEY_PRIMITIVE)
        header->primitive = (primitive_t)choice;
    else
        header->schedule = (schedule_t)choice;
    return STATUS_OK;
}

typedef struct {
    kernel_header_t *header;
    unsigned line;
    unsigned seen_on[KEY_COUNT];
    unsigned last_key_line;
    char stranger[40]; // the latest key that is not ours
    unsigned stranger_line;
} parser_t;

static status_t refuse_stranger(parser_t *parser, fault_t *fault)
{
    parser->line = parser->stranger_line;
    fault_describe(fault,
                   "unknown key '%s'; put an empty // line between the header and a remark, or use one of",
                   parser->stranger);
    for (size_t key = 0; key < KEY_COUNT; key++)
        append_text(fault->message, sizeof fault->message, "%s %s", key ? "," : "", key_names[key]);
    return STATUS_USAGE;
}

// A lower-case `word:` right beside a key is taken for a mistyped one. Elsewhere it is a remark.
static status_t parse_comment(parser_t *parser, char *comment, fault_t *fault)
{
    char *name = trim(strsep(&comment, ":"));
    if (!comment || !*name || strpbrk(name, " \t") || strncmp(comment, "//", 2) == 0)
        return STATUS_OK;
    header_key_t key = 0;
    while (key < KEY_COUNT && strcasecmp(name, key_names[key]) != 0)
        key++;
    bool follows_key = parser->last_key_line && parser->last_key_line + 1 == parser->line;
    if (!islower((unsigned char)*name) && (key == KEY_COUNT || (parser->last_key_line && !follows_key)))
        return STATUS_OK;
    if (key == KEY_COUNT) {
        copy_text(parser->stranger, sizeof parser->stranger, name);
        parser->stranger_line = parser->line;
        return follows_key ? refuse_stranger(parser, fault) : STATUS_OK;
    }
    if (parser->stranger_line && parser->stranger_line + 1 == parser->line)
        return refuse_stranger(parser, fault);
    if (parser->seen_on[key])
        return FAIL(fault, STATUS_USAGE, "%s is also on line %u; keep one of them", name,
                    parser->seen_on[key]);
    parser->seen_on[key] = parser->last_key_line = parser->line;
    return parse_value(key, trim(comment), parser->header, fault);
}

static status_t parse_lines(parser_t *parser, char *text, fault_t *fault)
{
    bool in_block_comment = false;
    for (char *line; (line = strsep(&text, "\n"));) {
        parser->line++;
        line = trim(line);
        if (in_block_comment || strncmp(line, "/*", 2) == 0)
            in_block_comment = !strstr(line, "*/");
        else if (strncmp(line, "//", 2) == 0)
            TRY(parse_comment(parser, line + strspn(line, "/"), fault));
        else if (*line)
            break;
    }
    return STATUS_OK;
}

static status_t complete(parser_t *parser, fault_t *fault)
{
    kernel_header_t *header = parser->header;
    for (header_key_t key = KEY_PRIMITIVE; key <= KEY_SCHEDULE; key++) {
        if (parser->seen_on[key])
            continue;
        parser->line = 1;
        fault_describe(fault, "the header has no %s; above all code, add '// %s: NAME' with one of",
                       key_names[key], key_names[key]);
        return offer_choices(key, fault);
    }
    if (header->types.count == 0)
        TRY(parse_list(KEY_TYPES, (char[]){"all"}, &header->types, fault));
    if (header->ops.count == 0)
        TRY(parse_list(KEY_OPS, (char[]){"sum, min, max"}, &header->ops, fault));
    parser->line = parser->seen_on[KEY_OPS];
    for (unsigned i = 0; i < header->ops.count; i++) {
        const op_t *op = ops[header->ops.values[i]];
        if (op->only_type && !listed_allows(&header->types, op->only_type->id))
            return FAIL(fault, STATUS_USAGE, "%s is defined for %s only; add that to types", op->name,
                        op->only_type->name);
    }
    return STATUS_OK;
}

status_t parse_kernel_header(const char *text, const char *path, kernel_header_t *header, fault_t *fault)
{
    *header = (kernel_header_t){.scratch_per_group = 8};
    parser_t parser = {.header = header};
    text_t copy = {0};
    text_printf(&copy, "%s\n", text);
    status_t status = parse_lines(&parser, copy.chars, fault);
    text_free(&copy);
    if (status == STATUS_OK)
        status = complete(&parser, fault);
    return status == STATUS_OK ? status : FAIL(fault, status, "%s:%u: %s", path, parser.line, fault->message);
}
