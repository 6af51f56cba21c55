// The kinds of file that the commands read.
#ifndef SCANBENCH_FORMATS_H
#define SCANBENCH_FORMATS_H

#include "collection.h"
#include "columns.h"
#include "records.h"

// Each format keeps what its header said in one of these. Set the first members, and zero the rest.

typedef struct {
    table_t *table;

    row_t blank;
    size_t schema_place;
    const column_t *header[MAX_CELLS]; // NULL for a column that we do not know
    name_t unknown_column;             // the first of those
} result_format_t;

typedef enum { ROLE_NONE, ROLE_AXIS, ROLE_SIZE, ROLE_TYPE, ROLE_OP, ROLE_POWER } nvbench_role_t;

typedef struct {
    table_t *table;
    const assumptions_t *assumed;

    size_t benchmark, device, device_name, skipped, time, noise, samples; // places in the header
    nvbench_role_t roles[MAX_CELLS];
    name_t names[MAX_CELLS];
    size_t rows;
    fault_t note;
} nvbench_format_t;

enum { PROFILE_COLUMN_COUNT = 7 };

typedef struct {
    collection_t *collection;

    size_t places[PROFILE_COLUMN_COUNT], case_places[MAX_COLUMNS];
    text_map_t cases, metrics; // of this file; the caller frees them
} profile_format_t;

csv_format_t result_format(result_format_t *state);
csv_format_t nvbench_format(nvbench_format_t *state);
csv_format_t profile_format(profile_format_t *state);

// Hands each state to the format, as the header and the row that nvbench's CSV would have for it. A row's
// line is its state's number in the file.
status_t read_nvbench_json(FILE *file, const char *path, const csv_format_t *format, fault_t *fault);

// After a file's rows, from `first` on, are read: imported rows keep `params` only to be told apart.
void drop_needless_params(table_t *table, size_t first);

// Fails unless the cell is one of the words.
status_t check_word(const char *column, const char *cell, const char *words, fault_t *fault);

#endif
