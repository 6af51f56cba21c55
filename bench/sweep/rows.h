// Turns what became of a case into its result row.
#ifndef SCANBENCH_ROWS_H
#define SCANBENCH_ROWS_H

#include "measure/batch.h"

// A row, and room for the text that it points to.
typedef struct {
    row_t row;
    char wg[32], reason[1024], host[256], utc_time[32];
} draft_t;

// The case columns, which need only the entry's case and choices.
void draft_case(draft_t *draft, const entry_t *entry, const batch_t *batch, const device_facts_t *device,
                const settings_t *settings);
// All the others, but those that derive_columns fills.
void draft_outcome(draft_t *draft, const entry_t *entry, const device_facts_t *device,
                   const settings_t *settings);

// Appends a key that is equal for two rows of the same case, whatever an algorithm chose for itself.
void case_key(const row_t *row, text_t *key);

// The entry whose outcome stands for a baseline's contenders: one that went wrong, else the fastest.
const entry_t *pick_contender(const entry_t *contenders, size_t count);

#endif
