// Quantities that both the figures and the diagnosis need. Each is NaN where the profile lacks it.
#ifndef SCANBENCH_FIGURES_H
#define SCANBENCH_FIGURES_H

#include "profile.h"

double counted(const case_profile_t *profile, size_t counter);
double simulated(const case_profile_t *profile, simulated_id_t count);
// The share of a warp's work-items that run its average instruction.
double counted_busy_lanes(const case_profile_t *profile);
// That warps reach. No counter has only these, so it may be somewhat more.
double counted_barriers(const case_profile_t *profile);
double gap_before(const case_profile_t *profile, unsigned launch);
double all_gaps(const case_profile_t *profile);
double planned_bytes(const case_profile_t *profile);
double dram_bytes(const case_profile_t *profile);
// Over the least that the primitive needs.
double traffic_ratio(const case_profile_t *profile, double bytes);
// The passes that an access to local memory takes on average: 1 with no conflicts.
double conflict_ways(double passes, double conflicts);
// Those of the launch that takes longest.
resources_t main_resources(const case_profile_t *profile);

#endif
