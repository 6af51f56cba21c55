// The one CSV reader, on libcsv. It takes a file as people save it, and hands its rows to the format that
// the header above them belongs to.
#ifndef SCANBENCH_RECORDS_H
#define SCANBENCH_RECORDS_H

#include "results.h"
#include <stdio.h>

enum { MAX_CELLS = 256, MAX_CELL_BYTES = 8 << 10, MAX_FILE_ROWS = 4000000 };
#define MAX_FILE_BYTES (UINT64_C(2) << 30)
#define FORMATS_READ \
    "bench-run reads its own CSV, and what nvbench writes with --csv or --json, but not its Markdown"

typedef struct {
    char *cells[MAX_CELLS]; // trimmed; a row has as many as its header
    size_t count;
    const char *path;
    uint64_t line;
    bool terminated; // by a line ending

    // These last from one header to the next.
    char separator;
    char decimal_mark;  // 0 until a number has shown it
    size_t least_cells; // a format lowers it where an editor may have dropped empty cells from the end
    bool as_written;    // a format sets it where its rows can be appended to the file

    bool cut_short; // a format sets it, in place of taking the row
} record_t;

typedef struct csv_format {
    const char *telling; // a header has at least two of these names
    bool never_quoted;   // so a quote is text, and a comma inside brackets separates nothing
    status_t (*take_header)(void *state, record_t *header, fault_t *fault);
    status_t (*take_row)(void *state, record_t *row, fault_t *fault);
    void *state;
    // For the last format, if it may also come as JSON; else NULL. A failure names the file.
    status_t (*take_json)(FILE *file, const char *path, const struct csv_format *format, fault_t *fault);
} csv_format_t;

// A header goes to the first format that it fits. A failure names the file and the line.
status_t read_records(const char *path, const csv_format_t *formats, size_t format_count,
                      file_report_t *report, fault_t *fault);

// For a file that people write by hand, in which one of the format's names makes a header. `no_header` is the
// message for a file that has none.
status_t read_own_records(const char *path, const csv_format_t *format, const char *no_header,
                          file_report_t *report, fault_t *fault);

typedef struct {
    char chars[64];
} name_t;

// In lower case, with one underscore between words: "GPU Time (sec)" gives gpu_time_sec.
name_t plain_name(const char *cell);
// Where the header has this plain name; NOT_FOUND if nowhere. Fails if it is there twice.
status_t find_in_header(const record_t *header, const char *name, bool required, size_t *place,
                        fault_t *fault);

#endif
