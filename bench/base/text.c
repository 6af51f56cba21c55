#include "scanbench/text.h"

#include "scanbench/base.h"
#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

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

void text_printf(text_t *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (length < 0)
        return;
    va_start(arguments, format);
    vsnprintf(extend(text, (size_t)length), (size_t)length + 1, format, arguments);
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
    return code >= least[length] && code <= 0x10ffff && !surrogate ? length : 0;
}

void text_append_printable(text_t *text, const char *chars)
{
    while (*chars) {
        size_t length = printable_length((const unsigned char *)chars);
        if (length)
            text_append(text, chars, length);
        else
            text_append(text, isspace((unsigned char)*chars) ? " " : "?", 1);
        chars += length ? length : 1;
    }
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

static size_t space_length(const char *chars)
{
    if (isspace((unsigned char)chars[0]))
        return 1;
    return chars[0] == '\xc2' && chars[1] == '\xa0' ? 2 : 0;
}

char *trim(char *chars)
{
    while (space_length(chars))
        chars += space_length(chars);
    char *end = chars;
    for (char *next = chars; *next;) {
        size_t space = space_length(next);
        next += space ? space : 1;
        if (!space)
            end = next;
    }
    *end = '\0';
    return chars;
}

bool ends_with_any_case(const char *chars, const char *suffix)
{
    size_t length = strlen(chars), suffix_length = strlen(suffix);
    return length >= suffix_length && strcasecmp(chars + length - suffix_length, suffix) == 0;
}

bool has_word(const char *words, const char *word)
{
    size_t length = strlen(word);
    for (const char *found = strstr(words, word); found; found = strstr(found + 1, word))
        if ((found == words || found[-1] == ' ') && (found[length] == ' ' || found[length] == '\0'))
            return true;
    return false;
}
