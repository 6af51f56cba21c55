// What slows a case, and about how much.
#ifndef SCANBENCH_CAUSES_H
#define SCANBENCH_CAUSES_H

#include "figures.h"

typedef enum {
    CAUSE_TRAFFIC,
    CAUSE_UNCOALESCED,
    CAUSE_REPEATED,
    CAUSE_NARROW,
    CAUSE_IDLE,
    CAUSE_CONFLICTS,
    CAUSE_ATOMICS,
    CAUSE_ARITHMETIC,
    CAUSE_BARRIERS,
    CAUSE_OCCUPANCY,
    CAUSE_COUNT
} cause_id_t;

typedef struct {
    double microseconds; // NaN where the figures do not tell
    const char *evidence;
} cause_t;

// The time in which the model GPU would move the problem's bytes once.
double model_time_us(const case_profile_t *profile);
// Both fill in every cause but the traffic, for the device if that is a GPU, and else for the model.
// `unexplained_us` is how much longer than its ceiling the case takes, less what its traffic accounts for.
void causes_from_counters(const case_profile_t *profile, double unexplained_us, cause_t causes[CAUSE_COUNT]);
void causes_from_simulation(const case_profile_t *profile, cause_t causes[CAUSE_COUNT]);

#endif
