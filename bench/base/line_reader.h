// Reads a text file by lines, however it was saved: UTF-8 or UTF-16, any line ending, with or without a BOM.
#ifndef SCANBENCH_LINE_READER_H
#define SCANBENCH_LINE_READER_H

#include "text.h"
#include <stdio.h>

enum { MAX_LINE_BYTES = 1 << 16 };

typedef struct {
    const char *path;
    char *line;      // as UTF-8, without its ending; NULL after the last
    uint64_t number; // from 1
    bool terminated; // whether the line had an ending
    uint64_t offset; // bytes of UTF-8 up to the start of the next line
    char *decoded;   // the whole text, if the file is UTF-16; else NULL

    FILE *file;
    char *buffer;
} line_reader_t;

status_t line_reader_open(line_reader_t *reader, const char *path, fault_t *fault);
status_t line_reader_next(line_reader_t *reader, fault_t *fault);
void line_reader_close(line_reader_t *reader);

// Puts the file and the present line in front of the fault's message.
status_t line_reader_blame(const line_reader_t *reader, fault_t *fault);

#endif
