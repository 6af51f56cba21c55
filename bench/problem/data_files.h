// The readers of each data file format, and the conversions that they share.
#ifndef SCANBENCH_DATA_FILES_H
#define SCANBENCH_DATA_FILES_H

#include "dataset.h"

#define NPY_MAGIC "\x93NUMPY"

status_t read_text_values(dataset_t *dataset, const char *path, fault_t *note, fault_t *fault);
status_t read_npy(dataset_t *dataset, FILE *file, uint64_t file_bytes, fault_t *fault);
void write_npy_header(FILE *file, const type_t *type, const dimensions_t *shape);

// These fail with the cause alone, such as "is not a whole number", for the caller to say where.
status_t convert_text(const type_t *type, const char *text, bits_t *bits, fault_t *fault);
status_t convert_whole(const type_t *type, bool negative, uint64_t magnitude, bits_t *bits, fault_t *fault);
status_t convert_real(const type_t *type, double value, bits_t *bits, fault_t *fault);

#endif
