#include "build_log.h"

#include "base/base.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char unnamed[] = "<kernel>:";

source_place_t place_of_line(const char *source, unsigned long wanted)
{
    source_place_t place = {unnamed, sizeof unnamed - 2, 1};
    for (unsigned long counted = 1; counted < wanted && *source; counted++) {
        unsigned long number = 0;
        int length = 0;
        char line[32];
        place.line++;
        copy_text(line, min_u64(sizeof line, strcspn(source, "\n") + 1), source);
        if (sscanf(line, " # line %lu %n", &number, &length) == 1) { // NOLINT(cert-err34-c)
            place.line = number;
            if (line[length] == '"') {
                place.file = source + length + 1;
                place.file_length = (int)strcspn(place.file, "\"\n");
            }
        }
        source += strcspn(source, "\n");
        source += *source == '\n';
    }
    return place;
}

void append_placed_log(const char *log, const char *source, text_t *out)
{
    for (const char *place = NULL; *source && (place = strstr(log, unnamed));) {
        char *rest = NULL;
        unsigned long line = strtoul(place + strlen(unnamed), &rest, 10);
        text_printf(out, "%.*s", (int)((line > 0 ? place : rest) - log), log);
        if (line > 0) {
            source_place_t named = place_of_line(source, line);
            text_printf(out, "%.*s:%lu", named.file_length, named.file, named.line);
        }
        log = rest;
    }
    text_add(out, log);
}
