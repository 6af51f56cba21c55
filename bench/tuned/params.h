// The choices behind a plan of `tuned`, and their words in --params and in tuning files.
#ifndef SCANBENCH_PARAMS_H
#define SCANBENCH_PARAMS_H

#include "plan/plan.h"

// What `design=` names. A family has a design for each layout that it takes.
typedef enum {
    FAMILY_GLOBAL,
    FAMILY_CHUNKS,
    FAMILY_STRIPS,
    FAMILY_FLAGS,
    FAMILY_RING,
    FAMILY_COUNT
} family_t;
extern const char *const family_names[FAMILY_COUNT];

// docs/tuning.md says what each means to each design. The key of `packs` is `rows`.
typedef struct {
    unsigned family;
    unsigned workers, packs, ahead, stages, groups, stream, patience, window, stagger, width;
    unsigned library; // the program is that of the case's whole class, as the library builds it
} tuning_t;

status_t apply_params(const char *params, tuning_t *tuning, fault_t *fault);
// Adds the choices with these keys to the plan's params.
void describe_tuning(const tuning_t *tuning, const char *keys, plan_t *plan);

#endif
