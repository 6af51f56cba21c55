// Turns what became of a case into its result row.
#ifndef SCANBENCH_ROWS_H
#define SCANBENCH_ROWS_H

#include "sweep.h"

// A row, and room for the text that it points to.
typedef struct {
    row_t row;
    char wg[32], reason[1024], warning[1024], host[256], utc_time[32];
    short_text_t digest, input_digest;
} row_buffer_t;

short_text_t format_digest(uint64_t hash);

// The case columns and the digest, which need only the outcome's case and choices.
void fill_case_columns(row_buffer_t *buffer, const outcome_t *outcome, const batch_t *batch,
                       const device_facts_t *device, const settings_t *settings);
// All the others, but those that derive_columns fills.
void fill_outcome_columns(row_buffer_t *buffer, const outcome_t *outcome, const device_facts_t *device,
                          const settings_t *settings);

// The outcome whose outcome stands for a baseline's ways: one that went wrong, else the fastest.
const outcome_t *pick_way(const outcome_t *ways, size_t count);

#endif
