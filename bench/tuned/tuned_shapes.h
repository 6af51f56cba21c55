// The choices that `tuned` makes: which design to run, and in what shape.
#ifndef SCANBENCH_TUNED_SHAPES_H
#define SCANBENCH_TUNED_SHAPES_H

#include "plan/planning.h"
#include "tuned.h"

typedef enum { DESIGN_GLOBAL, DESIGN_CHUNKS, DESIGN_STRIPS, DESIGN_RING, DESIGN_COUNT } design_t;
extern const char *const design_names[DESIGN_COUNT];

// docs/tuning.md says what each means to each design. The key of `packs` is `rows`.
typedef struct {
    unsigned design;
    unsigned workers, packs, ahead, stages, groups, stream, patience, window;
} tuning_t;

// The built-in choice for the case on this device, overridden by the case's params or else its tuning.
status_t choose_tuning(const case_t *c, const device_facts_t *device, tuning_t *tuning, fault_t *fault);

#endif
