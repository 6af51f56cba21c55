// The choices that `tuned` makes: which design to run, and in what shape.
#ifndef SCANBENCH_TUNING_H
#define SCANBENCH_TUNING_H

#include "planning.h"

typedef enum { DESIGN_GLOBAL, DESIGN_CHUNKS, DESIGN_STRIPS, DESIGN_RING, DESIGN_COUNT } design_t;
extern const char *const design_names[DESIGN_COUNT];

// docs/algorithms.md says what each means to each design.
typedef struct {
    unsigned design;
    unsigned workers, rows, ahead, stages, groups, stream, patience, window;
} tuning_t;

// The best known choice for the case on this device, then the case's own overrides.
status_t choose_tuning(const case_t *c, const device_facts_t *device, tuning_t *tuning, fault_t *fault);

#endif
