#include "build_log.h"

#include <stdlib.h>
#include <string.h>

static const char unnamed[] = "<kernel>:";

static void append_place(const char *source, unsigned long wanted, text_t *out)
{
    const char *file = unnamed;
    size_t file_length = sizeof unnamed - 2;
    unsigned long line = 1;
    for (unsigned long counted = 1; counted < wanted && *source; counted++) {
        line++;
        if (strncmp(source, "#line ", 6) == 0) {
            char *rest = NULL;
            line = strtoul(source + 6, &rest, 10);
            if (strncmp(rest, " \"", 2) == 0) {
                file = rest + 2;
                file_length = strcspn(file, "\"\n");
            }
        }
        source += strcspn(source, "\n");
        source += *source == '\n';
    }
    text_printf(out, "%.*s:%lu", (int)file_length, file, line);
}

void append_placed_log(const char *log, const char *source, text_t *out)
{
    for (const char *place = NULL; *source && (place = strstr(log, unnamed));) {
        char *rest = NULL;
        unsigned long line = strtoul(place + strlen(unnamed), &rest, 10);
        text_printf(out, "%.*s", (int)((line > 0 ? place : rest) - log), log);
        if (line > 0)
            append_place(source, line, out);
        log = rest;
    }
    text_add(out, log);
}
