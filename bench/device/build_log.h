// Puts users' own files and lines back into a compiler's log.
#ifndef SCANBENCH_BUILD_LOG_H
#define SCANBENCH_BUILD_LOG_H

#include "base/text.h"

typedef struct {
    const char *file; // in the source, with no NUL after it
    int file_length;
    unsigned long line;
} source_place_t;

// What the source's #line directives call one of its lines, which count from 1.
source_place_t place_of_line(const char *source, unsigned long wanted);

// NVIDIA's OpenCL ignores #line, and says "<kernel>:160:". This appends the log with each such place as the
// source's #line directives name it.
void append_placed_log(const char *log, const char *source, text_t *out);

#endif
