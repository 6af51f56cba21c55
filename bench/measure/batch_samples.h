// The samples of a batch, on the input that is loaded.
#ifndef SCANBENCH_BATCH_SAMPLES_H
#define SCANBENCH_BATCH_SAMPLES_H

#include "batch_run.h"

void time_all(batch_run_t *run);
// In place of that where nothing is timed: a few samples of each minimum or maximum, for the elements that
// they change.
void nudge_all(batch_run_t *run);

#endif
