// The one table of columns, which drives writing, reading and keys.
#ifndef SCANBENCH_COLUMNS_H
#define SCANBENCH_COLUMNS_H

#include "results.h"

typedef enum { CELL_TEXT, CELL_COUNT, CELL_REAL } cell_kind_t;

typedef struct {
    const char *name;
    size_t offset; // in row_t
    cell_kind_t kind;
    roles_t role;
    bool required;      // in a file that is read
    const char *usual;  // what an empty cell stands for in a key; for a count, only "0"
    const char *phrase; // in a task's name, before any other value; alone where the usual one is "false"
} column_t;

extern const column_t columns[];
extern const size_t column_count;
enum { MAX_COLUMNS = 64 };

// NULL when there is no such column.
const column_t *find_column(const char *name);

#define CELL(type, row, column) (*(type *)((char *)(row) + (column)->offset))

// Appends the cell as it is, unquoted.
void append_cell(text_t *text, const row_t *row, const column_t *column);
bool same_cell(const row_t *a, const row_t *b, const column_t *column);

void csv_append_cell(text_t *csv, const row_t *row, const column_t *column);

// Whether the text would be a formula to a spreadsheet, with or without apostrophes in front.
bool looks_like_formula(const char *text);

#endif
