// Turns a compiler's log into one line that says where the trouble is.
#include "base/base.h"
#include "problem/tokens.h"
#include "user_kernel.h"

#include <stdlib.h>

// What word processors and web pages put in the place of ASCII.
static const struct {
    uint32_t code, in_windows_1252;
    const char *name, *plain;
} lookalikes[] = {
    {0x201c, 0x93, "an opening curly quote", "\""},
    {0x201d, 0x94, "a closing curly quote", "\""},
    {0x201e, 0x84, "a low curly quote", "\""},
    {0x2018, 0x91, "an opening curly single quote", "'"},
    {0x2019, 0x92, "a closing curly single quote", "'"},
    {0x2013, 0x96, "an en dash", "-"},
    {0x2014, 0x97, "an em dash", "--"},
    {0x2212, 0, "a typographic minus sign", "-"},
    {0x00d7, 0xd7, "a multiplication sign", "*"},
    {0x2217, 0, "an asterisk operator", "*"},
    {0x2264, 0, "a less-or-equal sign", "<="},
    {0x2265, 0, "a greater-or-equal sign", ">="},
    {0x2260, 0, "a not-equal sign", "!="},
    {0x2026, 0x85, "an ellipsis", "..."},
    {0x037e, 0, "a Greek question mark", ";"},
    {0xff1b, 0, "a full-width semicolon", ";"},
    {0xff0c, 0, "a full-width comma", ","},
    {0xff08, 0, "a full-width bracket", "("},
    {0xff09, 0, "a full-width bracket", ")"},
    {0x00a0, 0xa0, "a no-break space", "a plain space"},
    {0x3000, 0, "an ideographic space", "a plain space"},
    {0x200b, 0, "a zero-width space", "nothing"},
    {0xfeff, 0, "a byte-order mark", "nothing"},
};

static uint32_t code_point(const token_t *token)
{
    const unsigned char *bytes = (const unsigned char *)token->start;
    uint32_t code = token->length == 1 ? bytes[0] : bytes[0] & 0x7fU >> token->length;
    for (size_t i = 1; i < token->length; i++)
        code = code << 6 | (bytes[i] & 0x3fU);
    return code;
}

static void name_character(const token_t *token, const char *path, text_t *out)
{
    uint32_t code = code_point(token);
    text_printf(out, "%s:%u:%u: ", path, token->line, token->column);
    for (size_t i = 0; i < COUNT_OF(lookalikes); i++) {
        if (code == (token->length == 1 ? lookalikes[i].in_windows_1252 : lookalikes[i].code)) {
            text_printf(out, "U+%04X is %s; put %s in its place\n", lookalikes[i].code, lookalikes[i].name,
                        lookalikes[i].plain);
            return;
        }
    }
    text_printf(out, "U+%04X is not ASCII; retype it\n", code);
}

// Only those on the line of the first error are sure to matter: others may be in names, or under an #if 0.
static void name_foreign_characters(const source_file_t *source, unsigned long line, text_t *out)
{
    enum { MOST = 4 };
    token_t *tokens = tokenize(text_chars(&source->text));
    unsigned named = 0;
    for (const token_t *token = tokens; token->kind != TOKEN_END && named < MOST; token++) {
        if (token->kind == TOKEN_FOREIGN && (named > 0 || line == 0 || token->line == line)) {
            name_character(token, source->path, out);
            named++;
        }
    }
    free(tokens);
}

// NVRTC gives no column, but repeats the line two spaces in, and puts a caret under it.
static unsigned long column_of_caret(const char *message)
{
    const char *line = message;
    for (int skipped = 0; skipped < 8 && (line = strchr(line, '\n')); skipped++) {
        size_t indent = strspn(++line, " \t");
        if (line[indent] == '^' && indent >= 2)
            return indent - 1;
    }
    return 1;
}

// Takes "error: FILE:1:2: what", "FILE:1:2: error: what" and "FILE(1): error: what". Returns the line number,
// or 0 when the log has no error in the file.
static unsigned long find_error_in(const source_file_t *source, const char *log, text_t *out)
{
    const char *path = source->path_in_source;
    for (const char *place = log; (place = strstr(place, path));) {
        bool follows_error = place - log >= 7 && strncmp(place - 7, "error: ", 7) == 0;
        bool starts_name = place == log || strchr(" /\n\"", place[-1]);
        place += strlen(path);
        if (!starts_name || (*place != ':' && *place != '('))
            continue;
        char *rest = NULL;
        unsigned long line = strtoul(place + 1, &rest, 10);
        unsigned long column =
            *place == ':' && *rest == ':' ? strtoul(rest + 1, &rest, 10) : column_of_caret(rest);
        rest += strspn(rest, "): ");
        const char *label = memmem(rest, min_u64(strcspn(rest, "\n"), 24), "error: ", 7);
        if (line == 0 || !(follows_error || label))
            continue;
        const char *what = label ? label + 7 : rest;
        text_printf(out, "%s:%lu:%lu: %.*s\n", source->path, line, column, (int)strcspn(what, "\n"), what);
        return line;
    }
    return 0;
}

void explain_build_error(const user_kernel_t *kernel, fault_t *fault)
{
    const char *log = fault->message;
    text_t error = {0}, characters = {0};
    unsigned long line = 0;
    size_t count = kernel ? kernel->sources.count : 0, blamed = 0;
    while (blamed < count && (line = find_error_in(kernel->sources.files[blamed], log, &error)) == 0)
        blamed++;
    if (line > 0 || (count > 0 && !kernel->program))
        name_foreign_characters(kernel->sources.files[line > 0 ? blamed : 0], line, &characters);
    if (line == 0) {
        const char *start = strstr(log, "undefined reference");
        start = start ? start : strstr(log, "cannot find"); // a linker says "error" only to sum up
        start = start ? start : strstr(log, "error");
        while (start && start > log && start[-1] != '\n')
            start--;
        start = start ? start : log;
        text_printf(&error, "%.*s\n", (int)strcspn(start, "\n"), start);
    }
    fault_describe(fault, "the %s did not build: %sthe compiler's log:\n%s",
                   kernel && kernel->program ? "program" : "kernel",
                   characters.length ? characters.chars : error.chars, log);
    text_free(&error);
    text_free(&characters);
}
