#include "text.h"

#include "base.h"
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

// Lengthens the text and returns where the new characters go.
static char *extend(text_t *text, size_t length)
{
    text->chars = grow(text->chars, text->length + length, &text->capacity, 1);
    char *place = text->chars + text->length;
    text->length += length;
    place[length] = '\0';
    return place;
}

void text_append(text_t *text, const char *chars, size_t length)
{
    memcpy(extend(text, length), chars, length);
}

void text_add(text_t *text, const char *chars)
{
    text_append(text, chars, strlen(chars));
}

bool text_add_file(text_t *text, int descriptor)
{
    char block[1 << 14];
    ssize_t length = 0;
    for (off_t offset = 0; (length = pread(descriptor, block, sizeof block, offset)) > 0; offset += length)
        text_append(text, block, (size_t)length);
    return length == 0;
}

void text_vprintf(text_t *text, const char *format, va_list arguments)
{
    char most[256]; // formatting is slow, and most text need not go through it twice
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(most, sizeof most, format, arguments);
    if (length >= (int)sizeof most)
        vsnprintf(extend(text, (size_t)length), (size_t)length + 1, format, again);
    else if (length >= 0)
        text_append(text, most, (size_t)length);
    va_end(again);
}

void text_printf(text_t *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(text, format, arguments);
    va_end(arguments);
}

void text_clear(text_t *text)
{
    text->length = 0;
    extend(text, 0);
}

const char *text_chars(const text_t *text)
{
    return text->chars ? text->chars : "";
}

void text_free(text_t *text)
{
    free(text->chars);
    *text = (text_t){0};
}

// The length of the UTF-8 character at `chars`; 0 if it is malformed or a control character.
static size_t printable_length(const unsigned char *chars)
{
    if (chars[0] < 0x80)
        return chars[0] >= ' ' && chars[0] != 0x7f;
    if (chars[0] < 0xc2 || chars[0] > 0xf4)
        return 0;
    size_t length = 2 + (size_t)(chars[0] >= 0xe0) + (size_t)(chars[0] >= 0xf0);
    uint32_t code = chars[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((chars[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (chars[i] & 0x3fU);
    }
    static const uint32_t least[] = {[2] = 0xa0, [3] = 0x800, [4] = 0x10000};
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    // These break a line, or turn the direction of all that follows them on it.
    bool layout = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return code >= least[length] && code <= 0x10ffff && !surrogate && !layout ? length : 0;
}

void text_append_printable(text_t *text, const char *chars)
{
    while (*chars) {
        const char *start = chars;
        for (size_t length; (length = printable_length((const unsigned char *)chars));)
            chars += length;
        text_append(text, start, (size_t)(chars - start));
        if (*chars)
            text_append(text, isspace((unsigned char)*chars++) ? " " : "?", 1);
    }
}

// A control character could act on the terminal, so it takes bash's $'' form.
void text_append_shell_word(text_t *text, const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=:,./^";
    text_t printable = {0};
    text_append_printable(&printable, word);
    bool needs_escapes = strcmp(text_chars(&printable), word) != 0;
    text_free(&printable);
    if (*word && !word[strspn(word, plain)]) {
        text_printf(text, " %s", word);
        return;
    }
    text_printf(text, needs_escapes ? " $'" : " '");
    for (; *word; word++) {
        if (needs_escapes && !strchr(plain, *word))
            text_printf(text, "\\%03o", (unsigned char)*word);
        else if (*word == '\'')
            text_printf(text, "'\\''");
        else
            text_append(text, word, 1);
    }
    text_printf(text, "'");
}

void copy_text(char *buffer, size_t size, const char *chars)
{
    size_t length = strnlen(chars, size - 1);
    memmove(buffer, chars, length);
    buffer[length] = '\0';
}

void append_text(char *buffer, size_t size, const char *format, ...)
{
    size_t used = strlen(buffer);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(buffer + used, size - used, format, arguments);
    va_end(arguments);
}

static bool is_ascii_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static bool is_no_break_space(const char *chars)
{
    return chars[0] == '\xc2' && chars[1] == '\xa0';
}

char *trim_span(char *chars, size_t length)
{
    char *end = chars + length;
    *end = '\0';
    while (is_ascii_space(*chars) || is_no_break_space(chars))
        chars += is_ascii_space(*chars) ? 1 : 2;
    while (end > chars && (is_ascii_space(end[-1]) || (end - chars > 1 && is_no_break_space(end - 2))))
        end -= is_ascii_space(end[-1]) ? 1 : 2;
    *end = '\0';
    return chars;
}

char *trim(char *chars)
{
    return trim_span(chars, strlen(chars));
}

void to_lower_case(char *chars)
{
    for (; *chars; chars++)
        if (*chars >= 'A' && *chars <= 'Z')
            *chars += 'a' - 'A';
}

bool ends_with_any_case(const char *chars, const char *suffix)
{
    size_t length = strlen(chars), suffix_length = strlen(suffix);
    return length >= suffix_length && strcasecmp(chars + length - suffix_length, suffix) == 0;
}

bool has_word(const char *words, const char *word)
{
    if (!*word)
        return !*words;
    for (const char *start = words; *start; start++) {
        if (*start != *word || (start > words && start[-1] != ' '))
            continue;
        size_t length = 1;
        while (word[length] && word[length] == start[length])
            length++;
        if (!word[length] && (start[length] == ' ' || !start[length]))
            return true;
    }
    return false;
}
