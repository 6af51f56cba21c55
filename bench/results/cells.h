// Cells as spreadsheets, pandas and R leave them.
#ifndef SCANBENCH_CELLS_H
#define SCANBENCH_CELLS_H

#include "records.h"

// Empty, or a mark for no value, such as NA.
bool cell_is_empty(const char *cell);
// Without the apostrophe that keeps it from being a formula.
char *cell_text(char *cell);
// A shape or a number that is kept as text, as "256" where the cell has become "256.0".
const char *cell_shape(char *cell);

// Lets a cell that holds a real number show the file's decimal mark, if it can.
void learn_decimal_mark(record_t *row, const char *cell);

// These take decimal commas and grouped thousands, and fail where a cell could mean two numbers.
// `name` is for the message.
status_t cell_real(const record_t *row, const char *cell, const char *name, double *value, fault_t *fault);
// `*doubt` is how far the value may have been rounded: 10000 for 1.05E+06, and 0 where all digits are there.
status_t cell_count(const record_t *row, const char *cell, const char *name, uint64_t *value, double *doubt,
                    fault_t *fault);
status_t cell_exact_count(const record_t *row, const char *cell, const char *name, uint64_t *value,
                          fault_t *fault);
status_t refuse_rounded(const char *cell, const char *name, fault_t *fault);

// The bytes that a scan or a reduction is credited with. NO_COUNT where the row does not tell.
uint64_t count_bytes(const row_t *row);

#endif
