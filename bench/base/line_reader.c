#include "line_reader.h"

#include "base.h"
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_CHARACTER_BYTES = 4 };

static int next_byte(line_reader_t *reader)
{
    int byte = reader->unread_count ? reader->unread[--reader->unread_count] : getc_unlocked(reader->file);
    reader->offset += byte != EOF;
    return byte;
}

static void unread_byte(line_reader_t *reader, int byte)
{
    reader->unread[reader->unread_count++] = byte;
    reader->offset -= byte != EOF;
}

// A byte of UTF-8, or 16 bits of UTF-16.
static int next_unit(line_reader_t *reader)
{
    int first = next_byte(reader);
    if (reader->encoding == ENCODING_UTF8 || first == EOF)
        return first;
    int second = next_byte(reader);
    if (second == EOF)
        return 0; // half a unit is reported as not being text
    return reader->encoding == ENCODING_UTF16_LE ? second << 8 | first : first << 8 | second;
}

static void unread_unit(line_reader_t *reader, int unit)
{
    if (reader->encoding == ENCODING_UTF8 || unit == EOF) {
        unread_byte(reader, unit);
        return;
    }
    bool little = reader->encoding == ENCODING_UTF16_LE;
    unread_byte(reader, little ? unit >> 8 : unit & 0xff);
    unread_byte(reader, little ? unit & 0xff : unit >> 8);
}

status_t line_reader_open(line_reader_t *reader, const char *path, fault_t *fault)
{
    *reader = (line_reader_t){.path = path, .file = fopen(path, "rb")};
    if (!reader->file)
        return FAIL(fault, STATUS_USAGE, "cannot open %s: %s", path, strerror(errno));
    reader->buffer = allocate_zeroed(MAX_LINE_BYTES + MAX_CHARACTER_BYTES + 1, 1);

    int first = next_byte(reader), second = next_byte(reader);
    if (first == 0xff && second == 0xfe)
        reader->encoding = ENCODING_UTF16_LE;
    if (first == 0xfe && second == 0xff)
        reader->encoding = ENCODING_UTF16_BE;
    unread_byte(reader, second);
    unread_byte(reader, first);
    return STATUS_OK;
}

// Writes the character that starts with `unit` as UTF-8, and returns its length.
static size_t decode(line_reader_t *reader, int unit, char *out)
{
    if (reader->encoding == ENCODING_UTF8 || unit < 0x80) {
        *out = (char)unit;
        return 1;
    }
    uint32_t code = (uint32_t)unit;
    if ((code & 0xfc00) == 0xd800) {
        int low = next_unit(reader);
        if (low != EOF && (low & 0xfc00) == 0xdc00)
            code = 0x10000 + ((code & 0x3ff) << 10) + ((uint32_t)low & 0x3ff);
        else
            unread_unit(reader, low);
    }
    size_t length = 2 + (size_t)(code >= 0x800) + (size_t)(code >= 0x10000);
    for (size_t i = length - 1; i > 0; i--, code >>= 6)
        out[i] = (char)(0x80 | (code & 0x3f));
    out[0] = (char)(0xff00U >> length | code);
    return length;
}

// Takes the UTF-8 bytes up to the next that needs a closer look, and returns the line's new length.
static size_t take_plain_bytes(line_reader_t *reader, size_t length)
{
    if (reader->encoding != ENCODING_UTF8 || reader->unread_count > 0)
        return length;
    FILE *file = reader->file;
    char *buffer = reader->buffer;
    size_t start = length;
    int byte = 0;
    while ((byte = getc_unlocked(file)) > '\r' && length < MAX_LINE_BYTES)
        buffer[length++] = (char)byte;
    reader->offset += length - start + (byte != EOF);
    unread_byte(reader, byte);
    return length;
}

status_t line_reader_next(line_reader_t *reader, fault_t *fault)
{
    size_t length = 0;
    int unit = next_unit(reader);
    reader->line = NULL;
    reader->number += unit != EOF;
    for (; unit != EOF && unit != '\n' && unit != '\r'; unit = next_unit(reader)) {
        if (unit == 0 || length >= MAX_LINE_BYTES) {
            if (unit == 0)
                fault_describe(fault, "a NUL byte: this is not a text file");
            else
                fault_describe(fault, "the line is longer than %d bytes", MAX_LINE_BYTES);
            return line_reader_blame(reader, fault);
        }
        length = take_plain_bytes(reader, length + decode(reader, unit, reader->buffer + length));
    }
    if (unit == EOF && ferror(reader->file))
        return FAIL(fault, STATUS_USAGE, "cannot read %s: %s", reader->path, strerror(errno));
    if (unit == '\r') {
        int next = next_unit(reader);
        if (next != '\n')
            unread_unit(reader, next);
    }
    if (unit == EOF && length == 0)
        return STATUS_OK;
    reader->terminated = unit != EOF;
    reader->buffer[length] = '\0';
    // Joining files leaves a BOM at the start of any line.
    reader->line = reader->buffer + (strncmp(reader->buffer, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
    return STATUS_OK;
}

void line_reader_close(line_reader_t *reader)
{
    fclose(reader->file);
    free(reader->buffer);
}

status_t line_reader_blame(const line_reader_t *reader, fault_t *fault)
{
    return FAIL(fault, STATUS_USAGE, "%s:%" PRIu64 ": %s", reader->path, reader->number, fault->message);
}
