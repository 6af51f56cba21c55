// Fits text to a width.
#include "document.h"

#include "base/base.h"
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

size_t stated_width(void)
{
    enum { LEAST = 40, MOST = 1000 };
    const char *setting = getenv("COLUMNS");
    uint64_t width = 0;
    struct winsize size = {0};
    if (!setting || !parse_count(setting, &width) || width == 0)
        width = ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
    return width ? min_u64(max_u64(width, LEAST), MOST) : 0;
}

size_t output_width(void)
{
    size_t width = stated_width();
    return width ? width : 80;
}

static size_t characters_in(const char *chars, size_t length)
{
    size_t count = 0;
    for (size_t i = 0; i < length; i++)
        count += (chars[i] & 0xc0) != 0x80;
    return count;
}

size_t count_characters(const char *chars)
{
    return characters_in(chars, strlen(chars));
}

static void append_characters(text_t *text, const char *chars, size_t first, size_t count)
{
    for (size_t seen = 0; *chars; chars++) {
        seen += (*chars & 0xc0) != 0x80;
        if (seen > first && seen <= first + count)
            text_append(text, chars, 1);
    }
}

void append_shortened(text_t *text, const char *chars, size_t most)
{
    size_t length = count_characters(chars), tail = (most - 3) / 2;
    if (length <= most) {
        text_add(text, chars);
        return;
    }
    append_characters(text, chars, 0, most - 3 - tail);
    text_add(text, "...");
    append_characters(text, chars, length - tail, tail);
}

// Keeps the start, and the place where the name parts from the one most like it, if the ends do not show
// that.
static void shorten_around_difference(text_t *text, const char *const *names, size_t count, size_t which,
                                      size_t most)
{
    const char *name = names[which];
    size_t shared = 0, length = count_characters(name), head = (most - 6) / 3, middle = most - 6 - head;
    text_t own = {0}, other = {0};
    append_shortened(&own, name, most);
    for (size_t i = 0; i < count && length > most; i++) {
        text_clear(&other);
        append_shortened(&other, names[i], most);
        size_t same = 0;
        while (name[same] && name[same] == names[i][same])
            same++;
        if (i != which && strcmp(own.chars, other.chars) == 0)
            shared = max_u64(shared, characters_in(name, same));
    }
    if (shared < head + middle / 2) {
        text_add(text, own.chars);
    } else {
        append_characters(text, name, 0, head);
        text_add(text, "...");
        append_characters(text, name, shared - middle / 2, middle);
        text_add(text, "...");
    }
    text_free(&own);
    text_free(&other);
}

void append_shortened_apart(text_t *text, const char *const *names, size_t count, size_t which, size_t most)
{
    text_t own = {0}, other = {0};
    shorten_around_difference(&own, names, count, which, most);
    bool is_twin = false;
    for (size_t i = 0; i < which && !is_twin && strcmp(own.chars, names[which]) != 0; i++) {
        text_clear(&other);
        shorten_around_difference(&other, names, count, i, most);
        is_twin = strcmp(own.chars, other.chars) == 0;
    }
    text_printf(text, is_twin ? "%s%zu" : "%s", own.chars, which + 1);
    text_free(&own);
    text_free(&other);
}

void append_wrapped(text_t *text, const char *prefix, const char *chars, size_t width)
{
    size_t indent = count_characters(prefix), used = indent;
    text_add(text, prefix);
    for (size_t length; *chars; chars += length) {
        size_t spaces = strspn(chars, " ");
        length = spaces + strcspn(chars + spaces, " ");
        bool breaks = width > 0 && used > indent && used + characters_in(chars, length) > width;
        if (breaks) {
            text_printf(text, "\n%*s", (int)indent, "");
            used = indent;
            chars += spaces;
            length -= spaces;
        }
        text_append(text, chars, length);
        used += characters_in(chars, length);
    }
}
