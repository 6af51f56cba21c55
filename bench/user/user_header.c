// Reads the `// key: value` lines that open a user's kernel.
#include "user_header.h"
#include "algorithms/catalogue.h"
#include "base/base.h"
#include "problem/tokens.h"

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
    KEY_KERNEL, // from here on, words that a remark may well start with
    KEY_LOCAL,
    KEY_SIZE_MULTIPLE,
    KEY_SIZE_MIN,
    KEY_SIZE_MAX,
    KEY_IN_PLACE,
    KEY_SEGMENTS,
    KEY_SHAPE,
    KEY_REVERSE,
    KEY_OUT_TYPE,
    KEY_TIES,
    KEY_COMPILE,
    KEY_LINK,
    KEY_KEYS,
    KEY_INDEX_TYPES,
    KEY_INNER,
    KEY_PITCH,
    KEY_COUNT
} header_key_t;

static const char *const key_names[KEY_COUNT] = {
    "primitive", "schedule",      "types",    "ops",      "wg",       "items",       "scratch", "kernel",
    "local",     "size-multiple", "size-min", "size-max", "in-place", "segments",    "shape",   "reverse",
    "out-type",  "ties",          "compile",  "link",     "keys",     "index-types", "inner",   "pitch"};
static const char *const schedule_names[] = {"per-tile", "single-launch", "host"};

void add_mistake(fault_t *mistakes, const char *path, unsigned line, const char *format, ...)
{
    text_t what = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&what, format, arguments);
    va_end(arguments);
    append_text(mistakes->message, sizeof mistakes->message, "%s%s:%u: %s", mistakes->message[0] ? "\n" : "",
                path, line, what.chars);
    text_free(&what);
}

bool listed_allows(const listed_t *list, unsigned value)
{
    for (unsigned i = 0; i < list->count; i++)
        if (list->values[i] == value)
            return true;
    return list->count == 0;
}

const algorithm_t *ladder_step(unsigned index)
{
    for (const algorithm_t *step = algorithms; step < algorithms + algorithm_count; step++)
        if ((step->traits & (TAKES_SHAPE | TAKES_SEGMENTS | STANDS_IN_FOR_SHUFFLES)) == TAKES_SHAPE &&
            index-- == 0)
            return step;
    return NULL;
}

static const algorithm_t *step_of_schedule(unsigned index)
{
    return index < COUNT_OF(schedule_names) ? NULL : ladder_step(index - (unsigned)COUNT_OF(schedule_names));
}

// NULL after the last.
static const char *choice_of(header_key_t key, unsigned index)
{
    if (key == KEY_PRIMITIVE)
        return index < PRIMITIVE_COUNT ? primitive_names[index] : NULL;
    if (key == KEY_SCHEDULE && step_of_schedule(index))
        return step_of_schedule(index)->name;
    if (key == KEY_SCHEDULE)
        return index < COUNT_OF(schedule_names) ? schedule_names[index] : NULL;
    if (key == KEY_TYPES || key == KEY_OUT_TYPE)
        return index < TYPE_COUNT ? types[index].name : NULL;
    if (key == KEY_OPS)
        return index < OP_COUNT ? ops[index]->name : NULL;
    if (key == KEY_INDEX_TYPES)
        return index_type_name(index);
    if (key == KEY_TIES)
        return index == 0 ? "first" : index == 1 ? "any" : NULL;
    return index == 0 ? "yes" : index == 1 ? "no" : NULL;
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
        // The others need more of a kernel, so its header must name them.
        for (; list->count < (key == KEY_TYPES ? (unsigned)BASIC_TYPE_COUNT : BASIC_OP_COUNT); list->count++)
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

static status_t parse_formula(header_key_t key, const char *value, char *formula, fault_t *fault)
{
    const case_t usual = {.problem.in = &types[TYPE_U32], .wg = {256, 1}, .items = 4};
    uint64_t number = 0;
    if (strlen(value) >= FORMULA_SIZE || !evaluate_formula(value, &usual, &number))
        return FAIL(
            fault, STATUS_USAGE,
            "%s has '%.100s'; write whole numbers, WG_SIZE, ITEMS and sizeof(value_t) with + - * / ^, as "
            "%s",
            key_names[key], value, key == KEY_LOCAL ? "4 * WG_SIZE" : "2^20 or 2 * WG_SIZE");
    if (key == KEY_SIZE_MULTIPLE && number == 0)
        return FAIL(fault, STATUS_USAGE, "size-multiple is 0; the least is 1");
    copy_text(formula, FORMULA_SIZE, value);
    return STATUS_OK;
}

static status_t parse_text(header_key_t key, const char *value, kernel_header_t *header, fault_t *fault)
{
    if (key == KEY_KERNEL) {
        if (!is_identifier(value, strlen(value)) || strlen(value) >= sizeof header->kernel)
            return FAIL(fault, STATUS_USAGE,
                        "kernel has '%.100s'; write the plain name of one kernel function", value);
        copy_text(header->kernel, sizeof header->kernel, value);
    } else {
        if (strlen(value) >= FLAGS_SIZE || strstr(value, "://"))
            return FAIL(fault, STATUS_USAGE, "%s takes a compiler's flags, of under %d bytes", key_names[key],
                        FLAGS_SIZE);
        copy_text(key == KEY_LINK ? header->link : header->compile, FLAGS_SIZE, value);
    }
    return STATUS_OK;
}

static status_t parse_value(header_key_t key, char *value, kernel_header_t *header, fault_t *fault)
{
    listed_t *lists[KEY_COUNT] = {[KEY_TYPES] = &header->types,
                                  [KEY_OPS] = &header->ops,
                                  [KEY_WG] = &header->wg,
                                  [KEY_ITEMS] = &header->items,
                                  [KEY_INDEX_TYPES] = &header->index_types};
    char *formulas[KEY_COUNT] = {[KEY_LOCAL] = header->local,
                                 [KEY_SIZE_MULTIPLE] = header->size_multiple,
                                 [KEY_SIZE_MIN] = header->size_min,
                                 [KEY_SIZE_MAX] = header->size_max};
    answer_t *answers[KEY_COUNT] = {
        [KEY_IN_PLACE] = &header->in_place, [KEY_SEGMENTS] = &header->segments, [KEY_SHAPE] = &header->shape,
        [KEY_REVERSE] = &header->reverse,   [KEY_KEYS] = &header->keys,         [KEY_INNER] = &header->inner,
        [KEY_PITCH] = &header->pitch};
    if (lists[key])
        return parse_list(key, value, lists[key], fault);
    if (formulas[key])
        return parse_formula(key, value, formulas[key], fault);
    if (key == KEY_SCRATCH)
        return parse_scratch(value, header, fault);
    if (key == KEY_KERNEL || key == KEY_COMPILE || key == KEY_LINK)
        return parse_text(key, value, header, fault);
    unsigned choice = 0;
    TRY(parse_word(key, value, &choice, fault));
    if (key == KEY_SCHEDULE)
        header->step = step_of_schedule(choice);
    if (key == KEY_PRIMITIVE)
        header->primitive = (primitive_t)choice;
    else if (key == KEY_SCHEDULE)
        header->schedule = header->step ? SCHEDULE_PER_TILE : (schedule_t)choice;
    else if (key == KEY_OUT_TYPE)
        header->out_type = &types[choice];
    else if (key == KEY_TIES)
        header->allows_any_tie = choice == 1;
    else
        *answers[key] = choice == 0 ? SAID_YES : SAID_NO;
    return STATUS_OK;
}

typedef struct {
    kernel_header_t *header;
    const char *path;
    fault_t *mistakes;
    unsigned line;
    unsigned seen_on[KEY_COUNT];
    bool is_read[KEY_COUNT], is_apart[KEY_COUNT]; // the latter from the key above it
    unsigned last_key_line;
    char stranger[40]; // the latest key that is not ours, unless it has been refused
    unsigned stranger_line;
} parser_t;

static void refuse_stranger(parser_t *parser)
{
    add_mistake(parser->mistakes, parser->path, parser->stranger_line,
                "unknown key '%s'; put an empty // line between the header and a remark, or use one of",
                parser->stranger);
    for (size_t key = 0; key < KEY_COUNT; key++)
        append_text(parser->mistakes->message, sizeof parser->mistakes->message, "%s %s", key ? "," : "",
                    key_names[key]);
    parser->last_key_line = parser->stranger_line;
    parser->stranger_line = 0;
}

static void parse_key(parser_t *parser, header_key_t key, char *value, bool follows_key)
{
    fault_t fault;
    status_t status = parser->seen_on[key]
                          ? FAIL(&fault, STATUS_USAGE, "%s is also on line %u; keep one of them",
                                 key_names[key], parser->seen_on[key])
                          : parse_value(key, value, parser->header, &fault);
    if (status != STATUS_OK && key >= KEY_KERNEL && !follows_key)
        return;
    if (parser->stranger_line && parser->stranger_line + 1 == parser->line)
        refuse_stranger(parser);
    if (status != STATUS_OK)
        add_mistake(parser->mistakes, parser->path, parser->line, "%s", fault.message);
    parser->is_read[key] |= status == STATUS_OK;
    parser->is_apart[key] = !follows_key;
    parser->seen_on[key] = parser->last_key_line = parser->line;
}

// A lower-case `word:` right beside a key is taken for a mistyped one. Elsewhere it is a remark.
static void parse_comment(parser_t *parser, char *comment)
{
    char *name = trim(strsep(&comment, ":"));
    if (!comment || !*name || strpbrk(name, " \t") || strncmp(comment, "//", 2) == 0)
        return;
    header_key_t key = 0;
    while (key < KEY_COUNT && strcasecmp(name, key_names[key]) != 0)
        key++;
    bool follows_key = parser->last_key_line && parser->last_key_line + 1 == parser->line;
    if (!islower((unsigned char)*name) && (key >= KEY_KERNEL || (parser->last_key_line && !follows_key)))
        return;
    if (key < KEY_COUNT) {
        parse_key(parser, key, trim(comment), follows_key);
        return;
    }
    copy_text(parser->stranger, sizeof parser->stranger, name);
    parser->stranger_line = parser->line;
    if (follows_key)
        refuse_stranger(parser);
}

static void parse_lines(parser_t *parser, char *text)
{
    bool in_block_comment = false;
    for (char *line; (line = strsep(&text, "\n"));) {
        parser->line++;
        line = trim(line);
        if (in_block_comment || strncmp(line, "/*", 2) == 0)
            in_block_comment = !strstr(line, "*/");
        else if (strncmp(line, "//", 2) == 0)
            parse_comment(parser, line + strspn(line, "/"));
        else if (*line)
            break;
    }
}

static void check_keys_agree(parser_t *parser)
{
    const kernel_header_t *header = parser->header;
    bool is_program = header->schedule == SCHEDULE_HOST;
    for (header_key_t key = KEY_SCRATCH; key < KEY_COUNT && parser->is_read[KEY_SCHEDULE]; key++)
        if (parser->seen_on[key] && !parser->is_apart[key] &&
            (is_program ? key == KEY_SCRATCH : key >= KEY_COMPILE))
            add_mistake(parser->mistakes, parser->path, parser->seen_on[key], "%s is for %s", key_names[key],
                        is_program ? "single kernels; a program calls scanbench_scratch"
                        : key > KEY_LINK
                            ? "programs, which have '// schedule: host'"
                            : "programs, which have '// schedule: host'; a kernel takes -D and -I");
    for (unsigned i = 0; i < header->ops.count && header->types.count > 0; i++) {
        const op_t *op = ops[header->ops.values[i]];
        if (op->only_type && !listed_allows(&header->types, op->only_type->id))
            add_mistake(parser->mistakes, parser->path, parser->seen_on[KEY_OPS],
                        "%s is defined for %s only; add that to types", op->name, op->only_type->name);
        if (op->kernel_text && header->has_contract && !is_program)
            add_mistake(parser->mistakes, parser->path, parser->seen_on[KEY_OPS],
                        "%s has a state of its own, and needs a program, with '// schedule: host'", op->name);
    }
}

// From here on, `segments` says whether the segments are ragged, be it by offsets or by keys.
static void settle_layout(parser_t *parser)
{
    kernel_header_t *header = parser->header;
    if (header->schedule != SCHEDULE_HOST) {
        header->keys = header->inner = header->pitch = UNSAID;
        header->index_types.count = 0;
    }
    if (header->segments == SAID_YES && header->keys == SAID_YES)
        add_mistake(parser->mistakes, parser->path, parser->seen_on[KEY_KEYS],
                    "keep one of segments and keys");
    if (header->keys == SAID_YES)
        header->segments = SAID_YES;
    if (header->segments == SAID_YES && header->shape == SAID_YES)
        add_mistake(parser->mistakes, parser->path, parser->seen_on[KEY_SHAPE],
                    header->keys == SAID_YES
                        ? "keep one of keys and shape"
                        : "keep one of segments and shape; with segments, rows come as offsets too");
    if (header->inner == SAID_YES && header->segments != SAID_YES)
        add_mistake(parser->mistakes, parser->path, parser->seen_on[KEY_INNER],
                    "inner needs segments or keys");
    if (header->pitch == SAID_YES && header->shape != SAID_YES)
        add_mistake(parser->mistakes, parser->path, parser->seen_on[KEY_PITCH], "pitch needs shape");
    if (header->index_types.count == 0)
        header->index_types = (listed_t){{WIDE_INDEX}, 1};
}

static void check_per_tile(parser_t *parser)
{
    const kernel_header_t *header = parser->header;
    header_key_t key = header->segments == SAID_YES ? KEY_SEGMENTS
                       : header->shape == SAID_YES  ? KEY_SHAPE
                                                    : KEY_REVERSE;
    if (key != KEY_REVERSE || header->reverse == SAID_YES)
        add_mistake(parser->mistakes, parser->path, parser->seen_on[key],
                    "tiles are flat and go forwards, so %s needs the schedule single-launch or host",
                    key_names[key]);
    if (header->step && !planner_for(header->step, header->primitive))
        add_mistake(parser->mistakes, parser->path, parser->seen_on[KEY_SCHEDULE], "%s has no %s",
                    header->step->name, primitive_names[header->primitive]);
    if (header->converts)
        add_mistake(parser->mistakes, parser->path,
                    parser->seen_on[header->out_type ? KEY_OUT_TYPE : KEY_TYPES],
                    "a per-tile kernel is launched again on its own totals, so %s needs the schedule "
                    "single-launch or host",
                    header->out_type ? "out-type" : "a half type");
}

static void complete(parser_t *parser)
{
    kernel_header_t *header = parser->header;
    for (header_key_t key = KEY_PRIMITIVE; key <= KEY_SCHEDULE; key++) {
        if (parser->seen_on[key])
            continue;
        add_mistake(parser->mistakes, parser->path, 1,
                    "the header has no %s; above all code, add '// %s: NAME' with one of", key_names[key],
                    key_names[key]);
        offer_choices(key, parser->mistakes);
    }
    header->has_contract = parser->is_read[KEY_PRIMITIVE] && parser->is_read[KEY_SCHEDULE];
    header->has_local = parser->seen_on[KEY_LOCAL];
    // A kernel is written in terms of value_t and combine. A program has no such help.
    bool is_program = header->schedule == SCHEDULE_HOST;
    fault_t unused;
    if (!parser->seen_on[KEY_TYPES])
        parse_list(KEY_TYPES, is_program ? (char[]){"u32"} : (char[]){"all"}, &header->types, &unused);
    if (!parser->seen_on[KEY_OPS])
        parse_list(KEY_OPS, is_program ? (char[]){"sum"} : (char[]){"sum, min, max"}, &header->ops, &unused);
    header->converts = header->out_type != NULL;
    for (unsigned i = 0; i < header->types.count; i++)
        header->converts |= is_half(&types[header->types.values[i]]);
    check_keys_agree(parser);
    settle_layout(parser);
    if (header->has_contract && header->schedule == SCHEDULE_PER_TILE)
        check_per_tile(parser);
}

status_t parse_kernel_header(const char *text, const char *path, kernel_header_t *header, fault_t *fault)
{
    *header = (kernel_header_t){.scratch_per_group = 8};
    fault->message[0] = '\0';
    parser_t parser = {header, path, .mistakes = fault};
    text_t copy = {0};
    text_printf(&copy, "%s\n", text);
    parse_lines(&parser, copy.chars);
    text_free(&copy);
    complete(&parser);
    return fault->message[0] ? STATUS_USAGE : STATUS_OK;
}
