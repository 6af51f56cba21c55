#include "line_reader.h"

#include "base.h"
#include <errno.h>
#include <iconv.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static status_t cannot_read(const line_reader_t *reader, fault_t *fault)
{
    return FAIL(fault, STATUS_USAGE, "cannot read %s: %s", reader->path,
                errno == EILSEQ || errno == EINVAL ? "it is not a text file, or its UTF-16 is cut short"
                                                   : strerror(errno));
}

// Converts the rest of the file, and goes on to read that in its place.
static status_t decode_utf16(line_reader_t *reader, const char *byte_order, fault_t *fault)
{
    enum { MAX_BYTES = 1 << 30 };
    text_t raw = {0};
    for (size_t length;
         raw.length <= MAX_BYTES && (length = fread(reader->buffer, 1, MAX_LINE_BYTES, reader->file));)
        text_append(&raw, reader->buffer, length);
    size_t left = raw.length, room = left / 2 * 3;
    char *in = raw.chars, *out = reader->decoded = allocate_zeroed(room, 1);
    iconv_t converter = iconv_open("UTF-8", byte_order);
    bool opened = (intptr_t)converter != -1;
    bool done = opened && left <= MAX_BYTES && !ferror(reader->file) &&
                iconv(converter, &in, &left, &out, &room) != SIZE_MAX;
    FILE *decoded = done ? fmemopen(reader->decoded, (size_t)(out - reader->decoded), "r") : NULL;
    errno = raw.length > MAX_BYTES ? EFBIG : errno;
    status_t status = decoded ? STATUS_OK : cannot_read(reader, fault);
    if (opened)
        iconv_close(converter);
    text_free(&raw);
    if (decoded) {
        fclose(reader->file);
        reader->file = decoded;
    }
    return status;
}

status_t line_reader_open(line_reader_t *reader, const char *path, fault_t *fault)
{
    *reader = (line_reader_t){.path = path, .file = fopen(path, "rb")};
    if (!reader->file)
        return FAIL(fault, STATUS_USAGE, "cannot open %s: %s", path, strerror(errno));
    reader->buffer = allocate_zeroed(MAX_LINE_BYTES + 1, 1);
    int first = getc(reader->file), second = getc(reader->file);
    status_t status = STATUS_OK;
    if ((first == 0xff && second == 0xfe) || (first == 0xfe && second == 0xff)) {
        status = decode_utf16(reader, first == 0xff ? "UTF-16LE" : "UTF-16BE", fault);
    } else {
        ungetc(second, reader->file);
        ungetc(first, reader->file);
    }
    if (status != STATUS_OK)
        line_reader_close(reader);
    return status;
}

status_t line_reader_next(line_reader_t *reader, fault_t *fault)
{
    FILE *file = reader->file;
    char *buffer = reader->buffer;
    size_t length = 0;
    int byte = 0;
    while ((byte = getc_unlocked(file)) > 0 && byte != '\n' && byte != '\r' && length < MAX_LINE_BYTES)
        buffer[length++] = (char)byte;
    reader->line = NULL;
    if (byte == EOF && (length == 0 || ferror(file)))
        return ferror(file) ? cannot_read(reader, fault) : STATUS_OK;
    reader->number++;
    reader->terminated = byte == '\n' || byte == '\r';
    if (!reader->terminated && byte != EOF) {
        if (byte == 0)
            fault_describe(fault, "a NUL byte: this is not a text file");
        else
            fault_describe(fault, "the line is longer than %d bytes", MAX_LINE_BYTES);
        return line_reader_blame(reader, fault);
    }
    int next = byte == '\r' ? getc_unlocked(file) : EOF;
    if (next != '\n' && next != EOF)
        ungetc(next, file);
    reader->offset += length + reader->terminated + (next == '\n');
    buffer[length] = '\0';
    // Joining files leaves a BOM at the start of any line.
    reader->line = buffer + (strncmp(buffer, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
    return STATUS_OK;
}

void line_reader_close(line_reader_t *reader)
{
    fclose(reader->file);
    free(reader->buffer);
    free(reader->decoded);
}

status_t line_reader_blame(const line_reader_t *reader, fault_t *fault)
{
    return FAIL(fault, STATUS_USAGE, "%s:%" PRIu64 ": %s", reader->path, reader->number, fault->message);
}
