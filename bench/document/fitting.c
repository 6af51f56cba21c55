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

size_t characters_in(const char *chars, size_t length)
{
    size_t count = 0;
    for (size_t i = 0; i < length; i++)
        count += (chars[i] & 0xc0) != 0x80;
    return count;
}

static size_t count_characters(const char *chars)
{
    return characters_in(chars, strlen(chars));
}

// Where the character of this number starts, or else the end.
static const char *character_at(const char *chars, size_t number)
{
    for (size_t seen = 0; *chars; chars++)
        if ((*chars & 0xc0) != 0x80 && seen++ == number)
            break;
    return chars;
}

static int bytes_in(const char *chars, size_t characters)
{
    return (int)(character_at(chars, characters) - chars);
}

const char *shortened(const char *chars, size_t most)
{
    size_t length = count_characters(chars), tail = (most - 3) / 2;
    if (length <= most)
        return chars;
    return intern("%.*s...%s", bytes_in(chars, most - 3 - tail), chars, character_at(chars, length - tail));
}

// Keeps the start, and the place where the name parts from the one most like it, if the ends do not show
// that.
static const char *shortened_around_difference(const char *const *names, size_t count, size_t which,
                                               size_t most)
{
    const char *name = names[which], *own = shortened(name, most);
    size_t shared = 0, head = (most - 6) / 3, middle = most - 6 - head;
    for (size_t i = 0; i < count && own != name; i++) {
        size_t same = 0;
        while (name[same] && name[same] == names[i][same])
            same++;
        if (i != which && strcmp(own, shortened(names[i], most)) == 0)
            shared = max_u64(shared, characters_in(name, same));
    }
    if (shared < head + middle / 2)
        return own;
    const char *around = character_at(name, shared - middle / 2);
    return intern("%.*s...%.*s...", bytes_in(name, head), name, bytes_in(around, middle), around);
}

const char *shortened_apart(const char *const *names, size_t count, size_t which, size_t most)
{
    const char *own = shortened_around_difference(names, count, which, most);
    for (size_t i = 0; i < which && strcmp(own, names[which]) != 0; i++)
        if (strcmp(own, shortened_around_difference(names, count, i, most)) == 0)
            return intern("%s%zu", own, which + 1);
    return own;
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
