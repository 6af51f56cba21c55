// The words that name a row's task, shape and device. They are interned, so nobody frees them.
#ifndef SCANBENCH_NAMES_H
#define SCANBENCH_NAMES_H

#include "results.h"

// As "scan-inclusive, u32 sum, cold cache", with whatever else is not usual.
const char *task_name(const row_t *row);
// Its name, or as "reduce, bf16 sum, shape 64x100, axis 0" or "reduce, u8 max, n = 1000".
const char *problem_name(const row_t *row);
// As "wg=256 items=4 banks=32", with a space in front of each word.
const char *shape_words(const row_t *row);
// A row of each device among the rows, grouped by model and back end.
grouping_t group_models(const group_t *rows);
// As "NVIDIA H200 (cuda)". Where `models` holds several cards of this model, the card is named too, and so is
// the row's `run`.
const char *device_label(const row_t *row, const grouping_t *models);

#endif
