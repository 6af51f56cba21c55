// The one table of columns, which drives writing, reading and keys.
#ifndef SCANBENCH_COLUMNS_H
#define SCANBENCH_COLUMNS_H

#include "results.h"

typedef enum { CELL_TEXT, CELL_COUNT, CELL_REAL } cell_kind_t;

typedef struct {
    const char *name;
    size_t name_length;
    size_t offset; // in row_t
    cell_kind_t kind;
    bool required; // in a file that is read
} column_t;

extern const column_t columns[];
extern const size_t column_count;
enum { FIRST_VERSION_COLUMNS = 40, MAX_COLUMNS = 64 };

// `name` need not end at `length`. NULL when there is no such column.
const column_t *find_column(const char *name, size_t length);

#define CELL(type, row, column) (*(type *)((char *)(row) + (column)->offset))

// Appends the cell as it is, unquoted.
void append_cell(text_t *text, const row_t *row, const column_t *column);

// Some columns, looked up once for many rows.
typedef struct selection {
    const column_t *columns[MAX_COLUMNS];
    size_t count;
    // Neighbouring rows share most of their text, which then need not be hashed again.
    const char *last_texts[MAX_COLUMNS];
    uint64_t last_hashes[MAX_COLUMNS];
} selection_t;

// Spaces separate the names.
selection_t select_columns(const char *names);
// The row's text must stay as it is for as long as the selection is used.
uint64_t hash_cells(const row_t *row, selection_t *selection);
bool same_cells(const row_t *a, const row_t *b, const selection_t *selection);

// The row as a line of a file that has only the first `count` columns.
void csv_append_columns(text_t *csv, const row_t *row, size_t count);
void csv_append_cell(text_t *csv, const row_t *row, const column_t *column);

// Whether the text would be a formula to a spreadsheet, with or without apostrophes in front.
bool looks_like_formula(const char *text);

#endif
