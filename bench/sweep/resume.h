// Decides which rows of a resumed file still hold, and what the user should hear of them.
#ifndef SCANBENCH_RESUME_H
#define SCANBENCH_RESUME_H

#include "sweep.h"

// Why a case with a row is run again, or what has changed since a row that is kept.
typedef enum {
    AGAIN_EDITED,
    AGAIN_OTHER_INPUT,
    AGAIN_KILLED,
    KEPT_OTHER_SEED,
    KEPT_OTHER_TUNING,
    KEPT_OTHER_SOURCE,
    CHANGE_COUNT
} change_t;

typedef struct {
    table_t *table;
    size_t earlier_count;
    text_map_t places; // of the earlier rows, by their cases' keys
    unsigned *changes; // for each earlier row, a bit for each change_t
    uint64_t seed;
} resume_t;

// The rows that the table has now are the earlier ones.
void resume_open(resume_t *resume, table_t *table, const sweep_t *sweep);
void resume_close(resume_t *resume);

// `planned` needs only its case columns.
bool resume_needs(resume_t *resume, const row_t *planned);
// After resume_needs has seen every case.
void resume_tell(const resume_t *resume, void (*note)(const char *message));
// Puts the row in the table, in the place of its case's earlier row if there is one, and returns that place.
size_t resume_put(resume_t *resume, const row_t *row);

#endif
